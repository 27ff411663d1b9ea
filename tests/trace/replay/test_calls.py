"""Each call of a subtree is its own thing on the page, with its keys, its states and its errors."""

import pytest

import treeai
from treeai._trace.replay.page import write_page

TWICE = """
behavior_tree: t
root:
  parallel:
    - {name: Near, subtree: {tree: walk, with: {steps: [1, 2]}}}
    - {name: Far, subtree: {tree: walk, with: {steps: [30, 40]}}}
---
behavior_tree: walk
blackboard: {steps: []}
root: {for_each: {in: =steps, as: step, do: {wait: 1}}}
---
command: dig
target: none
blackboard: {depth: 3}
run: {sequence: [{set: {depth: =depth + 1}}, {subtree: {tree: walk, with: {steps: "=[depth]"}}}]}
---
unit: mole
intents: {Intent.Dig: dig}
"""

MOODS = """
behavior_tree: t
root:
  COMPOSITE:
    - {name: One, subtree: {tree: mood, with: {glad: true}}}
    - {name: Two, subtree: mood}
---
state_tree: mood
blackboard: {glad: false}
states:
  - {name: Glad, if: glad, transitions: [{after: 2, finish: success}]}
  - {name: Sad}
"""

FRAGILE = """
behavior_tree: chatter
root: {log: nice weather}
---
behavior_tree: t
blackboard: {job: work}
root:
  sequence:
    - {name: Fine, subtree: {tree: work, with: {safe: true}}}
    - wait: 1
    - {name: Risky, subtree: CALLEE}
---
behavior_tree: work
blackboard: {safe: false}
root: {sequence: [{name: Prepare, Succeed: }, Lift]}
---
command: heave
target: none
run: Lift
blackboard: {safe: false}
---
unit: porter
intents: {Intent.Lift: heave}
"""


def lift(ctx: treeai.Context) -> None:
    ctx.actor.load = 1 / ctx.blackboard["safe"]


LINE = f"test_calls.py:{lift.__code__.co_firstlineno + 1}"


def test_each_call_shows_its_keys_and_its_loops_item(show, load, engine):
    world = treeai.World(load(TWICE), engine=engine)
    world.spawn("a", brain="t")
    viewer = show(world, ticks=2)
    viewer.scrub(1)
    assert viewer.texts(".key") == ["steps = [1, 2]", "step = 1", "steps = [30, 40]", "step = 30"]
    viewer.scrub(2)
    assert viewer.texts(".scope h2") == ["In Near", "In for_each", "In Far", "In for_each"]
    assert viewer.texts(".scope .value") == ["[1, 2]", "2", "[30, 40]", "40"]
    assert viewer.texts(".scope .was") == ["was 1", "was 30"]


def test_a_command_shows_its_blackboard_up_to_its_last_tick(show, load, engine):
    world = treeai.World(load(TWICE), engine=engine)
    world.give_order(world.spawn("m", unit="mole"), "dig")
    viewer = show(world, ticks=3)
    viewer.select("m")
    viewer.scrub(1)
    assert viewer.texts(".key") == ["steps = [4]", "step = 4"]
    viewer.scrub(2)
    assert viewer.statuses("command")[0] == ("sequence", "success")
    assert viewer.rows(".command-keys tr")[0] == ["depth", "4"]
    viewer.scrub(3)
    assert viewer.texts("#values h2") == []


@pytest.mark.parametrize(
    ("composite", "first", "last"),
    [("parallel", ["One", "Glad", "Two", "Sad"], ["Two", "Sad"]), ("sequence", ["One", "Glad"], ["Two", "Sad"])],
)
def test_each_call_of_a_state_tree_has_its_own_state(show, load, engine, composite, first, last):
    world = treeai.World(load(MOODS.replace("COMPOSITE", composite)), engine=engine)
    world.spawn("a", brain="t")
    viewer = show(world, ticks=3)
    for frame, expected in ((1, first), (3, last)):
        viewer.scrub(frame)
        live = viewer.texts('.row:is([data-status="running"], [data-status="active"]) b')
        assert [name for name in live if name not in (composite, "mood")] == expected


def test_a_state_is_still_shown_after_an_edit_renames_its_call(load, viewer, tmp_path):
    assets = MOODS.replace("COMPOSITE", "parallel").replace("name: Two, ", "")
    world = treeai.World(load(assets))
    world.spawn("a", brain="t")
    with treeai.Recorder(world, tmp_path / "run.rec"):
        world.tick(0.5)
        world.reload(load(assets.replace("{subtree: mood}", "{name: Other, subtree: mood}")), keep_state=True)
        world.tick(0.5)
    write_page(tmp_path / "run.rec", tmp_path / "run.html")
    viewer.open(tmp_path / "run.html", "#t=1")
    assert viewer.texts('[data-status="active"] b') == ["mood", "Glad", "mood", "Sad"]
    assert viewer.fact("state") == "Glad, Sad"


def test_a_jump_to_an_error_shows_it_among_the_logs_of_others(show, load, registry):
    registry.task(lift)
    world = treeai.World(load(FRAGILE.replace("CALLEE", "work")), on_error="fail")
    for number in range(20):
        world.spawn(f"gossip{number}", brain="t" if number == 3 else "chatter")
    world.spawn("last", brain="chatter")
    viewer = show(world, ticks=4)
    viewer.click('[data-jump="errors"][data-direction="1"]')
    assert (viewer.text("#time"), viewer.text("#actor .name")) == ("2.00 s", "gossip3")
    assert "division by zero" in viewer.text(".problem .reason") and viewer.is_in_view(".problem .reason")
    assert viewer.text(".problem h3").endswith("assets.yaml:14")
    assert viewer.text(".problem .python .place").endswith(LINE)
    assert viewer.statuses("brain")[-4:] == [
        ("Risky", "failure"),
        ("sequence", "failure"),
        ("Prepare", "success"),
        ("Lift", "error"),
    ]
    assert viewer.texts(".problems .chip") == ["2 times"]
    viewer.click(".problems button")
    assert viewer.text("#time") == "4.00 s"
    viewer.press("Home")
    viewer.select("last")
    viewer.click(".problems button")
    assert (viewer.text("#time"), viewer.text("#actor .name")) == ("2.00 s", "gossip3")


def crash(world, viewer, tmp_path):
    with pytest.raises(treeai.RunError), treeai.Recorder(world, tmp_path / "run.rec"), world:
        for _ in range(5):
            world.tick(1)
    write_page(tmp_path / "run.rec", tmp_path / "run.html")
    viewer.open(tmp_path / "run.html")


@pytest.mark.parametrize("callee", ["work", "=job"])
def test_a_run_that_ended_in_a_subtree_opens_at_the_node_that_raised(load, registry, engine, viewer, tmp_path, callee):
    registry.task(lift)
    world = treeai.World(load(FRAGILE.replace("CALLEE", callee)), engine=engine)
    world.spawn("other", brain="chatter")
    world.spawn("a", brain="t")
    crash(world, viewer, tmp_path)
    assert (viewer.text("#time"), viewer.text("#actor .name")) == ("2.00 s", "a")
    assert viewer.statuses("brain") == [
        ("sequence", "interrupted"),
        ("Fine", "none"),
        ("wait", "success"),
        ("Risky", "interrupted"),
        ("sequence", "interrupted"),
        ("Prepare", "success"),
        ("Lift", "error"),
    ]
    assert viewer.text(".raised .place").endswith(LINE)
    assert viewer.text(".problem code") == 'ctx.actor.load = 1 / ctx.blackboard["safe"]'


LOSER = """
behavior_tree: t
root: {race: [{name: Slow, subtree: rest}, {name: Quick, Succeed: }]}
---
behavior_tree: rest
root: {sequence: [{wait: 5}]}
"""
DISPLACING = """
behavior_tree: t
root:
  reactive_selector:
    - {name: Urgent, if: time > 1, subtree: job}
    - {name: Usual, subtree: {tree: job, with: {safe: true}}}
---
behavior_tree: job
blackboard: {safe: false}
root:
  selector:
    - {name: Rest, if: safe, KeepRunning: , on_exit: {name: Tidy, Succeed: }}
    - sequence: [{wait: 0}, Lift]
"""


def test_the_answers_name_their_calls_in_words(show, load):
    world = treeai.World(load(MOODS.replace("COMPOSITE", "parallel")))
    world.spawn("a", brain="t")
    viewer = show(world)
    viewer.scrub(1)
    assert viewer.texts(".decisions .call") == [f"In mood, called at assets.yaml:{line}" for line in (4, 5)]


def test_a_call_that_lost_a_race_is_not_running(show, load, engine):
    world = treeai.World(load(LOSER), engine=engine)
    world.spawn("a", brain="t")
    viewer = show(world)
    viewer.scrub(1)
    lost = [(name, "interrupted") for name in ("Slow", "sequence", "wait")]
    assert viewer.statuses("brain") == [("race", "success"), *lost, ("Quick", "success")]


def test_a_call_that_raised_is_not_given_the_nodes_of_the_one_that_it_displaced(load, registry, viewer, tmp_path):
    registry.task(lift)
    world = treeai.World(load(DISPLACING))
    world.spawn("a", brain="t")
    crash(world, viewer, tmp_path)
    statuses = viewer.statuses("brain")
    assert [status for name, status in statuses if name == "Tidy"] == ["none", "success"]
    assert [status for name, status in statuses if name == "Lift"] == ["error", "none"]


def test_a_command_that_raises_at_once_is_shown(load, registry, engine, viewer, tmp_path):
    registry.task(lift)
    world = treeai.World(load(FRAGILE.replace("CALLEE", "work")), engine=engine)
    world.give_order(world.spawn("p", unit="porter"), "heave")
    crash(world, viewer, tmp_path)
    assert viewer.statuses("command") == [("Lift", "error")]


def test_a_subtree_that_is_not_running_can_be_unfolded_and_asked_about(show, load, registry):
    registry.task(lift)
    world = treeai.World(load(FRAGILE.replace("CALLEE", "work")))
    world.spawn("a", brain="t")
    viewer = show(world)
    viewer.click('[data-id="tree:t/Risky"] .fold')
    viewer.click('[data-id="tree:work/Lift"] .label')
    assert viewer.texts(".chosen > *") == ["Lift · not visited", "assets.yaml:14"]
