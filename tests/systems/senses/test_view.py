"""Senses in `treeai explain`, in recordings and on the page."""

import json

import pytest

import treeai
from treeai._trace.replay.page import write_page
from treeai._trace.replay.recorder import FrameSource

NIGHT = """
senses: eyes
every: 0
sight: {range: 10, cone: 90, if: candidate.light > 0.5}
hearing: {range: 30}
levels: {Wary: 0.3}
---
scenario: night
step: 1
duration: 3
actors:
  - {id: guard, senses: eyes, team: town, properties: {facing: 0}}
  - {id: aside, team: gang, position: [2.7232, 4.1934]}
  - {id: dark, team: gang, position: [6, 0], properties: {light: 0.2}}
  - {id: "<b>far", team: gang, position: [13.4, 0]}
  - {id: runner, team: gang, position: [4, 1], properties: {light: 1}}
timeline:
  - {at: 1, actor: runner, move: [40, 0]}
  - {at: 2, actor: aside, noise: {tag: Cough}}
  - {at: 3, actor: aside, remove: true}
"""
KNOWN = [
    "runner was last seen at (4, 1) at 0s. Awareness is 0.8 (Wary)",
    "aside was heard at (2.72, 4.19) at 2s. Awareness is 0.5 (Wary)",
]
UNSEEN = [
    "aside is 12° outside the cone",
    "dark: `candidate.light > 0.5` is false, since candidate.light is 0.2",
    "<b>far is 13.4 away, and the range is 10",
]


@pytest.fixture
def recording(write, treeai_cli):
    assert treeai_cli("run", write(NIGHT), "--record", "night.rec").exit_code == 0
    return "night.rec"


@pytest.mark.parametrize("run", ["assets.yaml", "night.rec"])
def test_explain_says_what_was_sensed_and_which_test_failed(recording, treeai_cli, run):
    lines = treeai_cli("explain", run, "--at", 2, "--actor", "guard").output.splitlines()
    assert [line.strip() for line in lines if line.startswith("  ")] == [*KNOWN, *UNSEEN]
    data = json.loads(treeai_cli("explain", run, "--at", 3, "--actor", "guard", "--json").output)["senses"]
    assert [contact["actor"] for contact in data["contacts"]] == ["runner"]


def test_explain_says_when_nobody_fits_what_it_notices(write, treeai_cli):
    result = treeai_cli("explain", write(NIGHT.replace("team: gang, ", "")), "--at", 0, "--actor", "guard")
    assert "runner does not fit `notices`: it has no team" in result.output


def test_a_setting_changes_the_senses(write, treeai_cli):
    options = ["--at", 0, "--actor", "guard", "--set", "senses.eyes.sight.range=2"]
    assert "runner is 4.1 away, and the range is 2" in treeai_cli("explain", write(NIGHT), *options).output


def test_the_page_draws_and_words_it(recording, browser, tmp_path):
    write_page(recording, tmp_path / "night.html")
    page = browser.new_page()
    errors = []
    page.on("pageerror", errors.append)
    page.add_init_script("""
        const {arc} = CanvasRenderingContext2D.prototype;
        window.sweeps = [];
        CanvasRenderingContext2D.prototype.arc = function (...given) {
          window.sweeps.push(Math.round((given[4] - given[3]) * 180 / Math.PI));
          arc.apply(this, given);
        };""")
    page.goto(f"{(tmp_path / 'night.html').as_uri()}#t=2&actor=guard")
    page.wait_for_selector(".why.senses")
    assert page.locator(".why.senses li").all_inner_texts() == [line.replace("`", "") for line in (*KNOWN, *UNSEEN)]
    assert {90, 288, 180} <= set(page.evaluate("sweeps"))  # the cone, and the two contacts' awareness
    assert "made the noise Cough at (2.72, 4.19) with loudness 1, heard by guard" in page.text_content("body")
    assert errors == []
    page.close()


def test_a_crowd_records_only_the_senses_of_those_that_are_followed(load):
    world = treeai.World(load(NIGHT))
    guards = [world.spawn(id, senses="eyes", team=id, properties={"facing": 0, "light": 1}) for id in "ab"]
    frames = []
    source = FrameSource(world, frames.append, pytest.fail, following=guards[:1])
    world.tick(1)
    assert list(frames[-1]["senses"]) == ["a"]
    source.follow(guards[1:])
    source.send_frame()
    assert (frames[-1]["senses"]["a"], frames[-1]["senses"]["b"]["contacts"][0]["actor"]) == (None, "a")


def test_flipping_y_mirrors_the_actors_and_the_cone(write, treeai_cli, browser, tmp_path):
    treeai_cli("run", write(NIGHT.replace("facing: 0", "facing: 5")), "--report", "night.html")
    page = browser.new_page()
    page.add_init_script("""
        const { arc } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.arc = function (x, y, radius, from, to) {
          if (Math.round(((to - from) * 180) / Math.PI) === 90) window.cone = { x, y, facing: (from + to) / 2 };
          if (Math.round(((to - from) * 180) / Math.PI) === 288) window.ring = { x, y };
          arc.apply(this, arguments);
        };
    """)
    page.goto(f"{(tmp_path / 'night.html').as_uri()}#t=2&actor=guard")
    page.wait_for_selector(".why.senses")
    measure = "[ring.x - cone.x, ring.y - cone.y, cone.facing]"
    across, down, facing = page.evaluate(measure)
    assert down and facing
    page.click("text=Flip y")
    assert page.evaluate(measure) == pytest.approx([across, -down, -facing])
    page.close()
