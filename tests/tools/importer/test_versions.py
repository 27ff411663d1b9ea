"""Where the releases of BehaviorTree.CPP differ, an import follows the one that was asked for."""

import pytest

from tests.tools.importer.trees import content, imported, load_warnings, run, said, tree, xml

YES_OR_NO = '<Say text="yes"/><Say text="other"/><Say text="no"/>'


def put(key, value):
    return f'<SetBlackboard output_key="{key}" value="{value}"/>'


def ticks(folder, body, results, count, version=None):
    """The first letter of the status, and the calls, of each tick."""
    imported(folder, xml(body, version=version), version)
    assert load_warnings(folder) == []
    return [(status[0], *calls) for status, calls, _ in run(folder, results, count)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "now", "before"),
    [
        ("10 - 2 - 3", 5, 11),
        ("12 / 3 * 2", 8, 2),
        ("20 - 8 / 2 / 2 - 1", 17, 13),
        ("true || false && false", True, False),
        ("false && true || true", True, True),
        ("10 - (2 - 3)", 11, 11),
    ],
)
def test_operators_group_as_in_c_from_4_9(tmp_path, code, now, before):
    body = f'<Sequence><Script code="x := {code}"/><Say text="{{x}}"/></Sequence>'
    values = [said(tmp_path / str(version), body, version=version) for version in (None, "4", "4.9", "4.8")]
    assert values == [[now], [now], [now], [before]]


@pytest.mark.parametrize(
    ("text", "value"),
    [("7", 7), ("007", 7), ("-2.5", -2.5), ("1e3", 1000.0), ("+1", "+1"), (" 1", " 1"), ("1;2", "1;2")],
)
def test_a_subtree_gets_a_numeric_literal_as_a_number(tmp_path, text, value):
    (got,) = said(tmp_path, f'<SubTree ID="Inner" x="{text}"/>', tree("Inner", '<Say text="{x}"/>'))
    assert (got, type(got)) == (value, type(value))


@pytest.mark.parametrize(("code", "value"), [("x + y", 19), ("x > y", True), ("x .. 'th'", "10th")])
def test_scripts_can_use_a_subtrees_numbers(tmp_path, code, value):
    inner = tree("Inner", f'<Sequence><Script code="z := {code}"/><Say text="{{z}}"/></Sequence>')
    assert said(tmp_path, '<SubTree ID="Inner" x="10" y="9"/>', inner) == [value]


@pytest.mark.parametrize(
    ("start", "case", "answer"),
    [
        (put("k", "01"), "1", "yes"),
        (put("k", "1"), "1.0", "yes"),
        (put("k", "1.5"), "1", "no"),
        (put("k", "1st"), "1", "no"),
        (put("k", "1"), "+1", "no"),
        ("""<Script code="k := '1.0'"/>""", "1", "yes"),
        ('<Script code="k := 1"/>', "1st", "no"),
        ('<Script code="k := 3 / 2"/>', "1", "no"),
        ('<Script code="k := 0.1 + 0.2"/>', "0.3", "yes"),
        ("<AlwaysSuccess/>", "{unset}", "no"),
    ],
)
def test_a_switch_matches_whole_texts_or_equal_numbers(tmp_path, start, case, answer):
    body = f'<Sequence>{start}<Switch2 variable="{{k}}" case_1="{case}" case_2="9">{YES_OR_NO}</Switch2></Sequence>'
    assert said(tmp_path, body) == [answer]


def test_a_switch_of_version_3_compares_text(tmp_path):
    body = (
        f'<Sequence>{put("k", "01")}<Switch2 variable="{{k}}" case_1="1" case_2="01">{YES_OR_NO}</Switch2></Sequence>'
    )
    assert said(tmp_path, body, version="3") == ["other"]


def test_try_catch_runs_its_last_child_after_a_failure_and_then_fails(tmp_path):
    log = ticks(tmp_path, "<TryCatch><A/><B/><C/></TryCatch>", {"A": "S", "B": "SF", "C": "RS"}, 3)
    assert log == [("S", "start A", "start B"), ("R", "start A", "start B", "start C"), ("F", "tick C")]


@pytest.mark.parametrize(
    ("model", "version", "tasks"),
    [
        ("", None, []),
        ('<Control ID="TryCatch"><input_port name="catch_on_halt"/></Control>', None, []),
        ('<Control ID="TryCatch"/>', None, ["TryCatch"]),
        ("", "4.8", ["TryCatch"]),
    ],
)
def test_a_projects_own_try_catch_stays_its_own(tmp_path, model, version, tasks):
    text = xml("<TryCatch><AlwaysFailure/><AlwaysSuccess/></TryCatch>", models=model)
    assert imported(tmp_path, text, version).tasks == tasks


@pytest.mark.parametrize(
    ("call", "value"),
    [
        ('<SubTree ID="Inner" x="y"/>', "soup"),
        ('<SubTree ID="Inner" x="{y}"/>', "soup"),
        ('<Inner x="y"/>', "soup"),
        ('<SubTree ID="Inner" x=""/>', None),
        ('<SubTree ID="Inner" __autoremap="true"/>', None),
        ('<SubTree ID="Inner" __shared_blackboard="false" x="y"/>', "soup"),
        ('<SubTree ID="Inner" __shared_blackboard="true" x="y"/>', "pie"),
        ('<SubTreePlus ID="Inner" x="y"/>', "y"),
        ('<SubTreePlus ID="Inner" x="3"/>', "3"),
        ('<SubTreePlus ID="Inner" x="${y}"/>', "soup"),
        ('<SubTreePlus ID="Inner" __autoremap="1"/>', "pie"),
    ],
)
def test_a_subtree_of_version_3_takes_the_names_of_keys(tmp_path, call, value):
    body = f"<Sequence>{put('x', 'pie')}{put('y', 'soup')}{call}</Sequence>"
    assert said(tmp_path, body, tree("Inner", '<Say text="${x}"/>'), version="3") == [value]


def test_a_file_that_says_4_is_not_read_as_3(tmp_path):
    imported(tmp_path, xml('<SubTree ID="Inner" x="y"/>', tree("Inner", '<Say text="{x}"/>')), "3")
    assert content(tmp_path)["root"]["subtree"]["with"] == {"x": "y"}


def test_the_nodes_that_came_with_version_4_are_custom_in_3(tmp_path):
    text = xml('<RunOnce><Sleep seconds="2"/></RunOnce>', version="3")
    assert imported(tmp_path, text, "3").tasks == ["RunOnce", "Sleep"]


@pytest.mark.parametrize(
    ("ports", "statuses"),
    [
        ('threshold="1"', "RS"),
        ('threshold="2"', "RRS"),
        ('threshold="3"', "F"),
        ('success_threshold="1"', "F"),
        ('success_threshold="2" failure_threshold="2"', "RRS"),
    ],
)
def test_the_thresholds_of_version_3(tmp_path, ports, statuses):
    log = ticks(tmp_path, f"<Parallel {ports}><A/><B/><C/></Parallel>", {"A": "F", "B": "RS", "C": "RRS"}, 3, "3")
    assert "".join(tick[0] for tick in log).startswith(statuses)


@pytest.mark.parametrize(
    ("type", "one", "other", "matches"),
    [
        ("String", "night", "night", True),
        ("String", "1", "01", False),
        ("Int", "1", "01", True),
        ("Int", "1", "2", False),
        ("Double", "0.3", "0.30000001", True),
        ("Double", "0.3", "0.31", False),
        ("Bool", "true", "1", True),
        ("Bool", "False", "true", False),
    ],
)
@pytest.mark.parametrize(
    "ports", ['value_A="{a}" value_B="{b}"', 'value_A="{a}" value_B="B"', 'value_A="A" value_B="B"']
)
def test_a_blackboard_check_compares_by_its_type(tmp_path, ports, type, one, other, matches):
    ports = ports.replace('"A"', f'"{one}"').replace('"B"', f'"{other}"')
    check = f'<BlackboardCheck{type} {ports}><Say text="yes"/></BlackboardCheck{type}>'
    assert (
        said(tmp_path, f"<Sequence>{put('a', one)}{put('b', other)}{check}</Sequence>", version="3")
        == ["yes"] * matches
    )


@pytest.mark.parametrize("type", ["String", "Int", "Double", "Bool"])
def test_keys_without_values_do_not_match(tmp_path, type):
    check = f'<BlackboardCheck{type} value_A="{{a}}" value_B="{{b}}"><Say text="yes"/></BlackboardCheck{type}>'
    assert said(tmp_path, check, version="3") == []


@pytest.mark.parametrize("result", ["FAILURE", "SUCCESS", "RUNNING"])
def test_a_mismatch_halts_the_child(tmp_path, result):
    choose = f"<IfThenElse><IsX/>{put('k', 'on')}{put('k', 'out')}</IfThenElse>"
    ports = f'value_A="{{k}}" value_B="on" return_on_mismatch="{result}"'
    check = f"<BlackboardCheckString {ports}><A/></BlackboardCheckString>"
    log = ticks(tmp_path, f"<ReactiveSequence>{choose}{check}</ReactiveSequence>", {"IsX": "SFS", "A": "R"}, 3, "3")
    assert log == [("R", "check IsX", "start A"), (result[0], "check IsX", "halt A"), ("R", "check IsX", "start A")]


def test_sequence_star_resumes_after_a_failure_and_not_after_a_halt(tmp_path):
    body = "<ReactiveSequence><IsX/><SequenceStar><A/><B/></SequenceStar></ReactiveSequence>"
    log = ticks(tmp_path, body, {"IsX": "SSFS", "A": "S", "B": "FRS"}, 4, "3")
    assert [tick[2:] for tick in log] == [("start A", "start B"), ("start B",), ("halt B",), ("start A", "start B")]


@pytest.mark.parametrize("word", ["1", "success"])
def test_a_mismatch_fails_if_its_result_is_no_status(tmp_path, word):
    check = f'<BlackboardCheckInt value_A="1" value_B="2" return_on_mismatch="{word}"><A/></BlackboardCheckInt>'
    warnings = imported(tmp_path, xml(check, version="3"), "3").warnings
    assert any(f"return_on_mismatch is '{word}'" in warning.message for warning in warnings)
    assert [status[0] for status, _, _ in run(tmp_path, {"A": "S"}, 1)] == ["F"]
