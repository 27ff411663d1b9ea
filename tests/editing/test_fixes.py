"""A quick fix makes the change that its diagnostic suggests."""

import random
import re
from pathlib import Path

import pytest

from treeai._assets.loading.analysis import analyze
from treeai._editing.fixes import fixes_for

HEAD = """\
state_tree: t
blackboard: {santé: 1, ammo: 2}
shared: {alarm: false}
evaluators: [{log: "=[santé, ammo, shared.alarm]"}]
transitions: [{event: Go, to: B}, {event: Stop, to: Rest}]
states:
  - {name: A, states: [{name: In}]}
  - {name: B, states: [{name: In}]}
  - name: Rest
    """
SHIPPED = sorted(file for name in ("trees", "plans") for file in (Path(__file__).parents[2] / name).glob("*.yaml"))


def fixed_texts(text, registry):
    analysis = analyze({"a": text}, registry)
    for diagnostic, span in analysis.problems:
        for fix in fixes_for(diagnostic, span, analysis.files["a"]):
            yield diagnostic, text[: fix.span.start] + fix.text + text[fix.span.end :]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("taks: []", ["tasks: []"]),
        ("tasks: [Suceed]", ["tasks: [Succeed]"]),
        ("select: randon", ["select: random"]),
        ("if: 1 < amo and ammo", ["if: 1 < ammo and ammo"]),
        ("if: \"'😀' and sante\u0301e\"", ["if: \"'😀' and santé\""]),
        ("if: shared.alrm", ["if: shared.alarm"]),
        ("if: alarm", ["if: shared.alarm"]),
        ("if: event.sender", ["if: event.payload.sender"]),
        ("if: ammo = 1", ["if: ammo == 1"]),
        ("if: ammo > 1,5", ["if: ammo > 1.5"]),
        ("if: ammo && ammo", ["if: ammo and ammo"]),
        ("tasks: [{wait:1}]", ["tasks: [{wait: 1}]"]),
        ("if: flor(ammo)", ["if: floor(ammo)"]),
        ("transitions: [{after: 1, to: 'Rset'}]", ["transitions: [{after: 1, to: 'Rest'}]"]),
        ("transitions: [{after: 1, to: In}]", [f"transitions: [{{after: 1, to: {to}/In}}]" for to in "AB"]),
        ("tasks: [{wait: ammo}]", ["tasks: [{wait: =ammo}]"]),
        ("tasks: [{wait: 2 sec}]", ["tasks: [{wait: 2s}]"]),
        ("tasks: [{wait: 1, chance: 50%}]", ["tasks: [{wait: 1, chance: 0.5}]"]),
        ("tasks: [{set: {amo: 1}}]", ["tasks: [{set: {ammo: 1}}]"]),
        ("tasks: [{log: ammo}]", ["tasks: [{log: =ammo}]", "tasks: [{log: ammo}]  # treeai: ignore[plain-text]"]),
        (
            "tasks: [{log: None}] # treeai: ignore[unused-key]",
            [
                "tasks: [{log: null}] # treeai: ignore[unused-key]",
                "tasks: [{log: None}] # treeai: ignore[unused-key, plain-text]",
            ],
        ),
    ],
)
def test_each_fix_leaves_a_clean_file(registry, wrong, right):
    texts = [text for _, text in fixed_texts(f"{HEAD}{wrong}\n", registry)]
    assert texts == [f"{HEAD}{line}\n" for line in right]
    assert [analyze({"a": text}, registry).diagnostics for text in texts] == [()] * len(right)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("root: {log: =hunger}\n", "blackboard: {hunger: null}\nroot: {log: =hunger}\n"),
        ("root: {log: =shared.siren}\n", "shared: {siren: null}\nroot: {log: =shared.siren}\n"),
        (
            "blackboard:\n  a: 1\nroot: {log: =a + zeal}\n",
            "blackboard:\n  a: 1\n  zeal: null\nroot: {log: =a + zeal}\n",
        ),
    ],
)
def test_an_unknown_key_can_be_declared(registry, before, after, line_end):
    old, new = (f"task: Dig\n---\nbehavior_tree: t\n{body}".replace("\n", line_end) for body in (before, after))
    assert [text for _, text in fixed_texts(old, registry)] == [new]


def test_no_comment_is_offered_where_it_would_become_a_part_of_a_value(registry):
    text = "behavior_tree: t\nblackboard: {idle: 'one\n  two'}\nroot: Succeed\n"
    assert [diagnostic.code for diagnostic in analyze({"a": text}, registry).diagnostics] == ["unused-key"]
    assert list(fixed_texts(text, registry)) == []


def test_every_fix_of_a_random_mistake_removes_its_diagnostic(registry):
    registry.add_plugin("treeai.sandbox")
    rng = random.Random(0)
    fixed = 0
    for file in SHIPPED:
        text = file.read_text(encoding="utf-8")
        for word in rng.sample(list(re.finditer(r"\w{4,}", text)), 6):
            for diagnostic, after in fixed_texts(text[: word.start() + 2] + text[word.start() + 3 :], registry):
                left = [(one.message, one.location) for one in analyze({"a": after}, registry).diagnostics]
                assert (diagnostic.message, diagnostic.location) not in left
                fixed += after == text
    assert fixed > 10
