import enum
import errno
import math
from types import SimpleNamespace

import numpy
import pytest

import treeai
from tests.trace.replay.samples import ASSETS, extent_of, frames_of, happenings_of, hunt, play
from treeai._trace.replay.page import write_page

HOLDER = "behavior_tree: holder\nblackboard: {thing: 0}\nroot: KeepRunning"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.rec"


@pytest.fixture
def frames(load, path, engine):
    """By time. The first is the world as the recorder found it."""
    world = hunt(load(ASSETS), engine=engine)
    with treeai.Recorder(world, path):
        play(world)
    return frames_of(path)


def statuses(frames, time, actor, section="brain_traces"):
    trees = {tree["number"]: tree for frame in frames for tree in frame.get("trees", ())}
    traces = {trace["number"]: trace["visits"] for frame in frames for trace in frame.get("traces", ())}
    visits = traces[frames[time][section][actor]]
    return [(trees[tree]["nodes"][node]["kind"], status) for tree, node, status in visits if status != "started"]


def test_a_frame_has_only_what_changed(frames):
    assert [frame["time"] for frame in frames] == [0, 1, 2, 3, 4, 5]
    assert frames[3]["positions"] == {"wolf": [45.5, 60]}
    assert frames[3]["properties"] == {"wolf": {"health": 40}}
    assert frames[3]["shared"] == {"score": 1}
    assert frames[2]["blackboards"] == {"chief": {"alarms": 1}}
    assert not {"positions", "properties", "shared", "blackboards"} & frames[4].keys()
    assert frames[0]["lanes"] == {"0": [0, 0, 0, 0], "1": [0, 1, 0, 5]}


def test_node_results_reach_into_subtrees_and_commands(frames):
    assert statuses(frames, 1, "wolf") == [
        ("KeepRunning", "failure"),
        ("set", "success"),
        ("wait", "running"),
        ("subtree", "running"),
        ("sequence", "running"),
        ("reactive_selector", "running"),
    ]
    assert statuses(frames, 2, "rex", "order_traces") == [("KeepRunning", "running")]
    assert frames[4]["order_traces"] == {"rex": None}
    assert "wolf" not in frames[4].get("brain_traces", {})  # the same as in the tick before


def test_happenings_keep_their_causes(frames, path):
    changes = [(e["time"], e["after"], e["cause"]) for e in happenings_of(path, "state")]
    assert changes == [(1, "Calm", "start"), (2, "Fight", "on Alarm"), (4, "Calm", "after 2")]
    assert happenings_of(path, "event")[0]["payload"] == {"mapping": [["loud", True]]}
    assert happenings_of(path, "log")[0]["value"] == "all quiet"
    [order], [ending] = happenings_of(path, "order"), happenings_of(path, "order_ended")
    assert (order["actor"], order["target"]["actor"], order["owner"]) == ("rex", "wolf", "chief")
    assert (ending["outcome"], ending["cause"]) == ("interrupted", "its session closed")


def test_claims_last_as_long_as_their_session(frames):
    assert (frames[2]["claims"], frames[2]["places"]) == ({"wolf": [1, 1]}, [{"position": [5, 5], "claims": [0, 1]}])
    assert (frames[4]["claims"], frames[4]["places"]) == ({"wolf": None}, [])


def test_a_divided_target_has_the_sum_of_its_shares(load, path):
    world = hunt(load(ASSETS.replace("max_assignees_per_target: 1", "max_assignees_per_target: 1\nper: [team]")))
    world.spawn("rival", brain="leader", team="green", squad="strays", position=(0, 0))
    world.spawn("spot", unit="dog", team="green", squad="strays", position=(50, 59))
    world.remove("fido")
    world.actor("rex").position = (50, 61)
    world.tick(1)
    for leader in ("chief", "rival"):
        world.send(leader, "Alarm")
    with treeai.Recorder(world, path):
        world.tick(1)
    assert frames_of(path)[1]["claims"]["wolf"] == [world.tactics.claims("wolf"), 2]


def test_the_same_run_gives_the_same_bytes(load, tmp_path):
    for name in "ab":
        world = hunt(load(ASSETS))
        with treeai.Recorder(world, tmp_path / name):
            play(world)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_attaching_in_the_middle_catches_up(load, path):
    world = hunt(load(ASSETS))
    world.tick(1)
    world.send("chief", "Alarm")
    world.tick(1)
    with treeai.Recorder(world, path):
        world.tick(0.5)
    assert [(e["actor"], e["after"]) for e in happenings_of(path, "state")] == [("chief", "Fight")]
    assert [e["actor"] for e in happenings_of(path, "order")] == ["rex"]
    [entry] = happenings_of(path, "evaluation")
    assert entry["evaluation"] == world.tactics.session("chief").evaluation.to_dict()
    assert statuses(frames_of(path), 1, "rex", "order_traces") == [("KeepRunning", "running")]


def test_a_reloaded_tree_is_defined_anew(load, path, engine):
    world = hunt(load(ASSETS), engine=engine)
    with treeai.Recorder(world, path):
        world.tick(1)
        world.reload(load(ASSETS.replace("root: {wait: 1}", "root: {sequence: [Succeed, KeepRunning]}")))
        world.tick(1)
    frames = frames_of(path)
    assert frames[2]["brains"]["wolf"] != frames[0]["brains"]["wolf"]
    assert ("Succeed", "success") in statuses(frames, 2, "wolf")
    assert write_page(path, path.with_suffix(".html"))


class Mood(enum.Enum):
    GLAD = 1


class Awkward:
    def __repr__(self):
        raise RuntimeError("no")

    def __eq__(self, other):
        raise RuntimeError("no")


@pytest.mark.parametrize(
    ("value", "encoded"),
    [
        (False, False),
        (math.nan, {"text": "nan"}),
        (2**60, {"text": str(2**60)}),
        ("\ud800 日本", "\ud800 日本"),
        ("x" * 5000, "x" * 1000 + "…"),
        ({(1, 2): {"b", "a"}}, {"mapping": [[[1, 2], ["a", "b"]]]}),
        (list(range(1000)), [*range(200), {"more": 800}]),
        (treeai.Position((1, 2)), {"position": [1, 2]}),
        (Mood.GLAD, {"text": "Mood.GLAD"}),
        (numpy.float32(0.5), 0.5),
        (numpy.arange(2), {"text": "array([0, 1])"}),
        (Awkward(), {"text": "<Awkward>"}),
        (print.__call__, {"text": "<method-wrapper>"}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_value_is_recorded_once(load, path, value, encoded):
    world = treeai.World(load(HOLDER))
    actor = world.spawn("a", brain="holder")
    with treeai.Recorder(world, path):
        actor.thing = actor.brain.blackboard["thing"] = value
        world.tick(1)
        world.tick(1)
    _, first, second = frames_of(path)
    assert first["blackboards"] == first["properties"] == {"a": {"thing": encoded}}
    assert second == {"time": 2}
    assert write_page(path, path.with_suffix(".html"))


def test_a_change_in_place_a_cycle_and_a_deleted_key_are_seen(load, path):
    world = treeai.World(load(HOLDER))
    actor = world.spawn("a")
    actor.bag = []
    with treeai.Recorder(world, path):
        actor.bag.append(actor)
        world.tick(1)
        actor.bag[0] = actor.bag
        world.tick(1)
        del actor.bag
        world.tick(1)
    bags = [frame["properties"]["a"]["bag"] for frame in frames_of(path)]
    assert bags == [[], [{"actor": "a"}], [[[[[[[{"more": 1}]]]]]]], {"absent": True}]


def test_an_iterator_is_not_used_up(load, path):
    world = treeai.World(load(HOLDER))
    actor = world.spawn("a")
    actor.route = iter([1, 2])
    with treeai.Recorder(world, path):
        world.tick(1)
    assert list(actor.route) == [1, 2]


def test_a_body_is_followed_even_through_a_bad_position(load, path):
    world, body = treeai.World(load(HOLDER)), SimpleNamespace(position=[1, 2], health=9)
    world.spawn("a", body=body)
    with treeai.Recorder(world, path):
        body.position[0] = math.nan
        world.tick(1)
        body.position[0], body.health = 3, 8
        world.tick(1)
    _, lost, found = frames_of(path)
    assert (lost, found) == ({"time": 1}, {"time": 2, "positions": {"a": [3, 2]}, "properties": {"a": {"health": 8}}})


def test_what_a_body_gains_and_loses_is_seen(load, path):
    world, body = treeai.World(load(HOLDER)), SimpleNamespace(position=[1, 2])
    actor = world.spawn("a", body=body)
    with treeai.Recorder(world, path):
        body.health, actor.mood = 9, "calm"
        world.tick(1)
        del body.health
        world.tick(1)
    _, gained, lost = (frame.get("properties", {}).get("a") for frame in frames_of(path))
    assert (gained, lost) == ({"mood": "calm", "health": 9}, {"health": {"absent": True}})


def test_a_value_that_cannot_change_is_told_from_one_that_can(load, path):
    world = treeai.World(load(HOLDER))
    actor = world.spawn("a", properties={"home": treeai.Position(1, 2), "pair": (1, [2]), "size": (1, 2)})
    with treeai.Recorder(world, path):
        actor.home, actor.size = treeai.Position(1, 2), (1, 3)
        actor.pair[1].append(3)
        world.tick(1)
    assert frames_of(path)[1]["properties"] == {"a": {"pair": [1, [2, 3]], "size": [1, 3]}}


def test_an_error_is_on_disk_by_the_time_it_is_raised(load, path):
    world = treeai.World(load("behavior_tree: t\nroot: {condition: self.luck > 0}"))
    world.spawn("a", brain="t")
    with treeai.Recorder(world, path):
        with pytest.raises(treeai.RunError):
            world.tick(1)
        [error] = happenings_of(path, "error")
    assert "has no property 'luck'" in error["message"]


def test_a_full_disk_does_not_stop_the_game(load, path, monkeypatch, caplog):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    world = hunt(load(ASSETS))
    recorder = treeai.Recorder(world, path)
    monkeypatch.setattr(recorder, "_compressor", SimpleNamespace(compress=refuse))
    play(world)
    assert world.time == 5 and caplog.text.count("stopped early") == 1
    with pytest.raises(treeai.Error, match="No space left"):
        recorder.close()
    assert not extent_of(path)[1]


def test_closing_the_world_leaves_the_last_frame_alone(load, path):
    world = hunt(load(ASSETS))
    with treeai.Recorder(world, path) as recorder, world:
        world.tick(1)
    recorder.close()
    assert happenings_of(path, "removed") == []


def test_a_task_cannot_start_a_recording(load, registry, path):
    @registry.task
    def record(ctx: treeai.Context) -> None:
        treeai.Recorder(ctx.world, path)

    world = treeai.World(load("behavior_tree: t\nroot: Record"))
    world.spawn(brain="t")
    with pytest.raises(treeai.RunError, match="between ticks"):
        world.tick(1)
    assert not path.exists()


def test_ctrl_c_in_the_middle_of_a_frame_leaves_a_readable_file(load, path):
    class Interrupting:
        def __repr__(self):
            raise KeyboardInterrupt

    world = hunt(load(ASSETS))
    with pytest.raises(KeyboardInterrupt), treeai.Recorder(world, path):
        world.tick(1)
        world.shared["key"] = Interrupting()
        world.tick(1)
    assert extent_of(path) == (1, False)


def test_a_late_recorder_finds_the_states_of_nested_trees(load, path, engine):
    outer = "{state_tree: outer, states: [{name: Work, tasks: [{subtree: inner}]}]}"
    world = treeai.World(load(f"{outer}\n---\n{{state_tree: inner, states: [{{name: Dig}}]}}"), engine=engine)
    world.spawn(brain="outer")
    world.tick(1)
    treeai.Recorder(world, path).close()
    states = [entry for entry in frames_of(path)[0]["happenings"] if entry["kind"] == "state"]
    assert [(entry["tree"], entry["after"]) for entry in states] == [("outer", "Work"), ("inner", "Dig")]


def test_a_change_of_unit_type_is_recorded(load, path):
    world = treeai.World(load("unit: recruit\n---\nunit: veteran"))
    npc = world.spawn("npc", unit="recruit")
    with treeai.Recorder(world, path):
        for unit in ("veteran", None, "recruit"):
            npc.unit = unit
            world.tick(1)
    labels = [frame["labels"]["npc"].get("unit", "as spawned") for frame in frames_of(path)]
    assert labels == ["as spawned", "veteran", None, "as spawned"]
