"""What recording costs a crowd, and how large and how quick the replay page of a long battle is."""

import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path

import treeai
from benchmarks import crowd
from benchmarks.measuring import WORKLOADS, row, timed
from treeai._trace.replay.page import write_page

MINUTES, SQUADS, SQUAD_SIZE = 5, 10, 19  # with the banners, 200 actors

# Each seek is timed until the page has drawn it and laid itself out.
SEEKS = """async (frames) => {
  const scrub = document.getElementById("scrub");
  const times = [];
  for (const share of frames) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    const drawn = new Promise((done) => {
      const observer = new MutationObserver(() => document.body.ariaBusy === "false" && done(observer.disconnect()));
      observer.observe(document.body, {attributes: true});
    });
    scrub.value = Math.round(share * scrub.max);
    scrub.dispatchEvent(new Event("input"));
    await drawn;
    document.body.offsetHeight;
    times.push(performance.now() - start);
  }
  return times;
}"""


def recording_cost(folder):
    world = crowd.treeai_world()
    recorded = partial(world.tick, 1 / 60), [actor.brain.blackboard for actor in world.actors]
    with treeai.Recorder(world, folder / "npc.rec"):
        contestants = {"py_trees, not recording": crowd.stock_crowd, "treeai, not recording": crowd.treeai_crowd}
        crowd.compare("npc.yaml", {**contestants, "treeai, recording": lambda: recorded}, frames=120)


def record_battle(path, step):
    """Nobody rests: every unit moves, thinks and changes its health, and each squad replans twice a second."""
    world = treeai.World(treeai.load(WORKLOADS / "long_battle.yaml", registry=battle_tasks()), seed=1, policy="three")
    for squad in range(SQUADS):
        team = {"team": ("blue", "red")[squad % 2], "squad": f"squad{squad}"}
        world.spawn(f"banner{squad}", brain="banner", position=(100 * (squad % 2), 8 * squad), **team)
        for _ in range(SQUAD_SIZE):
            world.spawn(unit="soldier", brain="soldier", position=somewhere(world.random), **team)
    with treeai.Recorder(world, path):
        for _ in range(round(60 * MINUTES / step)):
            world.tick(step)


def somewhere(random):
    return treeai.Position((random.uniform(0, 100), random.uniform(0, 80)))


def battle_tasks():
    registry = treeai.Registry()

    @registry.task
    class Roam(treeai.Task):
        def enter(self, ctx):
            ctx.blackboard["goal"] = somewhere(ctx.random)

        def tick(self, ctx):
            way = ctx.blackboard["goal"] - ctx.actor.position
            length = treeai.distance(ctx.blackboard["goal"], ctx.actor)
            ctx.actor.position += way * min(1, 4 * ctx.dt / length)
            return treeai.Status.RUNNING if length > 1 else treeai.Status.SUCCESS

    return registry


def seek_times(html):
    """Milliseconds to open the page, for each step of a slow drag, and for each jump to a far moment."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        opening, _ = timed(lambda: (page.goto(html.as_uri()), page.wait_for_selector("#actor .name")))
        drag = page.evaluate(SEEKS, [0.5 + pixel / 1000 for pixel in range(100)])
        jumps = page.evaluate(SEEKS, [jump * 0.618034 % 1 for jump in range(1, 41)])
    return 1000 * opening, drag, jumps


def page_cost(folder, step):
    recording, html = folder / "battle.rec", folder / "battle.html"
    record_battle(recording, step)
    seconds, _ = timed(write_page, recording, html)
    row(f"{MINUTES} minutes of {SQUADS * (SQUAD_SIZE + 1)} actors, {1 / step:.0f} ticks a second")
    row("  the recording", f"{recording.stat().st_size / 1e6:.1f} MB")
    row("  the page, and the time to make it", f"{html.stat().st_size / 1e6:.1f} MB", f"{seconds:.0f} s")
    if shutil.which("chromium") is None:
        return row("  scrubbing is not measured: chromium is not on the PATH")
    try:
        opening, drag, jumps = seek_times(html)
    except ImportError:
        return row("  scrubbing is not measured: playwright is not installed")
    row("  opening it", f"{opening:.0f} ms")
    for name, times in (("a step of a drag", drag), ("a jump", jumps)):
        row(f"  {name}: median, worst", f"{statistics.median(times):.0f} ms", f"{max(times):.0f} ms")
    return None


def main():
    with tempfile.TemporaryDirectory() as folder:
        recording_cost(Path(folder))
        page_cost(Path(folder), step=0.1)
