"""Extracting a subtree leaves the run as it was and every comment in its file, or is refused with the reason."""

from functools import partial

import py_trees
import pytest

import treeai
from tests.editing.test_rename_runs import own_modules, project, runs  # noqa: F401  # `project` is a fixture
from tests.tools.studio.editor.conftest import Desk
from tests.tools.studio.editor.test_changes import CHILD, only_child, tree
from treeai._assets.project import project_sources
from treeai._assets.registry import catalog_of
from treeai._language.yaml.edits.text import YamlText
from treeai._tools.studio.editor.extracting import is_games


def played(desk, seconds=1, **spawned):
    """What a brain's keys and the world's generator are after a while."""
    world = treeai.World(desk.load(), seed=1)
    actor = world.spawn(brain="t", **spawned)
    for _ in range(seconds):
        world.tick(1)
    return dict(actor.brain.blackboard), dict(world.shared), world.random.random()


def comments_in(desk):
    return sorted(YamlText(desk.text.removeprefix("\ufeff")).comments)


@pytest.mark.slow
def test_each_node_of_the_shipped_and_recipe_assets_is_extracted_or_refused(project):  # noqa: F811
    symbols = {(asset.kind, asset.name): symbol for symbol, asset in project.index.assets.items()}
    with own_modules():
        desk = Desk.on(project_sources(project.copy / "treeai.yaml"))
    made = 0
    refusals = []
    for file in desk.call("assets")["files"]:
        desk.open(file["name"])
        before, comments = desk.text, comments_in(desk)
        for document, asset in enumerate(file["assets"]):
            scenarios = project.scenarios_with(symbols[asset["kind"], asset["name"]])
            for row in (row for row in desk.rows(document) if row["noun"] == "node"):
                try:
                    desk.edit("extract", row["path"], name="the_part")
                except treeai.Error as error:
                    refusals.append(str(error))
                else:
                    made += 1
                    assert comments_in(desk) == comments, (asset, row)
                    assert runs(project.copy, scenarios) == list(map(project.run, scenarios)), (asset, row)
                    desk.call("undo")
                assert desk.text == before
    assert made > 4 * len(refusals)
    assert all("alias" in reason or "'event'" in reason for reason in refusals)


def test_loops_keys_and_shared_keys_go_with_it(desk):
    root = """
        for_each:
          in: [1, 2]
          do:
            sequence:
              - set: {total: =total + item * shared.scale}
              - for_each: {in: [10], as: more, do: {set: {total: =total + more}}}
        """
    desk = desk(tree(root, "blackboard: {total: 0, item_count: 0}\nshared: {scale: 3}\n"))
    before = played(desk)
    assert before[0]["total"] == 29
    desk.edit("extract", "root/for_each/do", name="add")
    assert played(desk) == before
    assert "with: {item: =item}" in desk.text
    assert "link: {total: total}" in desk.text
    with pytest.raises(treeai.Error, match="there is a tree 'add' already"):
        desk.edit("extract", "root", name="add")


@pytest.mark.parametrize(
    ("head", "root", "path"),
    [
        ("blackboard: {a: '=random()', b: 0}", "set: {b: =a}", "root"),
        ("blackboard: {b: 0}\nshared: {a: '=random()'}", "set: {b: =shared.a}", "root"),
        ("blackboard: {a: [=self.fuel], b: 0}", "sequence: [set: {self.fuel: null}, set: {b: =a}]", "root"),
        (
            "blackboard: {b: 0}",
            "for_each: {in: [1], do: {sequence: [set: {item: 5}, set: {b: =item}]}}",
            "root/for_each/do/sequence/children/0",
        ),
        (
            "blackboard: {b: 0}",
            "for_each: {in: [1], as: a, do: {for_each: {in: [2], do: {set: {b: =item + a}}}}}",
            "root/for_each/do",
        ),
    ],
    ids=["random default", "random shared default", "default from the actor", "written item", "inner loop"],
)
def test_the_run_stays_the_same(desk, head, root, path):
    desk = desk(tree(root, f"{head}\n"))
    before = played(desk, 3, properties={"fuel": 2})
    desk.edit("extract", path, name="part")
    assert played(desk, 3, properties={"fuel": 2}) == before


def fill(ctx):
    ctx.blackboard["ammo"] = 6


class Refill(treeai.Task):
    def tick(self, ctx):
        fill(ctx)
        return treeai.Status.SUCCESS


class Hosted(py_trees.behaviour.Behaviour):
    def __init__(self, name, ctx):
        super().__init__(name)
        self.ctx = ctx

    def update(self):
        fill(self.ctx)


def refilling(ctx):
    yield fill(ctx)


@pytest.mark.parametrize("code", [fill, Refill, refilling, partial(fill), Hosted])
def test_a_task_whose_python_uses_the_blackboard_is_refused(desk, registry, code):
    registry.task(code, name="Reload")
    desk = desk(tree("sequence: [Reload, log: =ammo]", "blackboard: {ammo: 0}\n"), registry)
    with pytest.raises(treeai.Error, match=r"the Python code of 'Reload' uses ctx\.blackboard"):
        desk.edit("extract", CHILD, name="part")


def test_so_is_a_function_even_in_a_plan_that_the_node_runs(desk, registry):
    @registry.function
    def armed(ctx: treeai.Context):
        return ctx.blackboard["ammo"]

    root = "sequence: [condition: armed(), RunTacticalAssignmentPlan: {plan: p, assignee_sources: [Context]}]"
    desk = desk(
        tree(root, "blackboard: {ammo: 0}\n") + "---\n{plan: p, batches: [{intent: A, if: armed()}]}\n", registry
    )
    for index in (0, 1):
        with pytest.raises(treeai.Error, match="the Python code of 'armed'"):
            desk.edit("extract", f"root/sequence/children/{index}", name="part")


def test_any_other_task_of_the_games_gets_every_key(desk, registry):
    @registry.task
    def delegate(ctx) -> None:
        ctx.actor.properties["errand"](ctx)

    desk = desk(tree("sequence: [Delegate, set: {seen: =ammo}]", "blackboard: {ammo: 0, seen: 0}\n"), registry)
    desk.edit("extract", CHILD, name="part")
    assert played(desk, properties={"errand": fill})[0]["seen"] == 6


def test_no_built_in_is_taken_for_a_games_code(registry):
    treeai.sandbox.register(registry)
    extensions = [one for named in catalog_of(registry).extensions.values() for one in named.values()]
    assert [one.name for one in extensions if is_games(one)] == []


def test_a_states_event_is_refused_and_one_that_the_node_waits_for_is_not(desk):
    tasks = "[set: {seen: =event.payload.force}, wait_for: {event: Hit, if: event.payload.force > 1}]"
    text = f"state_tree: t\nblackboard: {{seen: 0}}\nstates:\n  - name: A\n    tasks: {tasks}\n"
    desk = desk(text)
    with pytest.raises(treeai.Error, match=r"'event'.*in a state tree"):
        desk.edit("extract", "states/0/tasks/0", name="part")
    assert desk.text == text
    desk.edit("extract", "states/0/tasks/1", name="part")
    assert desk.load().names("behavior_tree") == ["part"]


def test_a_commands_node_takes_its_target_and_its_unit_into_a_subtree(desk):
    run = "MoveTo: {to: =target, within: =unit.range}  # close in\n  if: unit.unit != 'unit' and shared.war"
    desk = desk(
        f"command: hit\ntarget: actor\nrun:\n  {run}\n---\n" + tree("log: =shared.war", "shared: {war: true}\n")
    )
    desk.edit("extract", "run", name="approach")
    assert "with: {target: =target}" in desk.text
    assert run.replace("unit.", "self.") in desk.text
    assert desk.text.count("war: true") == 2
    assert desk.load().warnings == ()


@pytest.mark.parametrize(
    ("text", "path", "reason"),
    [
        ("command: c\ntarget: none\nrun: {log: =variant}\n", "run", "'variant', which only a command has"),
        (
            "command: c\ntarget: none\nrun: {log: =shared.a}\n---\n" + tree("Fail", "shared: {a: '=random()'}\n"),
            "run",
            "no one fixed default",
        ),
        (only_child("- log: =nothing"), "root", "an error can hide a key"),
    ],
)
def test_what_no_subtree_could_do_alike_is_refused(desk, text, path, reason):
    desk = desk(text)
    with pytest.raises(treeai.Error, match=reason):
        desk.edit("extract", path, name="part")
    assert desk.text == text
