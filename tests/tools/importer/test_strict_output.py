"""Whatever is imported loads without a warning, and loses nothing on the way."""

import pytest

from tests.tools.importer.random_trees import Maker
from tests.tools.importer.trees import content, imported, load_warnings, said, tree, xml

SET = '<Script code="spot := 1"/>'


@pytest.mark.parametrize(
    "text",
    [
        "spot",
        "spot.x",
        "spot + 1",
        "-spot",
        "$spot",
        "${spot}",
        "has_run",
        "time",
        "self.x",
        "shared.x",
        "abs(1)",
        "-= 1",
    ],
)
def test_text_that_looks_like_a_key_or_an_expression_stays_text(tmp_path, text):
    body = (
        f'<Sequence><RunOnce>{SET}</RunOnce><Say text="{text}"/><SubTree ID="Inner" x="{text}"/>'
        f"""<SetBlackboard output_key="k" value="{text}"/><Say text="{{k}}"/><Script code="k := '{text}'"/>"""
        f'<Say text="{{k}}"/><LoopString queue="{text}" value="{{k}}"><Say text="{{k}}"/></LoopString></Sequence>'
    )
    assert said(tmp_path, body, tree("Inner", '<Say text="{x}"/>')) == [text] * 5
    assert load_warnings(tmp_path) == []


@pytest.mark.parametrize(
    "body",
    [
        f"<RunOnce>{SET}</RunOnce>",
        '<RunOnce then_skip="false"><AlwaysFailure/></RunOnce>',
        f"<ParallelAll>{SET}<A/></ParallelAll>",
        f'<Parallel success_count="2"><AlwaysFailure/>{SET}<A/></Parallel>',
        "<IfThenElse><ForceSuccess><A/></ForceSuccess><B/><C/></IfThenElse>",
        "<SequenceWithMemory><AlwaysFailure/><A/></SequenceWithMemory>",
        '<LoopInt queue="1;2"><A/></LoopInt>',
        '<Switch2 variable="1" case_1="1" case_2="2"><A/><B/><C/></Switch2>',
        """<Sequence><Script code="x := 'no'"/><A _skipIf="x"/></Sequence>""",
        """<Sequence><Script code="x := '5'"/><A _skipIf="x > 1"/></Sequence>""",
        '<SubTree ID="Inner" unused="1" other="{key}"/>',
    ],
)
def test_the_importer_adds_nothing_dead_or_unused(tmp_path, body):
    result = imported(tmp_path, xml(body, tree("Inner", "<A/>")))
    assert load_warnings(tmp_path) == []
    assert not any("never run" in warning.message for warning in result.warnings)


def test_a_link_to_a_key_that_no_node_names_is_kept_unless_its_call_is_dead(tmp_path):
    calls = '<SubTree ID="Inner" a="{x}"/><SubTree ID="Inner" a="1"/><AlwaysFailure/><SubTree ID="Inner" b="{x}"/>'
    assert said(tmp_path, f"<Sequence>{calls}</Sequence>", tree("Inner", '<Say text="a"/>')) == ["a", "a"]
    assert content(tmp_path)["root"]["sequence"][0] == {"subtree": {"tree": "Inner", "link": {"a": "x"}}}
    assert list(content(tmp_path, "Inner")["blackboard"]) == ["a"]
    assert load_warnings(tmp_path) == []


DEAD = '<Dead at="{spot}"/>'


@pytest.mark.parametrize(
    "body",
    [
        f"<Fallback><AlwaysSuccess/>{DEAD}</Fallback>",
        f"<Sequence><ForceFailure><A/></ForceFailure>{DEAD}</Sequence>",
        f"<Sequence><KeepRunningUntilFailure><A/></KeepRunningUntilFailure>{DEAD}</Sequence>",
        f'<Fallback><RetryUntilSuccessful num_attempts="-1"><A/></RetryUntilSuccessful>{DEAD}</Fallback>',
        f'<Precondition if="false">{DEAD}</Precondition>',
        f'<Inverter _skipIf="1">{DEAD}</Inverter>',
        f'<Repeat num_cycles="0">{DEAD}</Repeat>',
        f"<TryCatch><AlwaysSuccess/>{DEAD}</TryCatch>",
    ],
)
def test_a_node_that_can_never_run_is_kept_as_a_comment(tmp_path, body):
    result = imported(tmp_path, xml(body))
    assert load_warnings(tmp_path) == []
    assert [warning.location.line for warning in result.warnings if "can never run" in warning.message] == [3]
    assert "Dead" not in str(content(tmp_path))
    assert "Dead: {at: =spot}" in (tmp_path / "out/Main.yaml").read_text(encoding="utf-8")


@pytest.mark.slow
def test_random_trees_load_without_warnings(tmp_path):
    for seed in range(40):
        maker = Maker(seed)
        body = maker.node(3)
        imported(tmp_path / str(seed), xml(body, "".join(maker.others)))
        assert load_warnings(tmp_path / str(seed)) == [], body


def test_any_id_can_name_a_task(tmp_path):
    ids = ["nav.GoTo", "nav::GoTo", "nav_GoTo", "Go To", "_hidden", "3d", "?", "wait."]
    nodes = "".join(f'<Action ID="{id}" max-speed="1" a.b="{{c.d}}"/>' for id in ids)
    result = imported(
        tmp_path, xml(f'<Sequence>{nodes}<SubTree ID="a.b"/></Sequence>', tree("a.b", "<AlwaysSuccess/>"))
    )
    assert result.tasks == ["nav_GoTo_2", "nav_GoTo_3", "nav_GoTo", "Go_To", "hidden", "Task3d", "Task", "ImportedWait"]
    assert load_warnings(tmp_path) == []


def test_a_tree_that_is_defined_elsewhere_gets_a_placeholder_with_the_ports_of_all_its_calls(tmp_path):
    calls = (
        '<SubTree ID="Lift" load="tray"/><SubTree ID="Lift" height="{h}" by="{arm}"/><Lift/><SubTree ID="Set down"/>'
    )
    model = '<SubTree ID="Lift"><input_port name="by"/><input_port name="speed" default="2"/></SubTree>'
    result = imported(tmp_path, xml(f"<Sequence>{calls}</Sequence>", models=model))
    assert (result.trees, result.placeholders) == (["Main"], ["Lift", "Set down"])
    assert sorted(result.tasks) == ["ImportedLift", "Lift", "Set_down"]
    ports = {"speed": "=speed", "load": "=load", "height": "height", "by": "=by"}
    assert content(tmp_path, "Lift")["root"] == {"ImportedLift": ports}
    assert content(tmp_path)["root"]["sequence"][0]["subtree"] == {"tree": "Lift", "with": {"speed": 2, "load": "tray"}}
    assert load_warnings(tmp_path) == []


def test_a_tree_that_nothing_calls_keeps_the_defaults_of_its_ports(tmp_path):
    defaults = {"word": "count", "count": "3", "link": "{link}", "idle": "spare"}
    ports = "".join(f'<inout_port name="{name}" default="{text}"/>' for name, text in defaults.items())
    body = '<Sequence><Say text="{word}"/><Say text="{count}"/><Say text="{link}"/></Sequence>'
    assert said(tmp_path, body, models=f'<SubTree ID="Main">{ports}</SubTree>') == ["count", 3, None]
    assert load_warnings(tmp_path) == []
    text = (tmp_path / "out/Main.yaml").read_text(encoding="utf-8")
    assert text.count("nothing here is known to set") == 1
    assert "'idle', whose default is: spare" in text
