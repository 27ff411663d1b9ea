"""The page's parts serve a run that is still going on, with no file between."""

import json

import pytest

import treeai
from tests.trace.replay.samples import ASSETS, frames_of, hunt, play
from treeai._trace.replay.chunks import Chunker
from treeai._trace.replay.recorder import FrameSource, header_of

SCREEN = """async ([about, [summary, chunk]]) => {
  const modules = await Promise.all(["run", "view", "screen", "dom"].map((name) => import(`replay/${name}.js`)));
  const {Run, View, Screen, el} = Object.assign({}, ...modules);
  Object.assign(window, {run: new Run(about), view: new View()});
  run.add(summary, () => chunk);
  view.select("wolf");
  document.body.replaceWith(el("body"));
  const hooks = {gutter: (row) => el("u", `${row.call} ${row.id}`)};
  const tabs = [{name: "Watches", draw: ({moment}) => el("p.watch", moment.time)}];
  new Screen(document.body, run, view, {brand: "live", toolbar: el("i#tool", "Edit"), tabs, hooks});
}"""


def test_a_sink_gets_the_frames_that_a_file_does(load, tmp_path):
    world = hunt(load(ASSETS))
    frames = []
    source = FrameSource(world, frames.append, pytest.fail)
    with treeai.Recorder(world, tmp_path / "run.rec"):
        play(world)
    source.close()
    world.tick(1)
    assert json.loads(json.dumps(frames)) == frames_of(tmp_path / "run.rec")


def test_a_screen_follows_a_run_that_grows_is_reloaded_and_forgets(show, load):
    viewer = show(treeai.World(load(ASSETS)), ticks=0)
    world = hunt(load(ASSETS))
    chunker = Chunker(header_of(world, "live"))
    source = FrameSource(world, chunker.add, pytest.fail)

    def send(part):
        script = (
            "text => { const [summary, chunk] = JSON.parse(text); run.add(summary, () => chunk); view.goTo(run.last); }"
        )
        viewer.page.evaluate(script, json.dumps(part))
        viewer.settle()

    viewer.page.evaluate(SCREEN, json.loads(json.dumps([chunker.about(), chunker.peek()])))
    viewer.settle().click('[data-tab="Watches"]')
    world.tick(0.5)
    send(chunker.cut())
    assert (viewer.text("#tool"), viewer.text(".watch"), viewer.text("#length")) == ("Edit", "0.5", "of 0.50 s")
    assert viewer.texts(".gutter")[-1] == "tree:wolf/sequence/subtree tree:rest"
    viewer.click('[data-id="tree:wolf/sequence/subtree"] .fold')

    world.reload(load(ASSETS.replace("root: {wait: 1}", "root: {name: Nap, KeepRunning: }")))
    world.tick(1)
    send(chunker.cut())
    viewer.page.evaluate("run.dropBefore(run.last)")
    viewer.press("Home")
    assert (viewer.text("#time"), viewer.statuses("brain")[-1]) == ("1.50 s", ("subtree", "running"))
    viewer.click('[data-id="tree:wolf/sequence/subtree"] .fold')
    assert viewer.statuses("brain")[-1] == ("Nap", "running")
    assert source.failure is None
