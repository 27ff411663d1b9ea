"""Recording, explaining and drawing a py_trees tree that treeai does not run."""

import errno
import importlib
import json
import logging
import pkgutil
import random
import re
import subprocess
import sys
import threading
import uuid
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import py_trees
import pytest
from py_trees.behaviours import Failure, Running, StatusQueue, Success, TickCounter
from py_trees.blackboard import Blackboard
from py_trees.common import ParallelPolicy, Status
from py_trees.composites import Parallel, Selector, Sequence
from py_trees.parsers.behaviour_tree_xml import parse_behaviour_tree_xml
from py_trees.trees import BehaviourTree

import treeai
from tests.tools.studio.client import Client, wait_until
from treeai._trace.replay.page import write_page
from treeai._trace.replay.recording import RecordingReader
from treeai._trace.wording.behaviours import BehaviourStory

pytestmark = pytest.mark.usefixtures("clear_blackboard")


class Does(py_trees.behaviour.Behaviour):
    def __init__(self, name, action):
        super().__init__(name)
        self.action = action

    def update(self):
        return self.action(self) or Status.RUNNING


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.rec"


def ticks_of(path):
    """What the recording says after each frame. The first is from before any tick."""
    story = BehaviourStory("tree")
    return [story.add(frame) or story.to_list()[0] for frame in RecordingReader(path).frames()]


def statuses(tick):
    return {row["id"].partition("//")[2]: row["status"] for row in tick["rows"]}


def errors_of(path):
    entries = (entry for frame in RecordingReader(path).frames() for entry in frame.get("happenings", ()))
    return [entry for entry in entries if entry["kind"] == "error"]


def parents_first(node):
    return [node, *(below for child in node.children for below in parents_first(child))]


def blackboard_demo(demo):
    Blackboard.set("/dude", "Bob")
    Blackboard.set("/parameters/default_speed", 30.0)
    return demo.create_root()


def action_demo(demo):
    """In place of its planning process, the reports wait in the pipe."""
    action = demo.Action("Action")
    action.parent_connection, planner = demo.multiprocessing.Pipe()
    action.setup = lambda **_: [planner.send([done]) for done in (30, 60, 100) * 20]
    action.planner = planner
    return action


def multiply_demo(demo):
    node = demo.Multiply(name="mul")
    node.setup_ports({"a": "/a", "b": "/b", "product": "/product"})
    Blackboard.storage.update({"/a": 2.5, "/b": 4.0})
    return node


def remapping_demo(demo):
    steps = demo.GenerateValue(name="1", prefix="a"), demo.AppendSuffix(name="2", suffix="b"), demo.ReadResult(name="3")
    ports = [{"value": "/one"}, {"text_in": "/one", "text_out": "/two"}, {"value": "/two"}]
    for step, remappings in zip(steps, ports, strict=True):
        step.setup_ports(remappings, "/pipeline")
    return Sequence("Pipeline", True, steps)


def xml_demo(demo):
    classes = {name: value for name, value in vars(demo).items() if hasattr(value, "INPUT_PORTS")}
    return parse_behaviour_tree_xml(str(Path(demo.__file__).with_suffix(".xml")), node_registry=classes)


BUILDERS = {
    "action": action_demo,
    "blackboard": blackboard_demo,
    "blackboard_remappings": lambda demo: demo.Remap("Remap", {"/foo/bar/wow": "/parameters/wow"}),
    "dot_graphs": lambda demo: demo.create_tree("all"),
    "lifecycle": lambda demo: demo.Counter(),
    "ports.basic": multiply_demo,
    "ports.nested_subtrees": xml_demo,
    "ports.remapping": remapping_demo,
    "ports.xml_tree": xml_demo,
}
DEMOS = [
    name
    for module in pkgutil.walk_packages(importlib.import_module("py_trees.demos").__path__, "py_trees.demos.")
    if not module.ispkg and (name := module.name.removeprefix("py_trees.demos.")) != "blackboard_namespaces"  # no tree
]


def demo_tree(name, monkeypatch):
    numbers = random.Random(1)
    monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(int=numbers.getrandbits(128)))  # keys and names have them
    Blackboard.clear()
    random.seed(1)
    demo = importlib.import_module(f"py_trees.demos.{name}")
    build = BUILDERS.get(name, lambda demo: (getattr(demo, "create_root", None) or demo.create_tree)())
    tree = BehaviourTree(build(demo))
    tree.setup()
    return tree


def play(tree, poll=lambda: True):
    """For each tick: what py_trees' own visitor saw, each behaviour's state, and the blackboard."""
    snapshot = py_trees.visitors.SnapshotVisitor()
    tree.add_visitor(snapshot)
    nodes = parents_first(tree.root)
    log = []
    for _ in range(25):
        assert poll()
        tree.tick()
        seen = [snapshot.visited[node.id].name.lower() if node.id in snapshot.visited else None for node in nodes]
        board = sorted(f"{key} {value}" for key, value in Blackboard.storage.items())
        log.append((seen, [node.status for node in nodes], [node.feedback_message for node in nodes], board))
    return log


@pytest.mark.parametrize("name", DEMOS)
def test_each_of_py_trees_demos_is_watched_recorded_and_drawn_and_runs_as_it_does_unwatched(name, path, monkeypatch):
    unwatched = play(demo_tree(name, monkeypatch))
    tree = demo_tree(name, monkeypatch)
    with treeai.Recorder(tree, path), treeai.Studio(tree) as studio, Client(studio.url, studio.poll) as page:
        wait_until(lambda: page("debug.view")["history"], studio.poll)
        assert play(tree, studio.poll) == unwatched
        view = page("debug.view")
        assert view["state"]["failure"] is None and view["history"]["cursor"][1] == 26

    before = [Status.INVALID] * len(unwatched[0][0])
    for tick, (seen, after, feedback, _) in zip(ticks_of(path)[1:], unwatched, strict=True):
        cut = [
            "interrupted" if old is Status.RUNNING is not new else None for old, new in zip(before, after, strict=True)
        ]
        assert [row["status"] for row in tick["rows"]] == [own or other for own, other in zip(seen, cut, strict=True)]
        assert [row["feedback"] for row in tick["rows"]] == feedback
        before = after
    assert write_page(path, path.with_suffix(".html"))
    treeai.draw(tree, path.with_suffix(".svg"))
    assert path.with_suffix(".svg").read_text(encoding="utf-8").count('class="node"') == len(before)


def test_nothing_is_left_on_the_tree_even_if_the_start_fails_or_a_handler_closes(path):
    tree = BehaviourTree(Running("Run"))
    before = {name: value.copy() if isinstance(value, list) else value for name, value in vars(tree).items()}
    with pytest.raises(FileNotFoundError):
        treeai.Recorder(tree, path / "missing" / "run.rec")
    with pytest.raises(treeai.Error, match="cannot listen"), treeai.Studio(tree, port=-1):
        pass
    with treeai.Recorder(tree, path), treeai.Studio(tree):
        pass
    assert vars(tree) == before

    heard = []
    recorder = treeai.Recorder(tree, path)
    tree.pre_tick_handlers += [lambda _: recorder.close(), heard.append]
    tree.tick()
    assert heard == [tree] and tree.visitors == []


def test_a_bare_root_is_refused_with_advice_and_spares_the_file(path):
    path.write_text("mine")
    with pytest.raises(TypeError, match=r"BehaviourTree\(root\).*tree\.tick\(\)"):
        treeai.Recorder(Running("Run"), path)
    with pytest.raises(TypeError, match=r"BehaviourTree\(root\)"), treeai.Studio(Running("Run")):
        pass
    with pytest.raises(TypeError, match=r"expected a treeai\.World or"):
        treeai.Recorder("tree", path)
    assert path.read_text() == "mine"


def test_a_root_that_is_ticked_without_its_tree_gets_a_warning(path, caplog):
    tree = BehaviourTree(Running("Run"))
    with caplog.at_level(logging.WARNING, "treeai"), treeai.Recorder(tree, path):
        tree.root.tick_once()
    assert "Call tree.tick()" in caplog.text


def test_inserted_pruned_and_replaced_subtrees_are_followed_and_namesakes_keep_their_ids(path):
    first, second = Failure("Try"), Running("Try")
    tree = BehaviourTree(Selector("Root", False, [first, second]))
    with treeai.Recorder(tree, path):
        tree.tick()
        tree.insert_subtree(Failure("Try"), tree.root.id, 0)
        tree.tick()
        tree.prune_subtree(first.id)
        tree.tick()
        tree.replace_subtree(second.id, Sequence("a/b", True, [Success("Done")]))
        tree.tick()
        tree.root = Does("New", lambda self: setattr(self, "name", "Renamed"))
        tree.tick()
    assert [list(statuses(tick).items())[-3:] for tick in ticks_of(path)[1:]] == [
        [("Root", "running"), ("Root/Try", "failure"), ("Root/Try#2", "running")],
        [("Root/Try#3", "failure"), ("Root/Try", "failure"), ("Root/Try#2", "running")],
        [("Root", "running"), ("Root/Try#3", "failure"), ("Root/Try#2", "running")],
        [("Root/Try#3", "failure"), ("Root/a%2Fb", "success"), ("Root/a%2Fb/Done", "success")],
        [("Renamed", "running")],
    ]


def test_a_recording_may_begin_in_the_middle_of_a_run_and_follow_tick_tock(path):
    tree = BehaviourTree(
        Selector("Root", False, [StatusQueue("Alarm", [Status.FAILURE], Status.SUCCESS), Running("Go")])
    )
    tree.tick()
    with treeai.Recorder(tree, path):
        tree.tick_tock(0, 2)
    assert [frame["time"] for frame in RecordingReader(path).frames()] == [1, 2, 3]
    assert [statuses(tick)["Root/Go"] for tick in ticks_of(path)] == ["running", "interrupted", None]


class Pose:
    def __init__(self):
        self.x, self.itself, self._secret = 0, None, 1


class Slotted:
    __slots__ = ("level", "unset")


@dataclass
class Goal:
    name: str


def test_values_of_any_kind_are_recorded_and_changes_in_place_are_seen(path, treeai_cli):
    class Unprintable:
        def __repr__(self):
            raise RuntimeError

    pose, battery, goal, route, steps = Pose(), Slotted(), Goal("dock"), [], iter([1])
    battery.level = 9
    values = {"pose": pose, "a/battery": battery, "goal": goal, "route": route, "steps": steps, "gone": 1}
    for key, value in (values | {"lock": threading.Lock(), "odd": Unprintable(), "state": Status.RUNNING}).items():
        Blackboard.set(key, value)
    tree = BehaviourTree(Does("Say", lambda self: setattr(self, "feedback_message", "\x1b[2J[red]<b>")))
    with treeai.Recorder(tree, path):
        tree.tick()
        pose.x, battery.level, goal.name = 5, 8, "door"
        route.append(1)
        Blackboard.unset("/gone")
        tree.tick()
        pose.itself = pose
        tree.tick()
    assert list(steps) == [1]
    assert "  /gone = 1\n" in treeai_cli("explain", path, "--at", "1").output
    assert treeai_cli("explain", path, "--at", "2").output.splitlines() == [
        "Tick 2:",
        "Say (Does): running, \\x1b[2J[red]<b>",
        "Blackboard:",
        "  /a/battery = Slotted {level: 8}",
        "  /goal = Goal(name='door')",
        "  /lock = <lock>",
        "  /odd = <Unprintable>",
        "  /pose = Pose {x: 5, itself: null}",
        "  /route = [1]",
        "  /state = Status.RUNNING",
        "  /steps = list_iterator {}",
    ]
    told = json.loads(treeai_cli("explain", path, "--at", "3", "--json").output)
    assert told["behaviours"][0]["rows"][0]["status"] == "running"
    assert "has the ticks from 0 to 3" in treeai_cli("explain", path, "--at", "4").output


def raising(error):
    def fail(_):
        raise error

    children = [TickCounter("Count", 5, Status.SUCCESS), Does("Grip", fail), Success("Later")]
    return BehaviourTree(Parallel("Root", ParallelPolicy.SuccessOnAll(), children))


def test_an_exception_reaches_the_program_and_is_recorded_on_its_behaviour(path, treeai_cli):
    tree = raising(ValueError("jammed"))
    with pytest.raises(ValueError, match="jammed"), treeai.Recorder(tree, path):
        tree.tick()
    assert list(statuses(ticks_of(path)[-1]).values()) == ["interrupted", "running", "error", None]
    told = treeai_cli("explain", path, "--at", "1").output
    assert re.search(r"An error in tick 1: ValueError: jammed\n  Raised at .*test_mirror.py:\d+: raise error", told)


def test_a_tick_whose_exception_the_program_catches_is_recorded_as_unfinished(path):
    tree = raising(ValueError())
    with treeai.Recorder(tree, path):
        for _ in range(2):
            with pytest.raises(ValueError, match=r"^$"):
                tree.tick()
    assert [statuses(tick)["Root/Count"] for tick in ticks_of(path)] == [None, "running", "running"]
    assert ["did not finish" in error["message"] for error in errors_of(path)] == [True, True]


def test_ctrl_c_leaves_a_whole_recording_without_an_error(path):
    tree = raising(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt), treeai.Recorder(tree, path):
        tree.tick_tock(0)
    assert write_page(path, path.with_suffix(".html"))
    assert statuses(ticks_of(path)[-1])["Root/Count"] == "running" and not errors_of(path)


def test_a_bare_root_is_drawn_with_its_settings_and_no_code_of_the_users_is_called(tmp_path):
    check = py_trees.behaviours.CheckBlackboardVariableValue
    compare = py_trees.common.ComparisonExpression
    checks = [
        check("Fixed", compare("n", 3, py_trees.behaviours.operator.gt)),
        check("Live", compare("n", pytest.fail, max)),
    ]
    root = py_trees.decorators.Retry("<b>Again", Sequence("Both", False, checks), 2)
    text = treeai.draw(root, tmp_path / "tree.txt").decode()
    assert text == (tmp_path / "tree.txt").read_text(encoding="utf-8")
    assert all(part in text for part in ("<b>Again", "num_failures: 2", "memory: false", "n gt 3", "n max …"))
    with pytest.raises(ValueError, match="unknown extension"):
        treeai.draw(root, tmp_path / "tree.jpg")
    with pytest.raises(TypeError, match="or a py_trees tree"):
        treeai.draw(3, "text")


def test_names_with_line_breaks_are_shown_on_one_line_and_checks_are_spelled_out(tmp_path):
    compare = py_trees.common.ComparisonExpression
    checks = [compare(key, Status.SUCCESS, py_trees.behaviours.operator.eq) for key in "ab"]
    root = py_trees.behaviours.CheckBlackboardVariableValues("Both\nDone?", checks, all)
    text = treeai.draw(root, tmp_path / "tree.txt").decode()
    assert "Both Done?" in text and "a eq SUCCESS, b eq SUCCESS" in text


def test_an_interruption_is_seen_after_ticks_whose_visits_were_alike(path):
    go = Running("Go")
    stop_once = Does("Stop once", lambda _: go.stop(Status.INVALID) if tree.count == 0 else None)
    both = Parallel("Both", ParallelPolicy.SuccessOnAll(), [go, stop_once])
    tree = BehaviourTree(Selector("Root", False, [StatusQueue("Alarm", [Status.FAILURE] * 2, Status.SUCCESS), both]))
    with treeai.Recorder(tree, path):
        tree.tick_tock(0, 4)
    assert [statuses(tick)["Root/Both/Go"] for tick in ticks_of(path)[1:]] == [*["running"] * 2, "interrupted", None]


def test_ticks_reach_the_file_while_the_program_does_nothing_more(path):
    tree = BehaviourTree(Running("Run"))
    with treeai.Recorder(tree, path):
        tree.tick_tock(0, 3)
        wait_until(lambda: len(ticks_of(path)) == 4, lambda: None)
    assert "treeai recorder" not in [thread.name for thread in threading.enumerate()]


def test_a_recorder_that_is_never_closed_loses_no_tick(path):
    program = """
import py_trees, sys, treeai
tree = py_trees.trees.BehaviourTree(py_trees.behaviours.Running("Run"))
treeai.Recorder(tree, sys.argv[1])
tree.tick_tock(0, 3)
raise SystemExit
"""
    subprocess.run([sys.executable, "-c", program, path], check=True, timeout=60)
    assert len(ticks_of(path)) == 4


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_full_disk_does_not_stop_the_tree_and_is_raised_on_closing(path, monkeypatch, caplog, goes_on):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    tree = BehaviourTree(Running("Run"))
    recorder = treeai.Recorder(tree, path)
    monkeypatch.setattr(recorder, "_compressor", SimpleNamespace(compress=refuse))
    tree.tick()
    if goes_on:
        wait_until(lambda: "stopped early" in caplog.text, tree.tick)
    with pytest.raises(treeai.Error, match="No space left"):
        recorder.close()


def test_another_thread_may_start_poll_and_close_in_the_middle_of_a_tick(path, caplog):
    meeting = threading.Barrier(2, timeout=30)

    def meet_twice(_):
        meeting.wait()
        meeting.wait()

    tree = BehaviourTree(Does("Slow", meet_twice))
    ticker = threading.Thread(target=tree.tick_tock, args=(0, 3))
    ticker.start()
    meeting.wait()
    with treeai.Recorder(tree, path), treeai.Studio(tree) as studio:
        for _ in range(4):
            meeting.wait()
        assert studio.poll()
    meeting.wait()
    ticker.join(30)
    assert tree.count == 3 and not errors_of(path) and not caplog.text
    assert [statuses(tick)["Slow"] for tick in ticks_of(path)] == [None, "running"]


def test_a_profiler_says_that_it_takes_only_a_world():
    with pytest.raises(TypeError, match=r"takes a treeai\.World, not a BehaviourTree"):
        treeai.Profiler(BehaviourTree(Running("Run")))
