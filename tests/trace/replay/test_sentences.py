"""Decisions on the page: on the rows, in the Why panel, and in the chunks that hold them."""

import json

import pytest

import treeai
from treeai._trace.replay.chunks import Chunker
from treeai._trace.replay.recorder import FrameSource, header_of

GUNNER = """
behavior_tree: gunner
blackboard: {ammo: 0}
root:
  selector:
    - {name: Fire, if: ammo > 0, cooldown: 5, Succeed: }
    - set: {ammo: =ammo + 1}
"""
GUARD = """
state_tree: guard
blackboard: {noise: 0}
states:
  - name: Calm
    tasks: [{set: {noise: 3}}, KeepRunning]
    transitions: [{if: noise > 2, to: Alert}]
  - name: Alert
    tasks: [{set: {noise: 0}}, KeepRunning]
    transitions: [{after: 500, to: Calm}, {event: Poke, do: [{log: ouch}]}]
"""


@pytest.fixture(autouse=True)
def a_chunk_for_each_tick(monkeypatch):
    monkeypatch.setattr(Chunker, "is_full", property(lambda chunker: bool(chunker._summary.times)))


def alone(assets, brain, engine="compiled", **settings):
    world = treeai.World(assets, engine=engine)
    world.spawn("npc", brain=brain, side="right", **settings)
    return world


def test_a_refused_node_says_which_modifier_and_what_it_saw(show, load, engine, treeai_cli, tmp_path):
    viewer = show(alone(load(GUNNER), "gunner", engine), ticks=3)
    viewer.select("npc")
    viewer.scrub(1)
    assert viewer.texts(".blackboard .value") == ["1"]
    assert viewer.text(".sampled") == "at the end of the tick"
    assert viewer.texts('[data-status="refused"] .remark') == [
        "was refused by its if: ammo > 0 is false, where ammo is 0"
    ]
    assert viewer.texts(".remark code") == ["ammo > 0"]

    viewer.scrub(3)
    assert viewer.texts('[data-status="refused"] .remark') == [
        "passed its if: ammo > 0 is true, where ammo is 1",
        "was refused by its cooldown, which has 4s left",
    ]
    told = json.loads(treeai_cli("explain", tmp_path / "run.rec", "--at", 3, "--actor", "npc", "--json").stdout)
    assert viewer.texts(".decisions .sentence") == [answer["text"].replace("`", "") for answer in told["decisions"]]


def test_a_transition_says_why_and_keeps_its_answer_long_after(show, load):
    world = alone(load(GUARD), "guard")
    viewer = show(world, ticks=9)
    viewer.select("npc")
    viewer.scrub(2)
    assert viewer.texts(".blackboard .value") == ["0"]
    assert viewer.texts(".transition .remark") == ["fired: if noise > 2, where noise is 3"]
    viewer.press("End")
    assert viewer.texts(".transition .remark") == [
        "did not fire: its after has 493s left",
        "did not fire: no Poke event came",
    ]
    viewer.click('[data-id="tree:guard[Calm]#1"] .label')
    assert viewer.texts(".chosen .answer :is(.sentence, .note)") == [
        "The transition from Calm to Alert fired: if noise > 2, where noise is 3",
        "Last asked at 2.00 s",
    ]
    viewer.click(".chosen .when")
    assert viewer.text("#time") == "2.00 s"


def test_the_selected_rows_answer_is_not_listed_twice(show, load):
    viewer = show(alone(load(GUARD), "guard"), ticks=4)
    viewer.select("npc")
    viewer.press("End")
    own, other = viewer.texts(".decisions .sentence")
    viewer.click('[data-id="tree:guard[Alert]#1"] .label')
    assert viewer.texts(".chosen .sentence") == [own]
    assert viewer.texts(".decisions .sentence") == [other]


def test_an_internal_transition_has_a_line_in_the_log(show, load):
    world = alone(load(GUARD), "guard")
    world.tick(1)
    world.tick(1)
    world.send("npc", "Poke")
    viewer = show(world)
    viewer.press("End")
    assert viewer.texts('.events [data-kind="reaction"] span') == ["npc stayed in Alert (on Poke)"]


def test_each_call_of_a_subtree_has_its_own_answer(show, load, engine):
    calls = ", ".join(f"{{subtree: {{tree: check, with: {{word: '{word}'}}}}}}" for word in ("<b>", "x"))
    check = "{behavior_tree: check, blackboard: {word: ''}, root: {condition: word == 'y'}}"
    viewer = show(alone(load(f"{{behavior_tree: t, root: {{selector: [{calls}]}}}}\n---\n{check}"), "t", engine))
    viewer.select("npc")
    viewer.press("End")
    first, second = viewer.texts(".remark")
    assert first.startswith("is false, where word is ") and "<b>" in first and "<b>" not in second
    assert viewer.texts(".decisions .call") == ["In check, called at assets.yaml:1"] * 2


def parts_of(world, ticks, between=lambda: None):
    chunker = Chunker(header_of(world, None))
    FrameSource(world, chunker.add, pytest.fail)
    for _ in range(ticks):
        between()
        world.tick(1)
        yield chunker.cut()


def test_each_spawn_choice_is_marked_although_it_is_like_the_last(load):
    assets = load("{behavior_tree: t, blackboard: {at: null}, root: {ChooseSpawnLocation: {into: at}}}")
    world = treeai.World(assets, lanes={"count": 1})
    world.spawn("ai", brain="t", side="right")
    assert [[mark[:2] for mark in part.summary["marks"]] for part in parts_of(world, 3)] == [[["spawn", "ai"]]] * 3


@pytest.mark.parametrize("reloads", [False, True])
def test_a_countdown_and_reloads_do_not_make_later_chunks_grow(load, reloads):
    world = alone(load(GUARD), "guard")
    parts = parts_of(world, 20, lambda: reloads and world.reload(load(GUARD)))
    sizes = [(len(part.chunk["questions"]), len(part.chunk["sentences"])) for part in parts]
    assert sizes[8] == sizes[-1] > (0, 0)


def test_an_actor_that_decides_and_is_removed_in_one_tick_is_passed_over(load, registry):
    @registry.task
    def vanish(ctx) -> None:
        ctx.world.remove(ctx.actor)

    [part] = parts_of(alone(load("{behavior_tree: t, root: {Vanish: , if: time >= 0}}"), "t"), 1)
    assert part.summary["actors"][0][2] is not None
