"""The studio on a py_trees program, and inside a hosted subtree."""

import signal

import py_trees
import pytest

import treeai
from tests.behavior.test_hosted_rows import TEXT, fetch
from tests.tools.studio.client import Client, wait_until
from tests.tools.studio.hosts import InGame
from tests.tools.studio.pages import complete, expect, expect_status, row, value, watch
from treeai._tools.studio.in_game import CROWD

pytestmark = pytest.mark.usefixtures("clear_blackboard")

PROGRAM = """
import py_trees, signal, time, treeai
from py_trees.common import Access, Status

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start with it ignored

class Battery:
    level = 0

class Drive(py_trees.behaviour.Behaviour):
    def setup(self):
        self.board = self.attach_blackboard_client(namespace="robot")
        for key in ("battery", "jammed"):
            self.board.register_key(key, Access.WRITE)
        self.board.battery, self.board.jammed = Battery(), False
    def initialise(self):
        self.board.battery.level = 5
    def update(self):
        if self.board.jammed:
            raise RuntimeError("the wheel is stuck")
        self.board.battery.level -= 1
        self.feedback_message = f"<b>{self.board.battery.level}</b> `left`"
        return Status.RUNNING if self.board.battery.level else Status.SUCCESS

charge = py_trees.behaviours.TickCounter("Charge", 2, Status.SUCCESS)
tree = py_trees.trees.BehaviourTree(py_trees.composites.Sequence("Shift", True, [charge, Drive("Drive")]))
tree.setup()
with treeai.Studio(tree) as studio:
"""
LOOPS = {
    "poll": "    while True:\n        if studio.poll():\n            tree.tick()\n            time.sleep(0.02)",
    "poll ignored": "    while True:\n        studio.poll()\n        tree.tick()\n        time.sleep(0.02)",
    "tick_tock": "    tree.tick_tock(20)",
}
DRIVE = "py_trees://Shift/Drive"


@pytest.fixture
def stopped(page, open_process, tmp_path):
    def stopped(loop):
        (tmp_path / "robot.py").write_text(PROGRAM + LOOPS[loop])
        process = open_process(tmp_path / "robot.py")
        row(page, DRIVE).hover()
        row(page, DRIVE).locator(".stop").click()
        expect_status(page, "At a breakpoint")
        return process

    return stopped


@pytest.mark.parametrize("loop", LOOPS)
def test_a_program_stops_at_a_breakpoint_shows_its_blackboard_and_steps(page, stopped, loop):
    process = stopped(loop)
    expect(page.locator(".banner li")).to_have_text("Drive was entered")
    expect(row(page, DRIVE)).to_have_attribute("data-status", "running")
    expect(row(page, "py_trees://Shift/Charge")).to_have_attribute("data-status", "success")
    expect(row(page, DRIVE).locator(".feedback")).to_have_text("<b>4</b> `left`")
    expect(value(page, "/robot/battery")).to_have_text("Battery {level: 4}")
    for hidden in ("#field canvas", "#show-edit", "#show-what-if", "#actors", "#census", "[data-do=send]"):
        expect(page.locator(hidden)).to_be_hidden()
    expect(watch(page, "robot.battery.level * 2")).to_have_text("8")
    tick = int(page.text_content("#time").removeprefix("tick "))

    page.keyboard.press("ArrowRight")
    expect(page.locator("#time")).to_have_text(f"tick {tick + 1}")
    expect(page.locator("#values .changed .was")).to_have_text("was Battery {level: 4}")
    expect(page.locator(".watch td:nth-child(2)")).to_have_text("6")
    page.click("[data-tab=History]")
    expect(page.locator("#details .log li").first).to_contain_text("Drive: <b>3</b> `left`")
    page.keyboard.press("ArrowLeft")
    expect(value(page, "/robot/battery")).to_have_text("Battery {level: 4}")

    process.send_signal(signal.SIGINT)  # while it is paused
    assert process.wait(30) is not None


def test_an_exception_waits_at_a_breakpoint_on_errors_and_then_ends_the_program(page, stopped):
    process = stopped("tick_tock")
    complete(page, "an error…")
    page.locator("#values tr", has_text="/robot/jammed").hover()
    page.get_by_label("Write /robot/jammed").click()
    page.fill("form.writing input", "true")
    page.keyboard.press("Enter")
    expect(value(page, "/robot/jammed")).to_have_text("true")
    page.click("#play")
    expect(row(page, DRIVE).locator(".raised")).to_contain_text("RuntimeError: the wheel is stuck")
    assert process.poll() is None
    page.click("#play")
    assert process.wait(30) == 1


def test_a_hosted_subtree_stops_at_a_breakpoint_shows_its_blackboard_and_steps(page, stack, loop, registry, load):
    registry.task(fetch)
    world = treeai.World(load(TEXT.replace("ticks: 1", "ticks: 2")))
    world.spawn("a", brain="robot")
    studio = stack.enter_context(treeai.Studio(world))
    with Client(studio.url, studio.poll) as client:
        wait_until(lambda: client("debug.view")["history"], studio.poll)
        client("debug.step")
        loop(lambda: studio.poll() and world.tick(1))
        page.goto(studio.url)
        lift = row(page, "tree:errand//Errand/Lift")
        expect(lift).to_have_attribute("data-status", "none")
    lift.hover()
    lift.locator(".stop").click()
    expect(page.locator(".breakpoint")).to_contain_text("Lift is entered in errand")
    page.keyboard.press("Space")
    expect(page.locator(".banner li")).to_have_text("a: Lift was entered")
    expect(lift).to_have_attribute("aria-current", "true")
    expect(lift.locator(".feedback")).to_have_text("at 1")
    expect(value(page, "/arm/height")).to_have_text("1")
    expect(watch(page, "arm.height + 10")).to_have_text("11")
    page.keyboard.press("ArrowRight")
    expect(value(page, "/arm/height")).to_have_text("2")
    assert world.time == 4


def test_a_breakpoint_inside_goes_with_its_node_through_an_edit(host, registry):
    registry.task(fetch)
    game = host(InGame, "behavior_tree: guard\nroot:\n  sequence:\n    - wait: 2\n    - Fetch: {ticks: 0}\n")
    game.page("debug.set_breakpoint", kind="success", subject="tree:guard/Fetch//Fetch/Go")
    game.edit(
        "sequence:\n    - wait: 2\n    - Fetch: {ticks: 0}",
        "sequence:\n    - wait: 2\n    - sequence: [Fetch: {ticks: 0}]",
    )
    assert game.run() == 2 and game.hits == ["Go ended in success"]
    assert game.breakpoints[0]["subject"] == "tree:guard/sequence/Fetch//Fetch/Go"


def test_in_a_crowd_a_breakpoint_inside_traces_only_its_actor(host, registry):
    registry.task(fetch)
    game = host(InGame, "behavior_tree: guard\nroot: {Fetch: {ticks: 3}}")
    for _ in range(CROWD):
        game.world.spawn(brain="guard")
    game.page("debug.set_breakpoint", kind="enter", subject="tree:guard//Fetch/Lift", actor="a")
    assert game.run() == 3 and game.hits == ["Lift was entered"]
    actors = game.page("debug.view")["history"]["chunk"]["actors"]
    assert [actor["id"] for actor in actors if actor["tables"].get("behaviours")] == ["a"]


@pytest.mark.parametrize("condition", ["ticks.done > 4", "/ticks/done > 4"])
def test_breakpoints_have_conditions_and_stay_on_their_behaviour_when_a_namesake_is_inserted(stack, condition):
    status = py_trees.common.Status
    counter = py_trees.behaviours.TickCounter
    tree = py_trees.trees.BehaviourTree(py_trees.composites.Sequence("Root", True, [counter("Go", 2, status.SUCCESS)]))
    studio = stack.enter_context(treeai.Studio(tree))
    page = stack.enter_context(Client(studio.url, studio.poll))
    wait_until(lambda: page("debug.view")["history"], studio.poll)
    page("debug.set_breakpoint", kind="success", subject="py_trees://Root/Go", condition=condition)
    tree.insert_subtree(counter("Go", 1, status.SUCCESS), tree.root.id, 0)
    while studio.poll() and tree.count < 20:
        py_trees.blackboard.Blackboard.set("/ticks/done", tree.count)
        tree.tick()
    assert tree.count == 8
