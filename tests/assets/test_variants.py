import json

import jsonschema
import pytest

import treeai
from treeai._assets.assets import library_of
from treeai._assets.loading import variants
from treeai._assets.loading.analysis import analyze
from treeai._assets.registry import catalog_of
from treeai._assets.schemas import schemas
from treeai._scenarios.settings import with_overrides

BASES = """
command: work
target: none
blackboard: {pause: 1}
run:
  sequence: [{wait: =pause}, {wait: 5}]
---
unit: peon
tags: [Role.Worker]
properties: {cost: 3, armor: {melee: 1, ranged: 2}}
intents: {Work: {command: work, variant: 2}, Rest: work}
"""
VARIANTS = """
unit: chief
extends: foreman
tags: [role.worker, Rank.High]
---
unit: foreman
extends: peon
properties: {armor: {melee: 5}}
intents: {work: {command: dawdle}}
---
command: dawdle
extends: work
blackboard: {pause: 2}
---
scenario: shift
duration: 8
actors: [{id: a, unit: chief}]
timeline: [{at: 0, actor: a, order: {command: dawdle}}]
expect: [{at: 6.5, orders: {a: [dawdle]}}, {at: 7.5, orders: {a: null}}]
"""


@pytest.fixture
def assets(write):
    return treeai.load(write(VARIANTS, "a.yaml"), write(BASES, "b.yaml"))


def find(assets, family, name):
    return library_of(assets).find(family, name)


def problems(text, registry=None):
    found = analyze({"a.yaml": text}, registry or treeai.Registry()).diagnostics
    return [(diagnostic.location.line, diagnostic.message) for diagnostic in found]


def test_a_chain_merges_through_later_documents_and_files(assets):
    chief = find(assets, "unit", "chief")
    assert not assets.warnings
    assert chief.tags == ("Role.Worker", "Rank.High")
    assert chief.properties == {"cost": 3, "armor": {"melee": 5, "ranged": 2}}
    assert [(mapping.command.name, mapping.variant) for mapping in chief.mappings("Work")] == [("dawdle", 0)]
    assert set(chief.capabilities) == {"work", "dawdle"}
    assert find(assets, "unit", "peon").properties["armor"] == {"melee": 1, "ranged": 2}


def test_a_run_replaces_and_null_clears(load):
    assets = load(BASES + "---\ncommand: a\nextends: work\nrun: Succeed\n---\ncommand: b\nextends: a\nrun: null")
    assert find(assets, "command", "a").run.kind == "Succeed"
    assert find(assets, "command", "b").run is None
    assert not assets.warnings


def test_a_key_that_only_a_variant_uses_is_not_idle():
    base = "command: a\ntarget: none\nblackboard: {x: 1}\n---\ncommand: b\nextends: a\n"
    assert problems(base + "run: {wait: =x}") == []
    assert problems(base) == [(3, "the blackboard key 'x' is never used")]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("unit: a\nextends: a", 2, "cycle of 'extends': a -> a"),
        ("command: z\nextends: a\n---\ncommand: a\nextends: b\n---\ncommand: b\nextends: a", 5, "a -> b -> a"),
        ("command: work\ntarget: none\n---\ncommand: b\nextends: wrok\nrun: {wait: =x}", 5, "Did you mean 'work'?"),
        ("command: work\ntarget: none\n---\nunit: b\nextends: work", 5, "the name of a command"),
        ("unit: a\nextends: [b, c]", 2, "'extends' must be"),
        ("unit: a\nextends: ''", 2, "'extends'"),
    ],
)
def test_a_bad_base_is_one_located_error(text, line, words):
    [(found_line, message)] = problems(text)
    assert (found_line, words in message) == (line, True), message


@pytest.mark.parametrize(
    "base",
    [
        "command: a\ntarget: none\nscore: 1 +",
        "command: a\ntarget: none\nscor: 1",
        "command: a\ntarget: none\nrun: Missing",
        "command: a\ntarget: none\nscore: shared.nothing",
        "command: a\ntarget: none\nrun: {selector: [Succeed, Fail]}",
        "command: a",
        "unit: a\nintents: {Go: nothing}",
        "unit: a\ntags: oops",
        "unit: a\ncommands: []\nintents: {Go: go}\n---\ncommand: go\ntarget: none",
    ],
)
def test_a_problem_in_a_base_is_reported_once(base):
    kind = base.partition(":")[0]
    assert len(problems(base)) == 1
    assert problems(f"{base}\n---\n{kind}: c\nextends: b\n---\n{kind}: b\nextends: a") == problems(base)


def test_a_python_command_is_no_base(registry):
    registry.command(type("Dig", (treeai.Command,), {}), name="dig")
    assert problems("command: a\nextends: dig", registry) == [
        (2, "'dig' is written in Python, so only a subclass can extend it")
    ]


def test_a_chain_may_be_long_but_not_inherit_without_limit(monkeypatch):
    links = [f"unit: u{n}\nextends: u{n + 1}" for n in range(1500)]
    text = "\n---\n".join([*links, "unit: u1500\nproperties: {cost: 3}"])
    assert find(treeai.load_text({"a.yaml": text}), "unit", "u0").properties == {"cost": 3}
    monkeypatch.setattr(variants, "MOST_INHERITED", 100)
    assert [message for _, message in problems(text)] == [
        "the variants inherit too much: the limit is 100 values in all"
    ]


def test_variants_follow_a_reload_of_their_base_and_are_saved(assets, write, engine):
    world = treeai.World(assets, engine=engine)
    world.give_order(world.spawn("a", unit="chief"), "dawdle")
    world.tick(0.1)
    write(BASES.replace("cost: 3", "cost: 4"), "b.yaml")
    world.reload()
    assert world.spawn("b", unit="chief").cost == 4
    world.save("save.json")
    restored = treeai.World.restore("save.json", world.assets, engine=engine)
    for each in (world, restored):
        ticks = next(n for n in range(100) if each.tick(0.5) or each.actor("a").order is None)
        assert ticks == 13


@pytest.mark.parametrize(("own_run", "ticks"), [("", 8), ("\nrun: {wait: 9}", 12)])
def test_an_edit_of_a_bases_run_restarts_only_the_orders_that_inherit_it(load, write, engine, own_run, ticks):
    variant = "---\ncommand: dawdle\nextends: work" + own_run
    world = treeai.World(load(BASES + "commands: [work, dawdle]\n" + variant), engine=engine)
    actor = world.spawn("a", unit="peon")
    world.give_order(actor, "dawdle")
    for seconds in (0, 3):
        world.tick(seconds)
    write(BASES.replace("wait: 5", "wait: 3.5") + "commands: [work, dawdle]\n" + variant)
    world.reload()
    assert next(n for n in range(1, 100) if world.tick(0.5) or actor.order is None) == ticks


@pytest.mark.parametrize("order", [1, -1])
def test_settings_reach_bases_and_inherited_values(assets, order):
    settings = ["command.dawdle.run.sequence.1.wait=9", "command.work.run.sequence.0.wait=7"]
    settings += ["unit.foreman.properties.cost=8", "unit.peon.properties.armor.ranged=6"]
    changed, _ = with_overrides(assets, find(assets, "scenario", "shift"), settings[::order])
    runs = {name: find(changed, "command", name).written.plain()["run"]["sequence"] for name in ("work", "dawdle")}
    assert runs == {"work": [{"wait": 7}, {"wait": 5}], "dawdle": [{"wait": 7}, {"wait": 9}]}
    assert find(changed, "unit", "chief").properties == {"cost": 8, "armor": {"melee": 5, "ranged": 6}}
    assert find(changed, "unit", "peon").properties["cost"] == 3


def test_an_inherited_run_has_its_own_ids_and_is_covered_once(assets, treeai_cli):
    assert [find(assets, "command", name).run.id for name in ("work", "dawdle")] == [
        "command:work",
        "command:dawdle",
    ]
    result = treeai_cli("test", "shift", "--assets", ".", "--coverage", "--json")
    assert json.loads(result.stdout)["coverage"]["nodes"] == {"reached": 3, "total": 3}


def test_graphs_and_diffs_show_what_is_inherited(assets, write, treeai_cli):
    drawn = treeai_cli("graph", "chief", "--assets", ".").stdout
    assert "extends: foreman" in drawn
    assert "cost: 3" in drawn
    old = write(VARIANTS + "---" + BASES, "old/all.yaml")
    new = write(VARIANTS + "---" + BASES.replace("cost: 3", "cost: 4"), "new/all.yaml")
    assert "chief" in treeai_cli("diff", old, new).stdout


def test_the_index_has_inherited_text_once():
    texts = {"a.yaml": VARIANTS, "b.yaml": BASES}
    index = analyze(texts, treeai.Registry()).index
    spans = [reference.span for reference in index.references]
    assert len(spans) == len(set(spans))
    [pause] = [symbol for symbol in index.symbols if symbol.name == "pause" and not symbol.base]
    [peon] = [symbol for symbol in index.symbols if symbol.name == "peon"]
    assert [reference.span.file for reference in index.references if reference.symbol is pause] == list(texts)
    assert [reference.span.start for reference in index.references if reference.symbol is peon] == [
        VARIANTS.index("peon")
    ]


def test_the_schema_lets_only_a_variant_omit_its_target(registry):
    validator = jsonschema.Draft7Validator(schemas(catalog_of(registry))["asset.schema.json"])
    assert validator.is_valid({"command": "a", "extends": "b"})
    assert not validator.is_valid({"command": "a"})


def brain_sets(load, expression):
    tree = f'---\nbehavior_tree: t\nblackboard: {{x: 0}}\nroot: {{set: {{x: "={expression}"}}}}'
    world = treeai.World(load(BASES + tree))
    actor = world.spawn("a", brain="t")
    world.tick(0.1)
    return actor.brain.blackboard["x"]


def test_unit_type_reads_properties(load):
    assert brain_sets(load, "unit_type('peon').armor.ranged + ('cost' in unit_type('peon'))") == 3
    with pytest.raises(treeai.RunError, match=r"unknown unit 'peno'\. Did you mean 'peon'\?"):
        brain_sets(load, "unit_type('peno').cost")
    with pytest.raises(treeai.RunError, match=r"Did you mean 'cost'\?"):
        brain_sets(load, "unit_type('peon').cots")


def test_a_games_own_unit_type_wins(load, registry):
    registry.function(lambda: "mine", name="unit_type")
    assert brain_sets(load, "unit_type()") == "mine"
