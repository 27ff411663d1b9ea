"""A new built-in needs its own code and one line of registration. Nothing else has to know its name."""

import io
import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import treeai
from tests.systems.tactics.kit import ARMY, soldier
from tests.test_docs import ROOT, blocks_of
from treeai._assets import builtins
from treeai._behavior.nodes.traits import Keyword, NodeTraits
from treeai._core.runtime.task import BaseControl
from treeai._systems.tactics.definitions.traits import SourceTraits, untagged


@SourceTraits(shorthand="count", gives_locations=True, source_tags=untagged)
def row(ctx, count: int):
    """Points along the x axis."""
    return [(ctx.actor.position.x + step, 0) for step in range(1, count + 1)]


def task_of_the_manual():
    """The task whose whole file is in the manual's walk-through."""
    page = (ROOT / "docs" / "reference" / "internals.md").read_text(encoding="utf-8")
    [code] = (block.text for block in blocks_of(page) if "class WaitTicks" in block.text)
    namespace = {"__name__": __name__}
    exec(code, namespace)
    return namespace["WaitTicks"]


WaitTicks = task_of_the_manual()


@Keyword(child_keys=("score", "weight"), saved={"_turn": -1})
class InTurn(BaseControl):
    """Runs one child on each entry: the next after the last one."""

    remembers = True
    _turn = -1

    def enter(self, ctx):
        self._turn += 1

    def tick(self, ctx):
        return self.children[self._turn % len(self.children)].tick()


@pytest.fixture
def registry(monkeypatch):
    def register(registry):
        builtins.register_built_ins(registry)
        registry.source(row)
        registry.task(WaitTicks)
        registry.control(InTurn, name="in_turn")

    monkeypatch.setattr("treeai._assets.registry.register_built_ins", register)
    return treeai.Registry()


TREES = """
behavior_tree: turns
root: {in_turn: [WaitTicks: 3, Fail, Succeed]}
---
behavior_tree: captain
root:
  RunTacticalAssignmentPlan:
    inline_plan: {batches: [intent: Intent.Move]}
    assignee_sources: [Context]
    target_sources: [Row: 2]
"""
SCENARIO = "{scenario: s, duration: 1, actors: [{id: a, brain: turns}, {id: b, brain: captain, unit: soldier}]}"
PROJECT = "\n---\n".join([TREES, ARMY, SCENARIO])


def saved(world):
    world.save(file := io.StringIO())
    return file.getvalue()


def results(world, ticks):
    return "".join(world.tick(1) or world.actor("npc").brain.status.name[0] for _ in range(ticks))


def test_a_source_gives_targets(load):
    world = treeai.World(load(PROJECT))
    captain = soldier(world, "npc", 5, brain="captain")
    world.tick(1)
    assert captain.order.target.position == (6, 0)


@pytest.mark.parametrize("cut", range(1, 7))
def test_a_task_and_a_node_kind_go_on_from_a_save(load, engine, cut):
    world = treeai.World(load(PROJECT))
    world.spawn("npc", brain="turns")
    before = results(world, cut)
    restored = treeai.World.restore(io.StringIO(saved(world)), world.assets, engine=engine)
    assert before + results(restored, 9 - cut) == "RRSFSRRSF"


def test_an_attribute_that_a_save_lacks_gets_its_declared_default(load, monkeypatch):
    world = treeai.World(load(PROJECT))
    world.spawn("npc", brain="turns")
    results(world, 2)
    with monkeypatch.context() as earlier_release:
        earlier_release.delitem(NodeTraits.of(WaitTicks).saved, "_done")
        older = saved(world)
    assert results(treeai.World.restore(io.StringIO(older), world.assets), 3) == "RRS"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("assignee_sources: [Context]", "assignee_sources: [Row: 1]", "Row gives locations"),
        ("[WaitTicks: 3, Fail, Succeed]", "[selector: [WaitTicks: 3, Fail]]", "'WaitTicks', before it, never fails"),
        ("[WaitTicks: 3, Fail, Succeed]", "[{Fail: {}, services: [WaitTicks: 1]}]", "a service must be instant"),
    ],
)
def test_the_checks_follow_their_traits(registry, write, treeai_cli, old, new, message):
    assert message in treeai_cli("validate", write(PROJECT.replace(old, new))).output


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("tasks", ["in_turn", "WaitTicks", "Row"]),
        ("graph assets.yaml:turns", ["in_turn", "WaitTicks"]),
        ("graph assets.yaml:captain", ["Row"]),
        ("run assets.yaml --record run.rec", ["go"]),
    ],
)
def test_the_tools_take_them(registry, write, treeai_cli, command, words):
    write(PROJECT)
    result = treeai_cli(*command.split())
    assert result.exit_code == 0, result.output
    assert [word for word in words if word not in result.output] == []


def test_the_schema_takes_them(registry, write, treeai_cli):
    write(PROJECT)
    treeai_cli("schema", "-o", "schemas")
    validator = jsonschema.Draft7Validator(json.loads(Path("schemas/asset.schema.json").read_text(encoding="utf-8")))
    assert all(map(validator.is_valid, yaml.safe_load_all(TREES)))
    assert not validator.is_valid({"behavior_tree": "t", "root": {"WaitTicks": [1]}})
