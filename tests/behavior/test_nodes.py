import logging
from collections import Counter

import pytest

# A root, its tasks' scripts, and the log of its first ticks.
KINDS = {
    "a sequence resumes": ("{sequence: [X, A, B]}", {"A": "RS", "B": "F"}, "X +A A = R | A -A +B B -B = F"),
    "a selector resumes": ("{selector: [X, A, B]}", {"X": "FS", "A": "RF", "B": "S"}, "X +A A = R | A -A +B B -B = S"),
    "a selector fails last": ("{selector: {children: [X, Fail]}}", {"X": "F"}, "X = F"),
    "a finished tree starts again": ("{sequence: [X, Succeed]}", {}, "X = S | X = S"),
    "a reactive sequence checks again": (
        "{reactive_sequence: [X, A]}",
        {"X": "SSF"},
        "X +A A = R | X A = R | X !A = F",
    ),
    "the old task exits first": (
        "{reactive_selector: [{sequence: [X, Y, A]}, B]}",
        {"X": "FS"},
        "X +B B = R | X Y !B +A A = R",
    ),
    "an instant node displaces nothing": (
        "{reactive_selector: [{sequence: [X, Fail]}, B]}",
        {},
        "X +B B = R | X B = R",
    ),
    "a long task displaces even if it then fails": (
        "{reactive_selector: [A, B]}",
        {"A": "F"},
        "+A A -A +B B = R | !B +A A -A +B B = R",
    ),
    "a task displaces through nested composites": (
        "{reactive_selector: [{reactive_sequence: [X, {parallel: [{sequence: [A]}]}]}, B]}",
        {"X": "FS"},
        "X +B B = R | X !B +A A = R",
    ),
    "an interrupted sequence starts afresh": (
        "{reactive_selector: [X, {sequence: [Y, A]}]}",
        {"X": "FSF"},
        "X Y +A A = R | X !A = S | X Y +A A = R",
    ),
    "a parallel waits for all": ("{parallel: [X, A]}", {"A": "RS"}, "X +A A = R | A -A = S"),
    "a parallel ticks all, then decides": ("{parallel: [A, X, B]}", {"X": "F"}, "+A A X +B B !A !B = F"),
    "a parallel of any outlasts a failure": (
        "{parallel: {succeed: any, children: [X, A, B]}}",
        {"X": "F", "A": "RS"},
        "X +A A +B B = R | A -A B !B = S",
    ),
    "a parallel counts": ("{parallel: {succeed: 2, children: [X, A, Y]}}", {}, "X +A A Y !A = S"),
    "a count gets out of reach": ("{parallel: {succeed: 2, children: [X, X, A]}}", {"X": "F"}, "X X +A A !A = F"),
    "a race takes the first in order": (
        "{race: [A, B, C]}",
        {"B": "RF", "C": "RS"},
        "+A A +B B +C C = R | A B -B C -C !A = F",
    ),
    "no weight is left out": ("{random_sequence: [{X: , weight: 0}, A]}", {"A": "RS"}, "+A A = R | A -A = S"),
    "nothing left to select fails": ("{random_selector: [{X: , weight: =n}]}", {}, "= F"),
    "utility ties keep their order": (
        "{utility_selector: [{X: , score: 1}, {Y: , score: n + 2}, {Z: , score: 1}]}",
        {"X": "F", "Y": "F"},
        "Y X Z = S",
    ),
    "utility is ranked on entry only": (
        "{utility_selector: [{A: , score: 1.5}, {B: , score: time}]}",
        {"A": "RS"},
        "+A A = R | A -A = S | +B B = R",
    ),
    "a loop resumes and stops at a failure": (
        "{for_each: {in: [1, 2, 3], as: i, do: A}}",
        {"A": "RSF"},
        "+A A = R | A -A +A A -A = F",
    ),
    "an empty loop succeeds": ("{for_each: {in: [], as: i, do: A}}", {}, "= S"),
    "a condition answers at once": ("{condition: time > 1}", {}, "= F | = S"),
    "a wait counts from its entry": ("{wait: 2}", {}, "= R | = R | = S | = R"),
    "a wait of nothing succeeds": ("{wait: 0}", {}, "= S"),
    "KeepRunning does": ("KeepRunning", {}, "= R | = R"),
}
MODIFIERS = {
    "invert": ("{A: , result: invert}", {"A": "RSF"}, "+A A = R | A -A = F | +A A -A = S"),
    "result success": ("{A: , result: success}", {"A": "RF"}, "+A A = R | A -A = S"),
    "result failure": ("{X: , result: failure}", {}, "X = F"),
    "result is outside the gates": ("{X: , if: time > 1, result: invert}", {}, "= S | X = F"),
    "if is checked on entry only": ("{A: , if: time < 2}", {"A": "RRS"}, "+A A = R | A = R | A -A = S | = F"),
    "while interrupts": ("{A: , while: time != 2}", {}, "+A A = R | !A = F | +A A = R"),
    "a cooldown follows a failure too": ("{X: , cooldown: 2}", {"X": "FS"}, "X = F | = F | X = S | = F"),
    "a cooldown follows an interruption": (
        "{A: , cooldown: 2, while: time != 2}",
        {},
        "+A A = R | !A = F | = F | +A A = R",
    ),
    "chance 0": ("{X: , chance: 0}", {}, "= F"),
    "chance is drawn on entry only": ("{A: , chance: =1 if time < 2 else 0}", {}, "+A A = R | A = R"),
    "max_runs remembers": ("{X: , max_runs: 2}", {}, "X = S | X = S | = F"),
    "a refused entry is no run": (
        "{X: , if: time > 1, chance: =0 if time < 3 else 1, cooldown: 2, max_runs: 2}",
        {},
        "= F | = F | X = S | = F | X = S | = F | = F",
    ),
    "a spent node starts no cooldown": ("{X: , cooldown: 2, max_runs: =0 if time < 2 else 1}", {}, "= F | X = S"),
    "services run on entry and when due": (
        "{A: , services: [X, {Y: , every: 2}]}",
        {"X": "F", "A": "RRRS"},
        "X Y +A A = R | X A = R | X Y A = R | X A -A = S | X Y +A A -A = S",
    ),
    "services are inside the gates": ("{A: , services: [X], if: time > 1}", {}, "= F | X +A A = R"),
    "repeat runs once a tick": ("{X: , repeat: 3}", {}, "X = R | X = R | X = S | X = R"),
    "a failure ends a repeat": ("{X: , repeat: forever}", {"X": "SSF"}, "X = R | X = R | X = F"),
    "attempts are tries in all": ("{X: , attempts: 2}", {"X": "FFFS"}, "X = R | X = F | X = R | X = S"),
    "attempts start afresh after an interruption": (
        "{X: , attempts: 2, while: time != 2}",
        {"X": "F"},
        "X = R | = F | X = R | X = F",
    ),
    "a timeout ticks first": ("{A: , timeout: 1}", {"A": "RRRS"}, "+A A = R | A !A = F | +A A = R | A -A = S"),
    "each attempt has its own timeout": (
        "{A: , timeout: 1, attempts: 2}",
        {},
        "+A A = R | A !A = R | +A A = R | A !A = F",
    ),
    "each repeat has its own attempts": (
        "{X: , attempts: 2, repeat: 2}",
        {"X": "FSFS"},
        "X = R | X = R | X = R | X = S",
    ),
    "repeats are one run": ("{X: , repeat: 2, max_runs: 1}", {}, "X = R | X = S | = F"),
}
EXAMPLES = KINDS | MODIFIERS


@pytest.mark.parametrize(("root", "scripts", "log"), EXAMPLES.values(), ids=EXAMPLES)
def test_a_node_makes_these_calls(rig, root, scripts, log):
    assert rig.node(root, **scripts).ticks(log.count("|") + 1) == log


def test_set_writes_in_order_to_each_kind_of_place(rig):
    rig.node("{set: {n: =n + 1, self.health: =n * 5, shared.alarm: =self.health}}", more="shared: {alarm: 0}").tick()
    assert (rig.blackboard["n"], rig.npc.health, rig.world.shared["alarm"]) == (1, 5, 5)


def test_no_two_keys_or_actors_share_a_list(rig):
    rig.node("{set: {b: =a}}", "{a: [1], b: null}").tick()
    rig.blackboard["a"].append(2)
    assert rig.blackboard["b"] == rig.world.spawn(brain="main").brain.blackboard["a"] == [1]


def test_nested_loops_see_their_own_items_and_leave_no_key(rig):
    inner = "{for_each: {in: =row, as: cell, do: {set: {seen: '=seen + [cell]'}}}}"
    rig.node(f"{{for_each: {{in: [[1, 2], [3]], as: row, do: {inner}}}}}", "{seen: []}").tick()
    assert rig.blackboard == {"seen": [1, 2, 3]}


def test_loops_side_by_side_may_use_one_name(rig):
    rig.hooks = {name: lambda ctx: rig.calls.append(str(ctx.blackboard["i"])) for name in ("A", "B", "!A", "!B")}
    rig.node("{while: go, parallel: [{for_each: {in: [1], as: i, do: A}}, {for_each: {in: [2], as: i, do: B}}]}")
    assert rig.ticks(2) == "+A A 1 +B B 2 = R | A 1 B 2 = R"
    assert rig.tick(go=False) == "!A 1 !B 2 = F"
    assert "i" not in rig.blackboard


@pytest.mark.parametrize("root", ["{wait: 0.3}", "{A: , timeout: 300ms, result: invert}"])
def test_three_steps_of_a_tenth_reach_three_tenths(rig, root):
    rig.node(root)
    assert [rig.tick(0.1)[-1] for _ in range(4)] == ["R", "R", "R", "S"]


def test_a_random_wait_covers_its_range(rig):
    lengths = {
        len(run)
        for run in rig.node("{wait: [1, 3]}").ticks(100).translate(str.maketrans("", "", "=| ")).split("S")[:-1]
    }
    assert lengths == {2, 3}


def test_weights_and_chances_give_their_odds(rig):
    rig.node("{parallel: {succeed: 1, children: [{random_selector: [{X: , weight: 3}, Y]}, {Z: , chance: 0.1}]}}")
    counts = Counter(rig.ticks(1000).split())
    assert counts["X"] + counts["Y"] == 1000
    assert 700 < counts["X"] < 800
    assert 70 < counts["Z"] < 130


def test_log_writes_to_the_logger(rig, caplog):
    with caplog.at_level(logging.INFO, "treeai"):
        rig.node("{log: =n + 41}").tick(n=1)
    assert [record.getMessage() for record in caplog.records if record.levelno == logging.INFO] == ["npc: 42"]
