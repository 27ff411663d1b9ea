"""After a reload that only moved lines, whatever goes on running gives the new ones."""

import py_trees
import pytest

import treeai
from tests.systems.tactics.kit import enemy, soldier
from treeai._behavior.running.trace import Feedback
from treeai._core.runtime.probe import Detail
from treeai._world.world import probe_of

BAD = "1 / shared.n > 0"  # fails once the test has made it zero
PLAN = "{reevaluation_interval: 1, batches: [intent: Intent.Engage]}"
FILTERED = (
    "{reevaluation_interval: 1, batches: [{intent: Intent.Engage, target_filters: [where: 1 / candidate.n > 0]}]}"
)
SOURCES = "assignee_sources: [Context], target_sources: [Actors: {team: other}]"
UNIT = "{unit: soldier, intents: {Intent.Engage: attack}}"
ATTACK = "{command: attack, target: actor}"


def tree(root, name="t"):
    return f"{{behavior_tree: {name}, shared: {{n: 1}}, root: {root}}}"


def states(state):
    return f"{{state_tree: t, shared: {{n: 1}}, states: [{state}, name: Other]}}"


def planning(keys):
    return tree(f"{{RunTacticalAssignmentPlan: {{{keys}}}}}")


# Each is a list of documents, one a line. The first has the mistake.
CASES = {
    "condition": [tree(f"{{condition: {BAD}}}")],
    "guard": [tree(f"{{wait: 9, while: {BAD}}}")],
    "running task": [tree("Divide")],
    "generator": [tree("Halve")],
    "service": [tree(f"{{wait: 9, services: [condition: {BAD}]}}")],
    "period": [tree("{wait: 9, services: [{Succeed: {}, every: =1 / shared.n}]}")],
    "later child": [tree(f"{{race: [sequence: [wait: 1, condition: {BAD}]]}}")],
    "score": [tree(f"{{utility_selector: [{{Succeed: {{}}, score: {BAD}}}]}}")],
    "subtree": [tree(f"{{wait: 9, while: {BAD}}}", "inner"), tree("{subtree: inner}")],
    "finished subtree": [tree(f"{{condition: {BAD}}}", "inner"), tree("{subtree: inner}")],
    "transition": [states(f"{{name: A, transitions: [{{if: not {BAD}, to: Other}}]}}")],
    "state's task": [states("{name: A, tasks: [Divide]}")],
    "command's run": ["{command: attack, target: actor, run: Divide}", planning(f"inline_plan: {PLAN}, {SOURCES}")],
    "command's rule": [
        "{command: attack, target: actor, score: 1 / target.n}",
        planning(f"inline_plan: {PLAN}, {SOURCES}"),
    ],
    "inline plan": [planning(f"inline_plan: {FILTERED}, {SOURCES}")],
    "named plan": [f"{{plan: p, {FILTERED[1:]}", planning(f"plan: p, {SOURCES}")],
    "computed plan": [f"{{plan: p, {FILTERED[1:]}", planning(f"plan: \"='p'\", {SOURCES}")],
    "plan opened from Python": [f"{{plan: p, {FILTERED[1:]}", tree("KeepRunning")],
    "source": [
        planning(f"inline_plan: {PLAN}, assignee_sources: [Context], target_sources: [Ring: {{radius: =1 / self.n}}]")
    ],
}


@pytest.fixture
def world_of(write, registry, engine):
    @registry.task
    class Divide(treeai.Task):
        def tick(self, ctx):
            return 1 / ctx.actor.n and treeai.Status.RUNNING

    @registry.task
    def halve(ctx):
        while 1 / ctx.actor.n:
            yield

    def world_of(documents):
        """A world that has run, after a reload that moved its first document from line 1 to line 101."""
        has_attack = any(document.startswith("{command") for document in documents)
        text = "\n---\n".join([*documents, UNIT, *([] if has_attack else [ATTACK])])
        world = treeai.World(treeai.load(write(text), registry=registry), engine=engine, on_error="fail")
        soldier(world, "npc", brain="t", properties={"n": 1})
        enemy(world, "orc", properties={"n": 1})
        if tree("KeepRunning") in documents:
            world.tactics.open("npc", "p", assignee_sources=["Context"], target_sources=[{"Actors": {"team": "red"}}])
        world.tick(1)
        write("# a note\n" * 100 + text)
        assert (world.reload(), world.diagnostics) == ([], [])
        return world

    return world_of


@pytest.mark.parametrize("case", CASES)
def test_an_error_gives_the_new_line(world_of, case):
    world = world_of(CASES[case])
    world.shared["n"] = 0
    for actor in world.actors:
        actor.n = 0
    world.tick(1)
    assert {diagnostic.location.line for diagnostic in world.diagnostics} == {101}


@pytest.mark.parametrize("case", ["subtree", "state's task", "command's run"])
def test_a_listener_is_given_the_new_nodes(world_of, case):
    world = world_of(CASES[case])
    events = []
    probe_of(world).attach(events.append, Detail.NODES)
    world.close()
    assert min(event.node.at.line for event in events if hasattr(event, "node")) == 101


def test_a_behaviours_feedback_names_the_new_node(world_of, registry):
    @registry.task
    class Talk(py_trees.behaviour.Behaviour):
        def update(self):
            self.feedback_message += "a"
            return py_trees.common.Status.RUNNING

    world = world_of([tree("Talk")])
    events = []
    probe_of(world).attach(events.append)
    world.tick(1)
    assert [event.node.at.line for event in events if isinstance(event, Feedback)] == [101]
