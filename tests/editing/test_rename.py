"""Renames in small projects. `«name»` marks each place that must change, and nothing else may."""

import re
import textwrap

import pytest

import treeai
from treeai._assets.loading.analysis import Analyzer, analyze
from treeai._core.diagnostics import normal
from treeai._editing.addresses import names_at, symbol_at
from treeai._editing.rename import rename
from treeai._language.yaml.edits.splices import Refused

MARKED = re.compile("«(.*?)»")

KEY = """
    behavior_tree: guard
    blackboard: {«sight»: 5, seen: [], sighted: 0}   # sight
    root:
      while: «sight» > 0 and self.sight != 'sight'
      sequence:
        - set: {«sight»: "=«sight» + sighted"}
        - subtree: {tree: look, with: {sight: =«sight»}}
        - subtree: {tree: look, link: {sight: «sight»}}
        - Measure: {into: «sight»}
        - for_each: {in: =seen, as: sight, do: {log: =sight}}
        - log: =[sight for sight in [«sight»] if sight] + [«sight» for other in seen]
        - set: {«sight».seen: true}
        - condition: >
            1 <
            «sight»
    ---
    behavior_tree: look
    blackboard: {sight: 1}
    root: {log: =sight}
    ---
    behavior_tree: caller
    blackboard: {own: 1}
    root: {sequence: [subtree: {tree: guard, with: {«sight»: 2}}, subtree: {tree: guard, link: {«sight»: own}}]}
    ---
    task: Measure
    parameters: {into: output}
    ---
    scenario: s
    duration: 1
    actors: [{id: a, brain: guard, blackboard: {«sight»: 3}, properties: {sight: 1}}, {id: b, brain: look}]
    timeline:
      - {at: 0, actor: a, set: {«sight»: 4}}
      - {at: 0, actor: b, set: {sight: 4}}
      - {at: 0, spawn: {id: c, brain: guard, blackboard: {«sight»: 3}}}
    expect: [{at: 0, actor: c, that: «sight» > 0}]
"""
STATE = """
    state_tree: guard
    states:
      - name: «Combat»
        transitions: [{event: calm, to: next}]
        states: [{name: Attack, tasks: [subtree: arms]}]
      - name: Idle
        transitions: [{event: a, to: «Combat»}, {event: b, to: «Combat»/Attack}, {event: c, to: "/«Combat» / Attack"}]
    ---
    behavior_tree: arms
    root: {condition: "in_state('«Combat»/Attack') or in_state('Idle' if time else \\"«Combat»\\") or 'Combat'"}
    ---
    behavior_tree: top
    root: {subtree: guard}
    ---
    state_tree: other
    states: [{name: Combat, if: in_state('Combat')}]
    ---
    scenario: s
    duration: 1
    actors: [{id: a, brain: top}, {id: b, brain: other}]
    expect:
      - {at: 0, actor: a, state: «Combat»/Attack, that: in_state('«Combat»')}
      - {at: 0, actor: b, state: Combat}
"""
TACTICS = """
    command: hold
    target: none
    blackboard: {pause: 1}
    can_obey: unit.order == null or unit.order.command.name in ['hold', 'rest']
    run: {wait: =pause}
    ---
    {command: rest, extends: hold, blackboard: {pause: 2}}
    ---
    {command: nap, extends: rest, run: {log: =pause}}
    ---
    {unit: ogre, properties: {cost: 1}, commands: [hold], intents: {Stay: hold, Wait: [{command: hold}]}}
    ---
    {unit: chief, extends: ogre}
    ---
    plan: stay
    batches: [{intent: Stay, assignee_filters: [where: "'ogre' == unit.unit and unit_type('ogre').cost < shared.gold"]}]
    ---
    behavior_tree: boss
    shared: {gold: 2}
    root:
      sequence:
        - GiveOrder: {command: "='hold' if shared.gold else 'rest'"}
        - set: {shared.gold: 1}
        - RunTacticalAssignmentPlan: {plan: stay, assignee_sources: [Context]}
    ---
    capacity_policy: few
    ---
    scenario: s
    duration: 1
    policy: few
    shared: {gold: 3}
    actors: [{id: a, unit: ogre, brain: boss}]
    timeline: [{at: 0, actor: a, order: {command: hold}}]
    expect: [{at: 0, orders: {a: [hold]}}]
    metrics: {rich: shared.gold}
"""
TASK = """
    behavior_tree: t
    root: {sequence: [«Go», «Go»: {}, log: Go]}
    ---
    task: «Go»
    ---
    scenario: s
    duration: 1
    mocks: {«Go»: success}
    actors: [{id: a, brain: t}]
    expect: [{at: 0, calls: [tick «Go»]}]
"""
ALIASED = """
    behavior_tree: a
    blackboard: {«hp»: 1}
    root: {sequence: [&hurt {condition: «hp» < 1}, *hurt, {<<: *hurt, name: again}]}
    ---
    {behavior_tree: b, blackboard: {«hp»: 1}, root: {log: =«hp»}}
    ---
    {behavior_tree: c, blackboard: {hp: 1}, root: {log: =hp}}
    ---
    scenario: s
    duration: 1
    actors: [{id: x, brain: a, blackboard: &start {«hp»: 2}}, {id: y, brain: b, blackboard: *start}]
"""
COMPUTED = """
    {behavior_tree: a, blackboard: {«hp»: 1}, root: {log: =«hp»}}
    ---
    {behavior_tree: b, blackboard: {«hp»: 1}, root: {log: =«hp»}}
    ---
    {behavior_tree: top, blackboard: {which: a}, root: {subtree: {tree: =which, with: {«hp»: 2}}}}
"""
PRESETS = """
    state_tree: guard
    blackboard: {sight: 1}
    shared: {alarm: 0}
    states: [{name: Idle, if: sight > 0, tasks: [subtree: {tree: look, with: {far: 1}}]}]
    ---
    {behavior_tree: look, blackboard: {far: 1}, root: {log: =far}}
    ---
    scenario: s
    duration: 1
    actors: [{id: a, brain: guard}, {id: b}]
    metrics: {seen: {actor: a, value: sight}}
    presets:
      one: {sight: 2, far: 2, alarm: 1, b.brain: look}
      two: {a.sight: 2, shared.alarm: 1, state_tree.guard.states.Idle.if: sight > shared.alarm}
      three: {a.blackboard.sight: 2, state_tree.guard.states.Idle.tasks.0.subtree.with.far: 3, a.brain: guard}
      four: {state_tree.guard.blackboard.sight: 2, state_tree.guard.states.0.tasks.0.subtree.tree: look}
"""
IDS = """
    unit: «imp»
    ---
    {behavior_tree: t, root: {CancelOrder: {unit: «imp»_3}}}
    ---
    scenario: s
    duration: 1
    actors: [{id: imp_1, squad: imp_2}]
    timeline: [{at: 0, actor: «imp»_2, remove: true}, {at: 0, actor: imp_1, remove: true}]
    expect: [{at: 0, that: "actor('«imp»_2').id != '«imp»_3'", orders: {«imp»_2: null}}]
"""
ACTOR = """
    {command: hit, target: actor, valid_target: "target.id != '«bob»'"}
    ---
    {behavior_tree: t, blackboard: {foe: bob}, root: {send: {event: Hi, to: «bob»}, if: "actor('«bob»') != foe"}}
    ---
    scenario: s
    duration: 1
    actors: [{id: «bob», brain: t, team: bob}, {id: al}]
    timeline:
      - {at: 0, actor: al, order: {command: hit, target: «bob»}}
      - {at: 0, actor: «bob», remove: true}
      - {at: 1, spawn: {id: «bob»}}
    expect: [{at: 0, orders: {al: [hit, «bob»], «bob»: null}}]
    metrics: {foe: {actor: «bob», value: foe}}
    presets: {one: {«bob».foe: 1, actors.«bob».team: red, timeline.0.actor: «bob»}}
    ---
    {scenario: also, duration: 1, actors: [{id: «bob», brain: t}, {id: al}], expect: [{at: 0, actor: al, that: true}]}
"""
PLANS = """
    {plan: p, blackboard: {«most»: 1}, batches: [{intent: A, if: «most» > 0, max_assignments: =«most»}]}
    ---
    behavior_tree: t
    blackboard: {most: 2, which: p}
    root:
      sequence:
        - RunTacticalAssignmentPlan: {plan: p, with: {«most»: =most}, assignee_sources: [Context]}
        - RunTacticalAssignmentPlan: {plan: =which, with: {«most»: 1}, assignee_sources: [Context]}
        - RunTacticalAssignmentPlan:
            inline_plan: {blackboard: {own: 1}, batches: [{intent: A, if: own < most}]}
            with: {own: 2}
            assignee_sources: [Context]
"""


def marking(word, text=TACTICS):
    return re.sub(rf"\b{word}\b", f"«{word}»", text)


def renamed(marked, address, name, registry=None):
    text = MARKED.sub(r"\1", textwrap.dedent(marked))
    registry = registry or treeai.Registry()
    plain = analyze({"a.yaml": text}, registry)
    quick = Analyzer(registry).analyze({"a.yaml": text})  # as the command line does it
    quick = quick.about({*names_at(address), normal(name)})
    assert outcome(quick, address, name) == outcome(plain, address, name)
    return rename(plain, symbol_at(plain.index, address), name)


def outcome(analysis, address, name):
    try:
        result = rename(analysis, symbol_at(analysis.index, address), name)
    except Refused as refusal:
        return str(refusal)
    return result.replacements, result.notices


def test_a_rename_reads_only_the_changed_files_and_leaves_its_analysis_as_it_was():
    texts = {
        "a.yaml": "{behavior_tree: guard, root: {subtree: look}}",
        "b.yaml": "{behavior_tree: look, blackboard: {far: 1}, root: {condition: far}}",
    }
    analysis = Analyzer(treeai.Registry()).analyze(texts)
    guard, look = (analysis.linker.shared["tree", name] for name in ("guard", "look"))
    changed = rename(analysis, symbol_at(analysis.index, "key:look.far"), "near").texts
    assert guard.root.callee is look
    with analysis.trying(changed) as trial:
        assert trial.linker.shared["tree", "guard"] is guard
        assert guard.root.callee is not look


@pytest.mark.parametrize(
    ("marked", "address"),
    [
        (KEY, "key:guard.sight#1"),
        (marking("look", MARKED.sub(r"\1", KEY)), "tree:look"),
        (STATE, "state:guard/Combat"),
        (marking("Attack", MARKED.sub(r"\1", STATE)), "state:guard/Attack"),
        (marking("hold"), "command:hold"),
        (marking("ogre"), "unit:ogre"),
        (marking("stay"), "plan:stay"),
        (marking("few"), "capacity_policy:few"),
        (marking("gold"), "shared:gold"),
        (marking("gold"), "key:shared.gold"),
        (marking("pause"), "key:hold.pause"),
        (TASK, "task:Go"),
        (IDS, "unit:imp"),
        (IDS.replace("unit: «imp»\n", "{behavior_tree: «imp», root: Fail}\n"), "tree:imp"),
        (ACTOR, "actor:s/bob"),
        (MARKED.sub(r"\1", ACTOR).replace(" al", " «al»", 2).replace("{al:", "{«al»:"), "actor:s/al"),
        (PLANS, "key:p.most"),
        (marking("own", MARKED.sub(r"\1", PLANS)), "key:t.own"),
        (marking("sight", PRESETS), "key:guard.sight"),
        (marking("far", PRESETS), "key:look.far"),
        (marking("alarm", PRESETS), "shared:alarm"),
        (marking("guard", PRESETS), "tree:guard"),
        (marking("look", PRESETS), "tree:look"),
        (marking("Idle", PRESETS), "state:guard/Idle"),
        (ALIASED, "key:a.hp"),
        (COMPUTED, "key:a.hp"),
    ],
    ids=lambda given: given if "\n" not in given else "",
)
def test_every_use_is_renamed_and_nothing_else(marked, address):
    assert renamed(marked, address, "Né").texts == {"a.yaml": MARKED.sub("Né", textwrap.dedent(marked))}


@pytest.mark.parametrize(
    "name", ["yes", "null", "1.0", "a: b", "a, b", "it's", 'a"b', "a\\b", "*a", "a #b", "- a", "🙂"]
)
def test_a_name_gets_the_quotes_that_it_needs(name):
    text = """
        behavior_tree: &own old
        root: Succeed
        ---
        behavior_tree: top
        root:
          sequence:
            - {subtree: old}
            - subtree: 'old'
            - subtree: "\\x6fld"
            - subtree: >-
                old
    """
    assets = treeai.load_text(renamed(text, "tree:old", name).texts)
    assert assets.names("behavior_tree") == [name, "top"]


def test_a_name_in_an_expression_may_need_quotes_around_the_whole():
    text = "state_tree: t\nstates:\n  - name: A\n    if: not in_state('A')  # why\n"
    expected = "state_tree: t\nstates:\n  - name: 'a: b'\n    if: \"not in_state('a: b')\"  # why\n"
    assert renamed(text, "state:t/A", "a: b").texts == {"a.yaml": expected}


LOOP = "{behavior_tree: t, blackboard: {a: 1}, root: {for_each: {in: [1], do: {log: =a}}}}"
TWINS = "{state_tree: t, states: [{name: A, states: [name: X]}, {name: B, states: [name: Y]}], transitions: [to: X]}"


@pytest.mark.parametrize(
    ("text", "address", "name", "reason"),
    [
        (KEY, "key:guard.sight#1", "seen", "taken by the key 'guard.seen', at a.yaml:3"),
        (KEY, "key:guard.sight", "x", "Write 'key:guard.sight#1' or 'key:guard.sight#2'"),
        (KEY, "tree:guard", "look", "taken by the tree 'look'"),
        (KEY, "tree:gaurd", "x", "Did you mean 'guard'"),
        (KEY, "guard", "x", "has no kind"),
        (KEY, "actor:a", "b", "taken by the actor 's/b'"),
        (ACTOR, "actor:al", "x", "Write 'actor:s/al' or 'actor:also/al'"),
        (KEY, "tree:guard", "", "not a valid name"),
        (KEY, "tree:guard", "a\nb", "not a valid name"),
        (KEY, "key:guard.seen", "self", "reserved"),
        (KEY, "key:guard.seen", "a b", "cannot be a key"),
        (KEY, "task:Measure", "Succeed", "taken by a registered node"),
        (KEY, "task:sequence", "x", "has its name from Python code"),
        (STATE, "state:guard/Idle", "Combat", "taken by the state 'guard/Combat'"),
        (STATE, "state:guard/Idle", "a/b", "cannot contain '/'"),
        (STATE, "state:guard/Idle", "next", "reserved"),
        (TWINS, "state:t/Y", "X", "ambiguous"),
        (TWINS, "state:t/B", "X", "would change what is meant"),
        (PRESETS, "key:guard.sight", "seed", "would change what is meant"),
        (LOOP, "key:t.a", "item", "would change what is meant near a.yaml:1"),
        (LOOP.replace("=a", "=b"), "key:t.a", "x", "an error can hide a use"),
        (ALIASED.replace("blackboard: *start", "properties: *start"), "key:a.hp", "x", "an alias repeats"),
        ("{behavior_tree: &n t, root: {log: *n}}", "tree:t", "x", "an alias repeats"),
    ],
    ids=lambda given: given if len(given) < 30 else "",
)
def test_a_refusal_gives_its_reason(text, address, name, reason):
    with pytest.raises(Refused, match=re.escape(reason)):
        renamed(text, address, name)


def test_what_is_renamed_with_it_is_told():
    assert renamed(ALIASED, "key:a.hp", "x").notices == [
        "the key 'b.hp' is renamed too, since one piece of text names both"
    ]


def test_a_computed_name_is_told_with_the_texts_that_it_may_come_from():
    computed, text = renamed(COMPUTED, "tree:a", "x").notices
    assert "a tree's name is worked out at a.yaml:6" in computed
    assert text.startswith("a.yaml:6: this 'a' is left as it is")


def test_a_text_that_may_be_an_actors_id_is_told():
    assert (
        "a.yaml:4: this 'bob' is left as it is, since it may be plain text"
        in renamed(ACTOR, "actor:s/bob", "x").notices
    )


@pytest.mark.parametrize(("id", "is_told"), [("bob", True), ("al", False)])
def test_a_new_id_that_trees_will_not_find_in_a_save_is_told(id, is_told):
    assert any("in a save" in notice for notice in renamed(ACTOR, f"actor:s/{id}", "x").notices) == is_told


def test_python_that_has_the_name_is_told(registry):
    @registry.task
    def peek(ctx, key: str):
        return ctx.blackboard["ammo"] > ctx.blackboard[key]

    text = "{behavior_tree: t, blackboard: {ammo: 1}, root: {Peek: {key: ammo}}}"
    parameter, code = renamed(text, "key:t.ammo", "x", registry).notices
    assert "this 'ammo' is left as it is" in parameter
    assert "test_rename.py" in code
    assert "the Python code of 'Peek' has the text 'ammo'" in code
