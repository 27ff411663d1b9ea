"""What if: how long a comparison of the shipped battles takes, and what it keeps of a long run."""

import time
from dataclasses import replace
from pathlib import Path

import treeai
from benchmarks.measuring import bytes_kept, row
from treeai._assets.assets import library_of
from treeai._assets.loading.loader import load_sources
from treeai._tools.studio.what_if.comparison import Baseline, finished

ROOT = Path(__file__).parents[1]
EDITS = {
    (".", "squad_skirmish"): [("per_target: 2", "per_target: 3"), ("delay: 2s", "delay: 3s"), ("Combat", "Fight")],
    (".", "lane_battle"): [("threshold: 0.35", "threshold: 0.1"), ("threshold: 0.35", "threshold: 0.351")],
    ("examples/rts", "battle"): [("-target.health / 10", "target.health")],
}


def edited(assets, *edits):
    sources = library_of(assets).sources
    texts = {str(file): file.read_text("utf-8") for file in sources.files()}
    for old, new in edits:
        texts = {name: text.replace(old, new) for name, text in texts.items()}
    return load_sources(replace(sources, paths=(), texts=tuple(texts.items())))


def processor_time(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(assets, name, edit):
    after = edited(assets, edit)
    plain = min(processor_time(lambda: treeai.run_scenario(assets, name)) for _ in range(3))
    first = min(processor_time(lambda: finished(Baseline(assets).compare(after, name))) for _ in range(3))
    baseline = Baseline(assets)
    difference = finished(baseline.compare(after, name))["difference"]
    further = min(processor_time(lambda: finished(baseline.compare(after, name))) for _ in range(3))
    times = (f"{seconds:.2f} s" for seconds in (plain, first, further))
    row(f"  {name}, {edit[1]}", *times, f"{difference['time']:g} s" if difference else "nothing")


def compared(assets, name):
    baseline = Baseline(assets)
    finished(baseline.compare(assets, name))
    return baseline


def main():
    row("Processor time", "a plain run", "first edit", "a further edit", "differs at")
    for (folder, name), edits in EDITS.items():
        for edit in edits:
            measure(treeai.load_project(ROOT / folder), name, edit)
    long = edited(treeai.load_project(ROOT), ("duration: 90", "duration: 600"), ("until: base", "# base"))
    row("Kept of ten minutes of lane_battle", f"{bytes_kept(lambda: compared(long, 'lane_battle')) / 2**20:.1f} MiB")
