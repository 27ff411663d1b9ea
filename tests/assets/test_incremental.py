"""An analyzer that keeps what it can gives what a fresh analysis gives."""

import random
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from tests.assets.mutants import mutated
from treeai._assets.loading.analysis import Analyzer, analyze
from treeai._core.diagnostics.errors import Location
from treeai._language.yaml.items import Item

ROOT = Path(__file__).parents[2]
SHIPPED = sorted(file for folder in ("trees", "plans", "scenarios") for file in (ROOT / folder).glob("*.yaml"))
# Each file rests on another: by a declared task, a mock, a subtree's keys, a brain's keys, a unit or a base.
TANGLED = {
    "tasks": "task: Dig\nparameters: {depth: number}\ninstant: true\n---\nunit: miner\nproperties: {power: 1}\n",
    "caller": """\
behavior_tree: caller
blackboard: {ore: 0}
root:
  services: [{subtree: digger}]
  sequence:
    - subtree: {tree: digger, link: {load: ore}}
    - Shout
""",
    "base": "command: swing\ntarget: none\nblackboard: {force: 1}\nrun: {wait: 1}\n",
    "variant": "command: smash\nextends: swing\nrun: {wait: =force}\n",
    "digger": "behavior_tree: digger\nblackboard: {load: 0}\nroot:\n  Dig: {depth: =load}\n",
    "test": """\
scenario: digs
duration: 1
mocks: {Shout: success}
actors: [{id: a, brain: caller, unit: miner, side: left, blackboard: {ore: 2}}]
expect: [{at: 0, actor: a, that: ore > 1}]
""",
}


def findings(analysis, with_index=True):
    problems = [(str(diagnostic), span) for diagnostic, span in analysis.problems]
    references = analysis.index.references if with_index else []
    return problems, [(use.span, use.symbol.kind, use.symbol.name, use.symbol.name_span) for use in references]


def check_edits(original, registry, rng, steps, with_index, **options):
    analyzer = Analyzer(registry, **options)
    texts = dict(original)
    for _ in range(steps):
        expected = findings(analyze(texts, registry, **options), with_index)
        assert findings(analyzer.analyze(texts), with_index) == expected
        name = rng.choice(sorted(original))
        match rng.randrange(6):
            case 0:
                texts.pop(name, None)
            case 1:
                texts[name] = original[name]
            case 2:
                texts = dict(original)
            case _:
                texts[name] = mutated(original[name], rng)


@given(st.integers(), st.sampled_from([None, "digger", "tasks"]))
@settings(max_examples=settings.default.max_examples // 4)
def test_random_edits_of_files_that_rest_on_each_other(seed, local):
    check_edits(TANGLED, treeai.Registry(), random.Random(seed), 12, True, local=local)


@given(st.integers())
@settings(max_examples=settings.default.max_examples // 8)
def test_random_edits_of_the_shipped_assets(seed):
    registry = treeai.Registry()
    registry.add_plugin("treeai.sandbox")
    runpy.run_path(str(ROOT / "my_game.py"))["register"](registry)
    texts = {file.name + file.parent.name: file.read_text(encoding="utf-8") for file in SHIPPED}
    policy = Item("default", Location("treeai.yaml", 1, 1), "default")
    check_edits(texts, registry, random.Random(seed), 8, False, policy=policy)


@pytest.mark.parametrize(
    ("name", "old", "new", "read_again"),
    [
        ("digger", "load: 0", "load: 1", {"digger"}),
        ("base", "force: 1", "force: 2", {"swing", "smash"}),
        ("variant", "=force", "2", {"smash"}),
        ("caller", "ore: 0", "ore: 1", {"caller", "digs"}),
        ("tasks", "power: 1", "power: -1", {"Dig", "miner", "digs"}),
        ("tasks", "depth: number", "width: number", {"Dig", "miner", "digger", "digs"}),
        ("test", "Shout: success", "Shoot: success", {"caller", "digs"}),
    ],
)
def test_only_what_an_edit_can_affect_is_read_again(registry, name, old, new, read_again):
    analyzer = Analyzer(registry)
    before = set(analyzer.analyze(TANGLED).linker.entries)
    texts = {**TANGLED, name: TANGLED[name].replace(old, new)}
    after = analyzer.analyze(texts)
    assert {entry.reader.asset for entry in after.linker.entries if entry not in before} == read_again
    assert findings(after) == findings(analyze(texts, registry))


def test_suggestions_come_back_when_the_budget_for_them_does(registry):
    keys = ", ".join(f"k{n}: 0" for n in range(400))
    spender = f"behavior_tree: a\nblackboard: {{{keys}}}\nroot: {{log: '=[{', '.join(['z'] * 260)}]'}}\n"
    typo = "behavior_tree: b\nblackboard: {health: 1}\nroot: {condition: helth}\n"
    analyzer = Analyzer(registry)
    for first, is_suggested in (("", True), (spender, False), ("", True)):
        last = analyzer.analyze({"a": first, "b": typo}).diagnostics[-1]
        assert ("Did you mean 'health'?" in last.message) == is_suggested
