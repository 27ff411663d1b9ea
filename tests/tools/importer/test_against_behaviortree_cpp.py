"""An imported tree does what the real library does, tick by tick, unless the import said otherwise.

`behaviortreepy` is built on BehaviorTree.CPP 4.8.
"""

import os
import platform
import sys

import pytest

from tests.tools.importer.random_trees import Maker
from tests.tools.importer.trees import Leaves, imported, run, tree, xml

try:
    import behaviortreepy
except ImportError:
    if (
        os.environ.get("CI")
        and (sys.platform, platform.machine()) == ("linux", "x86_64")
        and sys.version_info < (3, 14)
    ):
        raise
    pytest.skip("behaviortreepy is not installed", allow_module_level=True)

TICKS = 14
SEEDS = range(int(os.environ.get("IMPORT_SEEDS", 80)))
RESULTS = {"A": "RSRF", "B": "RRFS", "C": "SRRS", "IsX": "SSFSF", "IsY": "FSF"}
START = '<RunOnce><Script code="n := 0.0; m := 1.0"/></RunOnce>'
# These warnings are true of some trees, but not of how the trees here are made.
HARMLESS = ("starts each new run in the next tick", "becomes shared")


def run_reference(text, results, ticks, keys):
    factory, leaves = behaviortreepy.BehaviorTreeFactory(), Leaves(results)

    def callback(what, name):
        return lambda node: (status := leaves.call(what, name)) and getattr(behaviortreepy.NodeStatus, status)

    for name in results:
        if name.startswith("Is"):
            factory.register_simple_condition(name, callback("check", name))
        else:
            factory.register_simple_stateful_action(name, *(callback(what, name) for what in ("start", "tick", "halt")))
    real, log = factory.create_tree_from_text(text), []
    for _ in range(ticks):
        status = real.tick_exactly_once().name
        log.append((status, leaves.take(), [real.root_blackboard().get_double(key) for key in keys]))
    real.halt_tree()
    return log


def halts_apart(log):
    """Within a tick, a halt may come before or after another node's call."""
    return [
        (status, [c for c in calls if not c.startswith("halt")], sorted(c for c in calls if c.startswith("halt")), keys)
        for status, calls, keys in log
    ]


def prepared(folder, body, others="", results=RESULTS):
    """The imported XML, and the warnings that bear on how it runs."""
    models = "".join(f'<{"Condition" if name.startswith("Is") else "Action"} ID="{name}"/>' for name in results)
    text = xml(f"<Sequence>{START}{body}</Sequence>", others, models)
    messages = [warning.message for warning in imported(folder, text, "4.8").warnings if warning.topic.changes_meaning]
    return text, [message for message in messages if not any(words in message for words in HARMLESS)]


def both(folder, body, others=""):
    text, warnings = prepared(folder, body, others)
    return warnings, run(folder, RESULTS, TICKS, "nm"), run_reference(text, RESULTS, TICKS, "nm")


COUNT = '<Script code="n += 1"/>'


@pytest.mark.parametrize(
    "body",
    [
        "<Fallback><IsY/><A/><B/></Fallback>",
        "<ReactiveSequence><IsX/><B/></ReactiveSequence>",
        "<ReactiveFallback><IsY/><B/></ReactiveFallback>",
        "<Inverter><Inverter><ForceFailure><A/></ForceFailure></Inverter></Inverter>",
        '<Control ID="Sequence"><Condition ID="IsX"/><Decorator ID="Inverter"><Action ID="A"/></Decorator></Control>',
        "<IfThenElse><A/><B/><C/></IfThenElse>",
        "<WhileDoElse><IsX/><B/><A/></WhileDoElse>",
        '<ParallelAll max_failures="2"><A/><B/><IsY/></ParallelAll>',
        '<Parallel success_count="2"><A/><B/><C/></Parallel>',
        '<Repeat num_cycles="3"><IsX/></Repeat>',
        '<RetryUntilSuccessful num_attempts="2"><IsY/></RetryUntilSuccessful>',
        "<KeepRunningUntilFailure><A/></KeepRunningUntilFailure>",
        '<RunOnce then_skip="false"><B/></RunOnce>',
        f'<Sequence>{COUNT}<Switch2 variable="{{n}}" case_1="1" case_2="3"><A/><B/><C/></Switch2></Sequence>',
        f'<ReactiveSequence>{COUNT}<Fallback><B _while="n != 2"/><A _skipIf="n>6"/><C/></Fallback></ReactiveSequence>',
        '<A _failureIf="n == 2" _successIf="n > 3" _onSuccess="m *= 2" _onFailure="m -= 1" _post="n += 1"/>',
        f'<ReactiveSequence>{COUNT}<Precondition if="n > 3" else="RUNNING"><IsX/></Precondition></ReactiveSequence>',
        '<Script code="n += 1; n = n * 2 - -1; m := n > 5 && n < 40 ? n / 4 : !m"/>',
        '<Script code="n += 0.1; m := (n == 0.3) + (0x10 < n * 20 <= 22) + (n > 1 && 1)"/>',
        """<Script code="s := 'a' + 'b'; n += s == 'ab'"/>""",
        '<Script code="a := 0.1; b := 0.2; c := 0.3; n := a + b == c; a += b; m := a != c"/>',
        '<Script code="a := 0.1; b := m > 0 ? a * 3 : 0; c := -b * 10; n := c == -3"/>',
        '<Script code="n := 0.1 + 0.2 + 0.3; m := 3 * 0.1 / 7"/>',
        '<Sequence><SetBlackboard output_key="k" value="1.00000001"/><Script code="n := k == 1"/></Sequence>',
        '<Sequence><SetBlackboard output_key="k" value="7"/><ScriptCondition code="k == 7"/></Sequence>',
    ],
)
def test_a_tree_without_warnings_makes_the_same_calls_in_the_same_order(tmp_path, body):
    warnings, ours, theirs = both(tmp_path, body)
    assert (warnings, ours) == ([], theirs)


@pytest.mark.parametrize(
    ("call", "body"),
    [
        ('total="{n}"', '<Script code="total += 2"/>'),
        ('n="{=}"', COUNT),
        ('_autoremap="true"', '<Script code="n += m; _own := 1"/>'),
        ('_autoremap="true" m="{n}"', '<Script code="m += 3"/>'),
        ('limit="4" n="{n}"', '<Script code="n += 1" _failureIf="n >= limit"/>'),
        ('out="{m}"', f'<Sequence>{START}<Script code="n += 1; out := n"/></Sequence>'),
        ("", '<Script code="@n += 5"/>'),
        ('n="{n}" m="{m}" _post="m := n * 10 == 3"', '<Script code="n += 0.1"/>'),
        ('n="{n}" m="{m}" _post="n += 0.1"', '<Script code="m := n * 10 == 3"/>'),
    ],
)
def test_a_subtree_sees_and_keeps_the_same_keys(tmp_path, call, body):
    warnings, ours, theirs = both(tmp_path, f'<SubTree ID="Inner" {call}/>', tree("Inner", body))
    assert (warnings, ours) == ([], theirs)


@pytest.mark.parametrize(
    ("code", "value"), [("10 - 2 - 3", 11), ("10 - 2 + 3", 5), ("8 / 2 * 2", 2), ("20 - 8 / 2 / 2 - 1", 13)]
)
def test_arithmetic_is_grouped_from_the_right_with_a_warning(tmp_path, code, value):
    warnings, ours, theirs = both(tmp_path, f'<Script code="n := {code}"/>')
    assert ours == theirs and ours[0][2] == [value, 1]
    assert warnings and all("is read as 'a" in warning for warning in warnings)


def switch(start, case="1"):
    return f'<Sequence>{start}<Switch2 variable="{{k}}" case_1="{case}" case_2="2"><A/><B/><C/></Switch2></Sequence>'


@pytest.mark.parametrize(
    ("body", "inner", "words"),
    [
        ('<SubTree ID="Inner" x="1" y="2"/>', "x + y == 3", "which '+' joins"),
        ('<SubTree ID="Inner" x="10" y="9"/>', "x > y && y > 0", "which '>' compares letter by letter"),
        (switch("""<Script code="k := '1.5'"/>"""), "true", "only its exact value"),
        (switch('<SetBlackboard output_key="k" value="1st"/>'), "true", "only its exact value"),
        (switch('<Script code="k := 3 / 2"/>'), "true", "only its exact value"),
        (switch('<Script code="k := 1"/>', case="1st"), "true", "only its exact value"),
    ],
)
def test_text_that_is_taken_differently_has_a_warning(tmp_path, body, inner, words):
    warnings, ours, theirs = both(tmp_path, body, tree("Inner", f'<ScriptCondition code="{inner}"/>'))
    assert ours != theirs
    assert any(words in warning for warning in warnings)


@pytest.mark.parametrize(
    "body",
    [
        "<SequenceWithMemory><A/><B/><IsY/></SequenceWithMemory>",
        "<AsyncFallback><IsY/><A/></AsyncFallback>",
        '<RetryUntilSuccessful num_attempts="3"><B/></RetryUntilSuccessful>',
        '<LoopInt queue="1;2;3" value="{m}"><Sequence><IsX _skipIf="m == 2"/><A/></Sequence></LoopInt>',
    ],
)
def test_a_node_that_differs_only_in_its_timing_makes_the_same_calls(tmp_path, body):
    ours, theirs = ([call for _, calls, _ in log for call in calls] for log in both(tmp_path, body)[1:])
    shortest = min(len(ours), len(theirs))
    assert shortest >= 10
    assert ours[:shortest] == theirs[:shortest]


@pytest.mark.slow
def test_random_trees_without_warnings_run_the_same(tmp_path):
    compared = 0
    for seed in SEEDS:
        maker = Maker(seed)
        body = maker.node(2 + seed % 2)
        text, warnings = prepared(folder := tmp_path / str(seed), body, "".join(maker.others), maker.results)
        if not warnings:
            compared += 1
            ours, theirs = run(folder, maker.results, TICKS, "nm"), run_reference(text, maker.results, TICKS, "nm")
            assert halts_apart(ours) == halts_apart(theirs), f"seed {seed}: {body}"
    assert compared > len(SEEDS) / 2
