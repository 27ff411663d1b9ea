"""`ctx.fail(reason)`."""

import pytest

import treeai
from treeai._behavior.running.decisions import decisions_in
from treeai._behavior.running.trace import Ticked
from treeai._core.runtime import Detail
from treeai._trace.replay.decisions import answer_to
from treeai._world.world import probe_of


@pytest.fixture(autouse=True)
def tasks(registry):
    @registry.task
    def look(ctx) -> treeai.Status:
        return ctx.fail("too dark")

    @registry.task
    def walk(ctx):
        yield
        return ctx.fail("no path")

    @registry.task
    class Doubt(treeai.Task):
        def tick(self, ctx):
            ctx.fail("only a thought")
            return treeai.Status.RUNNING


def answers(load, engine, root, ticks):
    world, found = treeai.World(load(f"behavior_tree: main\nroot: {root}"), engine=engine), []

    def listen(event):
        for notes in event.brain_notes.values() if isinstance(event, Ticked) else ():
            found.extend(answer_to(decision).text for decision in decisions_in(notes))

    probe_of(world).attach(listen, Detail.VISITS)
    world.spawn(brain="main")
    for _ in range(ticks):
        world.tick(1)
    return found


def test_the_reason_is_a_decision_of_its_own_task(load, engine):
    root = "{selector: [Look, {Walk: , timeout: 5}, Fail]}"
    assert answers(load, engine, root, 2) == ["Look failed: too dark", "Walk failed: no path"]


def test_a_reason_that_was_not_returned_is_blamed_on_nobody(load, engine):
    root = "{selector: [{Doubt: , timeout: 0}, Fail]}"
    assert answers(load, engine, root, 1) == ["Doubt failed by its timeout of 0s"]


def test_explain_and_test_show_it(write, treeai_cli):
    write("assets: [ai.yaml]\nplugins: [my_game]", "treeai.yaml")
    code = """
        def register(registry):
            @registry.task
            def walk(ctx):
                return ctx.fail("no path\\x1b[31m")
        """
    write(code, "my_game.py")
    scenario = "{scenario: lost, duration: 1, actors: [{id: a, brain: main}], expect: [{at: 1, that: false}]}"
    write(f"{{behavior_tree: main, root: Walk}}\n---\n{scenario}", "ai.yaml")
    for arguments in (["test"], ["explain", "lost", "--at", 1, "--actor", "a"]):
        assert "Walk failed: no path\\x1b[31m" in treeai_cli(*arguments).output
