from collections import Counter

import pytest

import treeai
from treeai import Status


def leaves(*names):
    return ", ".join(f"{{name: {name}}}" for name in names)


def leaving(*transitions, tasks=""):
    """The state P with these transitions, beside Q and R."""
    return f"states: [{{name: P, tasks: [{tasks}], transitions: [{', '.join(transitions)}]}}, {leaves('Q', 'R')}]"


# A tree, and its active state after each of its first ticks, a second apart.
PATHS = {
    "the first selectable child": ("states: [{name: P, if: n}, {name: Q}, {name: R}]", "Q"),
    "a parent without a selectable child": ("states: [{name: P, states: [{name: C, if: n}]}, {name: Q}]", "Q"),
    "select self": ("states: [{name: P, select: self, states: [{name: C}]}]", "P"),
    "utility, with ties in order": (
        "select: utility, states: [{name: P, score: 1}, {name: Q, score: 3, if: n}, {name: R, score: n + 2}, "
        "{name: S, score: 2}]",
        "R",
    ),
    "no weight": ("select: random, states: [{name: P, weight: =n}, {name: Q}]", "Q"),
    "if is not checked afterwards": ("states: [{name: P, if: time < 2}, {name: Q}]", "P P P"),
    "one transition a tick": (
        "states: [{name: P, transitions: [{to: next}]}, {name: Q, transitions: [{to: P}]}]",
        "P Q P Q",
    ),
    "file order": (leaving("{to: Q}", "{to: R}"), "P Q"),
    "priority": (leaving("{to: Q}", "{to: R, priority: 1}"), "P R"),
    "leaf before root": ("transitions: [{if: time == 2, to: R}], " + leaving("{to: Q}"), "P Q"),
    "priority before depth": ("transitions: [{to: R, priority: 1}], " + leaving("{to: Q}"), "P R"),
    "an unselectable target is passed over": (
        "states: [{name: P, transitions: [{to: Q}, {to: R}]}, {name: Q, if: n}, {name: R}]",
        "P R",
    ),
    "an inactive ancestor's if is needed": (
        "states: [{name: P, transitions: [{to: C}]}, {name: Q, if: time > 2, states: [{name: B}, {name: C}]}]",
        "P P Q/C",
    ),
    "an active ancestor's if is not": (
        "states: [{name: P, if: time < 2, states: [{name: B, transitions: [{to: C}]}, {name: C}]}]",
        "P/B P/C",
    ),
    "a path": (
        "states: [{name: P, states: [{name: M, transitions: [{to: Q/M}]}]}, {name: Q, states: [{name: M}]}]",
        "P/M Q/M",
    ),
    "after": (leaving("{after: 2, to: Q}"), "P P Q"),
    "after counts from its own state's entry": (
        "states: [{name: P, transitions: [{after: 3, to: Q}], states: [{name: B, transitions: [{to: C}]}, {name: C}]}, "
        "{name: Q}]",
        "P/B P/C P/C Q",
    ),
    "a break restarts a delay": (leaving("{if: time != 3, delay: 2, to: Q}"), "P P P P P Q"),
    "each delay has its own timer": (leaving("{delay: 3, to: Q}", "{if: time > 2, delay: 1, to: R}"), "P P P R"),
    "a timer is dropped with its state": (
        "states: [{name: P, transitions: [{delay: 2, to: R}, {if: time == 3, to: Q}]}, "
        "{name: Q, transitions: [{to: P}]}, {name: R}]",
        "P P Q P P P R",
    ),
    "success": (leaving("{outcome: failure, to: Q}", "{outcome: success, to: R}", tasks="Succeed"), "P R"),
    "failure": (leaving("{outcome: success, to: Q}", "{outcome: any, to: R}", tasks="Fail, A"), "P R"),
    "a completion's if": (leaving("{outcome: any, if: n, to: Q}", "{outcome: any, to: R}", tasks="X"), "P R"),
    "a delayed completion": (leaving("{outcome: any, delay: 2, to: Q}", tasks="X"), "P P P Q"),
    "a trigger goes before a completion": (leaving("{outcome: any, priority: 9, to: Q}", "{to: R}", tasks="X"), "P R"),
    "all waits for every task": (leaving("{outcome: any, to: Q}", tasks="X, {wait: 1}"), "P P Q"),
    "a background task does not count": (
        leaving("{outcome: success, to: Q}", tasks="X, {Fail: , background: true}"),
        "P Q",
    ),
    "without a foreground task there is no completion": (
        leaving("{outcome: any, to: Q}", tasks="{X: , background: true}"),
        "P P P",
    ),
    "any takes the first to finish": (
        "states: [{name: P, complete: any, tasks: [A, X, Fail], transitions: [{outcome: success, to: Q}]}, {name: Q}]",
        "P Q",
    ),
    "an ancestor answers a completion": ("transitions: [{outcome: any, to: R}], " + leaving(tasks="X"), "P R R"),
    "a parent's tasks are in the background": (
        "states: [{name: P, tasks: [X], transitions: [{outcome: any, to: Q}], states: [{name: C}]}, {name: Q}]",
        "P/C P/C",
    ),
    "the outermost completion is answered": (
        "states: [{name: P, tasks: [{X: , background: false}], transitions: [{outcome: any, to: Q}], "
        "states: [{name: C, tasks: [X], transitions: [{outcome: any, to: R}]}]}, {name: Q}, {name: R}]",
        "P/C Q",
    ),
    "a completion waits behind a trigger below it": (
        "states: [{name: P, tasks: [{X: , background: false}], transitions: [{outcome: any, to: Q}], "
        "states: [{name: B, transitions: [{to: C}]}, {name: C}]}, {name: Q}]",
        "P/B P/C Q",
    ),
    "a completion is forgotten with its state": (
        "transitions: [{outcome: any, to: R}], " + leaving("{to: Q}", tasks="X"),
        "P Q Q",
    ),
}

# A tree, its tasks' scripts, and the log of its first ticks.
CALLS = {
    "exits go leaf first and in reverse, before any enter": (
        "states: [{name: P, tasks: [A], states: [{name: K, tasks: [B, C], transitions: [{to: Q}]}]}, "
        "{name: Q, tasks: [D]}]",
        {},
        "+A A +B B +C C = R | !C !B !A +D D = R",
    ),
    "active ancestors are untouched": (
        "states: [{name: P, tasks: [A], states: [{name: K, tasks: [B], transitions: [{to: L}]}, "
        "{name: L, tasks: [C]}]}]",
        {},
        "+A A +B B = R | !B A +C C = R",
    ),
    "a task runs once to its end": ("states: [{name: P, tasks: [X, A]}]", {}, "X +A A = R | A = R"),
    "a condition spares its active target": (
        "transitions: [{if: go, to: P}], states: [{name: P, tasks: [A]}]",
        {},
        "+A A = R | A = R",
    ),
    "reenter restarts it": (
        "transitions: [{if: go, to: P, reenter: true}], states: [{name: P, tasks: [A]}]",
        {},
        "+A A = R | !A +A A = R",
    ),
    "after restarts it": (leaving("{after: 2, to: P}", tasks="A"), {}, "+A A = R | A = R | !A +A A = R"),
    "an unanswered completion restarts all but the root": (
        "tasks: [A], states: [{name: P, tasks: [B], states: [{name: K, tasks: [X]}]}]",
        {},
        "+A A +B B X = R | !B A +B B X = R",
    ),
    "a completion that leads to a child is answered once": (
        "states: [{name: P, select: self, tasks: [{X: , background: false}], transitions: [{outcome: any, to: K}], "
        "states: [{name: K, tasks: [A]}]}]",
        {},
        "X = R | +A A = R | A = R",
    ),
    "the root completes at once, and starts again": (
        "tasks: [{A: , background: false}], states: [{name: P, tasks: [B]}]",
        {"A": "RFR"},
        "+A A +B B = R | A -A B !B = F | +A A +B B = R",
    ),
    "finish": ("tasks: [B], " + leaving("{finish: failure}", tasks="A"), {}, "+B B +A A = R | !A !B = F"),
    "nothing to select": ("tasks: [A], states: [{name: P, if: n}]", {}, "= F"),
    "nothing to select again": ("tasks: [A], states: [{name: P, if: time < 2, tasks: [X]}]", {}, "+A A X = R | !A = F"),
    "evaluators run first, when due": (
        "evaluators: [X, {Y: , every: 2}], tasks: [A]",
        {},
        "X Y +A A = R | X A = R | X Y A = R",
    ),
}


@pytest.mark.parametrize(("tree", "path"), PATHS.values(), ids=PATHS)
def test_a_tree_goes_through_these_states(rig, tree, path):
    assert rig.states(tree).path(len(path.split())) == path


@pytest.mark.parametrize(("tree", "scripts", "log"), CALLS.values(), ids=CALLS)
def test_a_tree_makes_these_calls(rig, tree, scripts, log):
    assert rig.states(tree, **scripts).ticks(log.count("|") + 1) == log


def test_random_selection_follows_the_weights(rig):
    rig.states("select: random, states: [{name: P, weight: 3, tasks: [X]}, {name: Q, tasks: [X]}]")
    assert 700 < Counter(rig.path(1000).split())["P"] < 800


def test_a_finished_tree_keeps_its_blackboard(rig):
    rig.states("tasks: [{set: {n: =n + 1}}]").ticks(3)
    assert (rig.blackboard["n"], rig.npc.brain.status, rig.npc.brain.state) == (3, Status.SUCCESS, None)


def test_removal_exits_leaf_first(rig):
    rig.states("tasks: [A], states: [{name: P, tasks: [B, C]}]").tick()
    rig.world.remove(rig.npc)
    assert rig.taken() == "!C !B !A"


def test_no_task_runs_after_an_exit_has_removed_the_actor(rig):
    rig.hooks["!A"] = lambda ctx: ctx.world.remove(ctx.actor)
    rig.states("tasks: [B], " + leaving("{to: Q}", tasks="A")).tick()
    assert rig.tick() == "!A !B = I"


@pytest.mark.parametrize(
    ("select", "bad"),
    [
        ("in_order", "if: 1 / n"),
        ("utility", "score: 1 / n"),
        ("random", "weight: =1 / n"),
    ],
)
def test_a_state_with_a_bad_expression_is_blamed_and_passed_over(rig, select, bad):
    rig.states(f"select: {select}, states: [\n{{name: P, {bad}}},\n{{name: Q}}]", on_error="fail")
    assert rig.path() == "Q"
    assert [diagnostic.location.line for diagnostic in rig.world.diagnostics] == [2]


@pytest.mark.parametrize("bad", ["if: 1 / n", "after: =1 / n", "delay: =1 / n"])
def test_a_transition_with_a_bad_expression_is_blamed(rig, bad):
    rig.states(leaving(f"\n{{{bad}, to: Q}}", tasks="A")).tick()
    with pytest.raises(treeai.RunError, match=r"assets.yaml:2: ZeroDivisionError"):
        rig.tick()
    assert rig.taken() == "!A"


def test_a_delay_that_could_not_be_computed_is_tried_again(rig):
    rig.states(leaving("{delay: =1 / n, to: Q}"), on_error="fail").path(2)
    assert rig.path(2, n=1) == "P Q"


@pytest.mark.parametrize(("to", "path"), [("/Idle", "Idle"), ("Fight/Idle", "Fight/Idle")])
def test_a_path_tells_namesakes_apart(rig, to, path):
    fight = f"{{name: Fight, states: [{{name: Hit, transitions: [{{to: {to}}}]}}, {{name: Idle}}]}}"
    assert rig.states(f"states: [{fight}, {{name: Idle}}]").path(2) == f"Fight/Hit {path}"
