"""What is offered at a cursor, which ‸ marks, and what a word there is said to mean."""

import unicodedata

import pytest

import treeai
from treeai._assets.loading.analysis import analyze
from treeai._editing.completion import Completer

OTHERS = """\
behavior_tree: flee
description: Runs away.
blackboard: {speed: 2, foes: []}
shared: {alarm: false}
root: {send: Noise.Loud}
---
unit: soldier
tags: [Unit.Soldier]
properties: {health: 100}
intents: {Attack: [{command: strike, source_tag: Near}]}
---
command: strike
target: actor
blackboard: {force: 1}
run: {wait: 1}
---
task: Dig
description: Makes a hole.
parameters: {depth: {type: number, description: In metres.}, found: output}
---
state_tree: watch
states: [{name: Calm, states: [{name: Sit}]}]
---
scenario: earlier
duration: 1
mocks: {Shout: success}
actors: [{id: bob, team: red}]
---
behavior_tree: unreadable
root: {{{
"""
TREE = "behavior_tree: guard\nblackboard: {ammo: 3, santé: 1}\nshared: {alarm: false}\nroot:\n"
STATES = "state_tree: s\nstates:\n  - name: Idle\n  - name: Fight\n    states: [{name: Hit}]\n    transitions:\n"
SCENARIO = "scenario: t\nmocks: {Dig: success}\nactors: [{id: ann, brain: flee}, {id: cy, brain: watch}]\n"
PLAN = "plan: p\nbatches:\n  - intent: Attack\n"
BROKEN = "  sequence:\n    - wait: [1,\n    - 'open\n"


@pytest.fixture(scope="module")
def completer():
    registry = treeai.Registry()
    registry.add_plugin("treeai.sandbox")
    return Completer(analyze({"others.yaml": OTHERS}, registry))


def offered(completer, marked, file="own.yaml"):
    found = completer.at(file, marked.replace("‸", ""), marked.index("‸"))
    return {option.name: option for option in found.options}, marked[found.start : marked.index("‸")]


@pytest.mark.parametrize(
    ("marked", "present", "absent"),
    [
        ("‸", "behavior_tree scenario", "root"),
        ("beh‸", "behavior_tree", "root"),
        ("task: A\n---\nsta‸", "state_tree", "parameters"),
        ("behavior_tree: t\n‸", "root blackboard", "behavior_tree states scenario"),
        (TREE + "  ‸", "sequence MoveTo Dig Shout timeout", "weight every root"),
        (TREE + "  seq‸:\n    - Succeed", "sequence selector", "ammo"),
        (TREE + "  sequence:\n    - ‸", "wait Succeed if", "weight"),
        (TREE + "  random_selector:\n    - wait: 1\n      ‸", "weight if", "score sequence wait"),
        (TREE + "  sequence: [Succeed, Fa‸]", "Fail", "ammo"),
        (TREE + "  Dig: {‸}", "depth found", "timeout"),
        (TREE + "  Dig: {depth: 1, ‸", "found", "depth"),
        (TREE + "  Dig:\n    depth: 1\n    f‸", "found", "depth"),
        (TREE + "  Dig: {found: ‸}", "ammo shared.alarm self.health self.position", "time abs"),
        (TREE + "  set: {‸}", "ammo self.health", "abs"),
        (TREE + "  wait: 1\n  result: ‸", "success invert", "ammo"),
        (TREE + "  wait: 1\n  uninterruptible: ‸", "true false", "ammo"),
        (TREE + "  wait: 1\n  cooldown: {‸}", "time group", "ammo"),
        (TREE + "  subtree: ‸", "flee watch unreadable", "strike soldier"),
        (TREE + "  subtree: {tree: flee, with: {‸}}", "speed foes", "ammo"),
        (TREE + "  subtree:\n    tree: flee\n    link:\n      ‸", "speed foes", "ammo"),
        (TREE + "  subtree: {tree: flee, link: {foes: ‸}}", "ammo", "speed"),
        (TREE + "  send: ‸", "Noise.Loud", "Unit.Soldier"),
        (TREE + "  wait_for: {event: No‸}", "Noise.Loud", "Unit.Soldier"),
        (TREE + "  FindNearest: {tags: [‸]}", "Unit.Soldier", "Noise.Loud"),
        (TREE + "  FindNearest: {team: ‸}", "red", "Unit.Soldier"),
        (TREE + "  condition: ‸", "ammo santé self time shared distance not", "event unit speed sequence"),
        (TREE + "  condition: ammo > 1 and (max(‸", "ammo", "sequence"),
        (TREE + "  wait: =sum([‸ for shot in ammo])", "shot ammo", "sequence"),
        (TREE + "  wait: =sum([1 for shot in ‸])", "ammo", "shot"),
        (TREE + "  wait: =len([1 for c in contacts() if c.‸", "visible", "health"),
        (TREE + "  wait: =‸", "ammo random", "sequence"),
        (TREE + "  Unknown: {a: =‸}", "ammo", "sequence"),
        (TREE + "  condition: self.‸", "health position", "ammo brain"),
        (TREE + "  condition: self.hea‸ > 1", "health", "hea"),
        (TREE + "  condition: shared.‸", "alarm", "ammo"),
        (TREE + "  condition: >-\n    ammo and\n    ‸", "santé", "sequence"),
        (TREE + "  condition: ammo and\n    sa‸", "santé", "sequence"),
        (TREE + "  condition: has_tag(self, '‸')", "Unit.Soldier", "ammo Noise.Loud"),
        (TREE + "  condition: in_state('‸", "Sit Calm/Sit", "ammo"),
        (TREE + "  for_each: {in: [1], as: foe, do: {log: =‸}}", "foe ammo", "speed"),
        (TREE + BROKEN + "    - condition: am‸", "ammo", "sequence"),
        (TREE + "  sequence:\n    - Dig: {‸\n    - wait: [1,\n", "depth", "ammo"),
        (STATES + "      - ‸", "to event after", "name"),
        (STATES + "      - {to: ‸}", "Idle Hit Fight/Hit next", "Calm"),
        (STATES + "      - {event: ‸, to: Nowhere}", "Noise.Loud", "Idle"),
        (STATES + "      - if: event.‸", "tag payload", "health"),
        (STATES + "      - if: event.tag == '‸'", "Noise.Loud", "red"),
        ("state_tree: s\nstates:\n  - tasks:\n      - wait: 1\n        ‸", "background", "weight"),
        (SCENARIO + "expect: [{actor: ‸}]", "ann cy", "bob"),
        (SCENARIO + "expect: [{actor: ann, that: ‸}]", "speed self", "ammo"),
        (SCENARIO + "expect: [{actor: cy, state: ‸}]", "Calm/Sit", "Sit"),
        (SCENARIO + "expect: [{orders: {‸}}]", "ann", "bob"),
        (SCENARIO + "expect: [{orders: {ann: [‸]}}]", "strike", "flee"),
        (SCENARIO + "timeline: [{spawn: {brain: flee, blackboard: {‸}}}]", "speed", "ammo"),
        (SCENARIO + "timeline: [{spawn: {unit: ‸}}]", "soldier", "flee"),
        (SCENARIO + "timeline: [{spawn: {properties: {‸}}}]", "health", "position"),
        (SCENARIO + "shared:\n  ‸", "alarm", "speed"),
        ("scenario: t\nmocks: {‸}", "Dig MoveTo", "sequence"),
        (PLAN + "    target_filters:\n      - ‸", "Tags where", "MoveTo"),
        (PLAN + "    target_filters: [{where: ‸}]", "candidate context", "self"),
        (PLAN + "    target_filters: [{SourceTag: {allowed: [‸]}}]", "Near", "Unit.Soldier"),
        (PLAN + "  - intent: ‸", "Attack", "Near"),
        ("command: smash\nextends: strike\nrun: {wait: =‸}", "force target unit", "ammo"),
        ("command: c\nextends: ‸", "strike", "soldier"),
    ],
)
def test_what_is_offered(completer, marked, present, absent):
    names = offered(completer, marked)[0].keys()
    assert set(present.split()) <= names
    assert not set(absent.split()) & names


@pytest.mark.parametrize("marked", [TREE + "  wait: 1  # ‸", "behavior_tree: ‸", "task: A\ndescription: so ‸"])
def test_nothing_is_offered_in_free_text(completer, marked):
    assert offered(completer, marked)[0] == {}


def test_the_project_file_has_its_own_keys(completer):
    assert set(offered(completer, "assets: [.]\n‸", "game/treeai.yaml")[0]) == {"plugins", "policy", "game", "format"}


@pytest.mark.parametrize(
    ("marked", "replaced"),
    [
        (TREE + "  send: Noise.Lo‸", "Noise.Lo"),
        (TREE + "  condition: 1 + self.hea‸", "hea"),
        (TREE + "  condition: has_tag(self, 'Unit.‸')", "Unit."),
        (TREE + "  set: {shared.a‸: 1}", "shared.a"),
        (STATES + "      - to: Me\u0302le\u0301e/H‸", "Me\u0302le\u0301e/H"),
    ],
)
def test_an_option_takes_the_place_of_as_much_as_its_name_covers(completer, marked, replaced):
    assert offered(completer, marked)[1] == replaced


def test_a_node_is_a_key_only_if_it_needs_a_value(completer):
    options, _ = offered(completer, TREE + "  sequence:\n    - ‸")
    assert [options[name].is_key for name in ("Succeed", "Dig", "sequence")] == [False, True, True]


@pytest.mark.parametrize(
    ("marked", "word", "help"),
    [
        (TREE + "  D‸ig: {depth: 1}", "Dig", "Makes a hole.\n\ndepth: a number (required). In metres."),
        (TREE + "  Dig: {depth‸: 1}", "depth", "depth: a number (required)\nIn metres."),
        (TREE + "  wait: 1\n  ‸timeout: 2", "timeout", "Interrupts and fails"),
        (TREE + "  subtree: fl‸ee", "flee", "Runs away.\n\nKeys: speed = 2, foes = []"),
        (TREE + "  condition: 1 < am‸mo", "ammo", "Starts as 3."),
        (TREE + "  condition: cl‸amp(1, 2, 3)", "clamp", "clamp(number, low, high)"),
        (unicodedata.normalize("NFD", TREE + "  condition: sa‸nté"), "sante\u0301", "Starts as 1."),
        (TREE + "  send: No‸ise.Loud", "Noise.Loud", "event"),
    ],
)
def test_help_for_a_word(completer, marked, word, help):
    text = marked.replace("‸", "")
    start, end, option = completer.named_at("own.yaml", text, marked.index("‸"))
    assert text[start:end] == word
    assert help in f"{option.summary}\n{option.help}"


def test_a_form_asks_by_path_even_for_what_is_not_written_yet(completer):
    [document] = analyze({"own.yaml": TREE + "  sequence: [{subtree: {tree: flee}}]"}, treeai.Registry()).documents
    call = ("root", "sequence", 0, "subtree")

    def names(options):
        return {option.name for option in options}

    assert names(completer.for_key(document, call)) == {"with", "link"}
    assert names(completer.for_key(document, (*call, "with"))) == {"speed", "foes"}
    assert names(completer.for_value(document, (*call, "tree"))) == {"guard", "flee", "watch", "unreadable"}
    assert names(completer.for_value(document, ("root", "if"), before="not shared.")) == {"alarm"}
    assert "Dig" in names(completer.for_key(document, ("root", "sequence", 1)))
    assert document.value["root"].plain() == {"sequence": [{"subtree": {"tree": "flee"}}]}
