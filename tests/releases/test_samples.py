"""Today's code opens each release's saves and recordings."""

import base64
import gzip
import json
import re
import zlib
from itertools import accumulate

import pytest
from click.testing import CliRunner

import treeai
from tests.releases import command_line, games, make, samples


def each(pattern):
    """Runs a test for each such file of each game of each release."""
    files = sorted(file for release in samples.RELEASES for file in release.glob(f"*/{pattern}"))
    assert files
    return pytest.mark.parametrize("file", files, ids=lambda file: "-".join(file.parts[-3:]))


def project_of(file):
    return file.parents[1] / "project"


def restored(file, assets, engine="compiled"):
    beside = file.with_suffix(".bodies.json")
    bodies = samples.read(beside) if beside.exists() else {}
    return games.restore(games.GAMES[file.parent.name], file, bodies, assets, engine)


@each("*.save")
def test_a_save_opens_as_it_was_and_plays_to_the_end(file, engine):
    tick = int(file.stem)
    with restored(file, treeai.load_project(project_of(file)), engine) as world:
        released = file.with_name("digests.txt").read_text(encoding="utf-8").split()
        assert games.digest(games.state_of(world)) == released[tick]
        list(games.play(games.GAMES[file.parent.name], world, tick + 1))
        assert world.diagnostics == []


def without_new_keys(today, released):
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: without_new_keys(today[key], released[key]) for key in today if key in released}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(without_new_keys, today, released))
    return today


@each("run.rec")
def test_a_recording_is_explained_with_the_same_facts(file, tmp_path):
    for time, released in samples.read(file.with_name("explained.json")).items():
        today = json.loads(command_line.run(tmp_path, "explain", file, "--at", time, "--json"))
        assert without_new_keys(today, released) == released
        assert today["orders"].keys() == released["orders"].keys()
        assert today["removed"] == released["removed"]


def values_in(data):
    if isinstance(data, dict | list):
        return set().union(*map(values_in, data.values() if isinstance(data, dict) else data))
    return {data}


@each("run.rec")
def test_a_recording_reaches_its_page_whole(file, tmp_path):
    """Every tick, actor, tree, label and brain is in the page's data, which is otherwise free to change."""
    command_line.run(tmp_path, "view", file, "-o", "page.html")
    blocks = re.findall(rb'<script type="application/octet-stream"[^>]*>([^<]*)', (tmp_path / "page.html").read_bytes())
    index, *chunks = (json.loads(zlib.decompress(base64.b64decode(block))) for block in blocks)
    _header, *frames = map(json.loads, gzip.decompress(file.read_bytes()).splitlines())
    assert index["about"]["complete"]
    times = [time for summary in index["summaries"] for time in accumulate(summary["times"])]
    assert times == [round(frame["time"] * 1e6) for frame in frames]
    recorded = [[frame.get(part) for part in ("trees", "labels", "brains")] for frame in frames]
    actors = {id for frame in frames for id in frame.get("positions", ())}
    assert actors
    assert (actors | values_in(recorded)) - values_in([index, chunks]) == set()


def test_samples_are_never_made_again(tmp_path):
    result = CliRunner().invoke(make.main, [str(tmp_path), samples.RELEASES[0].name])
    assert result.exit_code == 2
    assert "never made again" in result.output
