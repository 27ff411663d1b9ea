"""Trees that extend others: merging, diagnostics, names and graphs."""

import pytest

import treeai
from treeai._assets.loading.analysis import Analyzer, analyze
from treeai._editing.addresses import symbol_at
from treeai._editing.completion import Completer
from treeai._editing.rename import rename
from treeai._editing.rename_record import recorded
from treeai._language.yaml.edits.splices import Refused

BASE = """\
state_tree: monster
blackboard: {rage: 1, gear: {axe: 1}}
shared: {alarm: false}
states:
  - {name: Calm, transitions: [{event: Hit, to: Combat}]}
  - name: Combat
    if: not shared.alarm
    transitions: [{event: Lost, to: Calm}]
    states:
      - name: Strike
        tasks: [{for_each: {in: [=gear], as: tool, do: {wait: =rage + len(tool)}}}]
        transitions: [{after: 9, to: Rest}]
      - {name: Rest, tasks: [{wait: 1}]}
"""
TROLL = """\
state_tree: troll
extends: monster
blackboard: {gear: {club: 1}}
states:
  - name: Combat
    states:
      - {name: Roar, tasks: [{wait: =rage}], transitions: [{after: 1, to: Calm}]}
      - {name: Rest, transitions: [{outcome: any, to: Roar}]}
"""
KING = "{state_tree: king, extends: troll, blackboard: {rage: 3}}\n"
FILES = {"base.yaml": BASE, "troll.yaml": TROLL, "king.yaml": KING}


def analysis(**changed):
    return analyze(FILES | {f"{name}.yaml": text for name, text in changed.items()}, treeai.Registry())


def problems(**changed):
    return [f"{one.location.file}:{one.location.line}: {one.message}" for one in analysis(**changed).diagnostics]


def test_states_merge_by_name_and_keys_replace(engine):
    assets = treeai.load_text(FILES)
    assert not assets.warnings
    world = treeai.World(assets, engine=engine)
    king, monster = world.spawn(brain="king"), world.spawn(brain="monster")
    assert (king.brain.blackboard, monster.brain.blackboard["gear"]) == ({"rage": 3, "gear": {"club": 1}}, {"axe": 1})
    world.tick(1)
    world.send(king, "Hit")
    paths = [world.tick(1) or king.brain.state for _ in range(2)]
    assert paths == ["Combat/Strike", "Combat/Strike"]
    chart = analysis().linker.shared["tree", "king"].chart
    assert list(chart.by_path) == ["", "Calm", "Combat", "Combat/Strike", "Combat/Rest", "Combat/Roar"]
    assert [len(getattr(chart.by_path["Combat/Rest"], key)) for key in ("tasks", "transitions")] == [1, 1]


def test_a_behavior_tree_keeps_or_replaces_its_root(load, engine):
    assets = load("""
        {behavior_tree: base, blackboard: {n: 1, out: 0}, root: {if: n > 0, set: {out: =n}}}
        ---
        {behavior_tree: tuned, extends: base, blackboard: {n: -2}}
        ---
        {behavior_tree: other, extends: tuned, root: {set: {out: =n * 10}}}
        """)
    world = treeai.World(assets, engine=engine)
    actors = [world.spawn(brain=name) for name in ("base", "tuned", "other")]
    world.tick(1)
    assert [actor.brain.blackboard["out"] for actor in actors] == [1, 0, -20]


def test_a_mistake_is_reported_once_where_it_was_written():
    [in_base] = problems(base=BASE.replace("wait: 1", "wait: soon"))
    [in_variant] = problems(troll=TROLL.replace("to: Roar", "to: Raor"))
    assert in_base.startswith("base.yaml:13: 'wait'")
    assert in_variant.startswith("troll.yaml:8: unknown state 'Raor'")


def test_a_mistake_that_only_a_variant_has_names_that():
    [problem] = problems(troll=TROLL + "  - {name: Calm, states: [{name: Rest}]}\n")
    assert problem.startswith("base.yaml:12: in the variant 'troll' (troll.yaml:2")
    assert "'Rest' is ambiguous" in problem


@pytest.mark.parametrize(
    ("king", "message"),
    [
        ("{behavior_tree: king, extends: troll}", "a behavior tree cannot extend the state tree 'troll'"),
        ("{state_tree: king, extends: trol}", "Did you mean 'troll'"),
        ("{state_tree: king, extends: king}", "these state trees form a cycle"),
        ("{state_tree: king, extends: troll, states: [{name: Calm}, {name: Calm}]}", "duplicate state 'Calm'"),
        ("{state_tree: king, extends: troll, states: [Calm]}", "a state is a mapping"),
    ],
)
def test_a_variant_that_cannot_be_merged(king, message):
    [problem] = problems(king=king)
    assert problem.startswith("king.yaml:1")
    assert message in problem


def test_a_variant_may_leave_a_state_out_and_be_the_only_user_of_a_key():
    base = BASE.replace("rage: 1,", "rage: 1, spare: 0,").replace("alarm: false", "alarm: false, night: false")
    calm = "{name: Calm, transitions: [], tasks: [{wait: =spare + shared.night}]}"
    assert problems(base=base, king=f"{{state_tree: king, extends: troll, states: [{calm}]}}") == []


def test_a_scenario_mocks_only_what_its_variant_runs(write, treeai_cli):
    write("""
        {state_tree: monster, states: [{name: Fight, tasks: [Claw], states: [{name: Idle, tasks: [Growl]}]}]}
        ---
        {state_tree: troll, extends: monster, states: [{name: Fight, tasks: [Smash]}]}
        ---
        {scenario: a, duration: 0, mocks: {Claw: running, Growl: running}, actors: [{id: a, brain: monster}]}
        ---
        scenario: b
        duration: 0
        mocks: {Smash: running, Growl: running}
        actors: [{id: b, brain: troll}]
        expect: [{at: 0, calls: [enter Smash, tick Smash, enter Growl, tick Growl]}]
        """)
    assert treeai_cli("test", "assets.yaml").output == "pass  b\n1 passed, 0 failed\n"


def test_an_editors_analysis_follows_the_base():
    analyzer = Analyzer(treeai.Registry())
    assert not analyzer.analyze(FILES).diagnostics
    [error] = analyzer.analyze(FILES | {"base.yaml": BASE.replace("Calm", "Idle")}).diagnostics
    assert error.location[:2] == ("troll.yaml", 7)
    assert not analyzer.analyze(FILES).diagnostics


@pytest.mark.parametrize(
    "address",
    [
        *("state:monster/Combat", "state:troll/Combat", "state:king/Calm", "state:troll/Combat/Roar"),
        *("key:monster.rage", "key:troll.gear", "key:troll.tool", "shared:alarm", "tree:monster"),
    ],
)
def test_a_rename_reaches_the_base_and_all_its_variants(address):
    scenario = """
        {scenario: s, duration: 1, actors: [{id: k, brain: king, blackboard: {gear: []}}],
         expect: [{at: 0, actor: k, state: Calm, that: "rage and not in_state('Combat/Roar')"}]}"""
    found = analysis(scenario=scenario)
    symbol = symbol_at(found.index, address)
    result = rename(found, symbol, "Other")
    texts = {name: file.text for name, file in found.files.items()}
    assert texts | result.texts == {name: text.replace(symbol.name, "Other") for name, text in texts.items()}
    assert result.notices == []
    assert not analyze(texts | result.texts | recorded(found, result, "Other", "r.yaml"), treeai.Registry()).diagnostics


def test_a_rename_cannot_make_a_variants_own_state_replace_the_bases():
    found = analysis()
    for address, name in (("state:monster/Strike", "Roar"), ("state:troll/Roar", "Strike")):
        with pytest.raises(Refused, match="is taken"):
            rename(found, symbol_at(found.index, address), name)


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("states:\n  - name: Combat\n    states:\n      - name: Rest\n      - name: ‸", {"Strike", "Roar"}),
        ("states:\n  - name: ‸", {"Calm", "Combat"}),
        ("blackboard:\n  ‸", {"rage", "gear"}),
        ("transitions: [{event: A, to: R‸}]", {"Rest", "Roar"}),
    ],
)
def test_completion_offers_what_is_inherited(rest, expected):
    text = f"state_tree: king\nextends: troll\n{rest}"
    names = {one.name for one in Completer(analysis()).at("king.yaml", text.replace("‸", ""), text.index("‸")).options}
    assert names >= expected if "to:" in rest else names == expected


def test_a_graph_marks_what_the_variant_has_changed():
    graph = treeai.graph(treeai.load_text(FILES), "troll")
    marks = {data["label"]: data["mark"] for data in graph.nodes.values() if data["kind"].startswith("state")}
    assert marks == {"troll": "changed", "Calm": "", "Combat": "", "Strike": "", "Rest": "changed", "Roar": "added"}
    assert {"  gear: {axe: 1} → {club: 1}", "  rage: 1"} < set(graph.nodes["n0"]["parameters"])
    assert sorted(data["mark"] for data in graph.edges.values() if data["mark"]) == ["added", "changed"]
    assert [data["mark"] for data in graph.nodes.values() if data["type"] == "wait"] == ["", "", "added"]
