import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import treeai
from tests.tools.importer.trees import content, imported, run, said, tree, xml
from treeai._core.diagnostics.names import normal
from treeai._language.yaml import parser
from treeai._tools.importer.yaml_text import Remarked, document


@pytest.mark.parametrize(
    "text",
    ["=1+1", "\\=x", "007", "1e3", "no", "null", "true", "~", "a: b", "a #b", "[1, 2]", "{", "*x", " padded ", "é'\\"],
)
def test_text_stays_text_in_ports_keys_and_subtrees(tmp_path, text):
    body = (
        f'<Sequence name="{text}"><Say text="{text}"/><SetBlackboard output_key="k" value="{text}"/><Say text="{{k}}"/>'
        f'<SubTree ID="Inner" given="{text}"/></Sequence>'
    )
    assert said(tmp_path, body, tree("Inner", '<Say text="{given}"/>'), version="4.8") == [text] * 3


@given(st.text(), st.text(min_size=1, max_size=20).filter(lambda key: key != "<<"))
@example("word " * 30 + "end", "description")
def test_any_text_survives_as_a_value_a_key_and_a_comment(text, key):
    text, key = normal(text), normal(key)
    data = {"flow": {key: text}, "block": Remarked({key: Remarked(text, [text])}, [text]), "list": [text]}
    (parsed,) = parser.parse(document(data, [text]), "file").documents
    assert parsed.plain() == {"flow": {key: text}, "block": {key: text}, "list": [text]}


def test_keys_with_impossible_names_stay_apart(tmp_path):
    keys = ["time", "time_", "a-b", "a_b", "a b", "class", "_x", "x", "3d", "True", "self"]
    sets = "".join(f'<SetBlackboard output_key="{key}" value="v{n}"/>' for n, key in enumerate(keys))
    reads = "".join(f'<Say text="{{{key}}}"/>' for key in keys)
    assert said(tmp_path, f"<Sequence>{sets}{reads}</Sequence>") == [f"v{n}" for n in range(len(keys))]


MODEL = """
<Action ID="Drive">
  <input_port name="speed" type="double" default="0.5">How fast.</input_port>
  <input_port name="laps" type="unsigned int"/>
  <input_port name="lights" type="bool"/>
  <input_port name="label" type="std::string"/>
  <input_port name="goal" type="Pose" default="{home}"/>
  <output_port name="error" type="int"/>
  <inout_port name="fuel" type="double"/>
</Action>
<Condition ID="IsNear"/><Decorator ID="Throttle"/><Control ID="Sequence"/>
"""


def test_a_model_gives_tasks_their_types_and_directions(tmp_path):
    body = '<Drive speed="2" laps="3" lights="1" label="12" error="{=}" fuel="{@tank}"/>'
    assert imported(tmp_path, xml(body, models=MODEL)).tasks == ["Drive", "IsNear", "Throttle"]
    ports = {"speed": 2, "laps": 3, "lights": True, "label": "12", "error": "error", "fuel": "shared.tank"}
    assert content(tmp_path)["root"] == {"Drive": {**ports, "goal": "=home"}}
    parameters = content(tmp_path, "tasks/Drive")["parameters"]
    assert [p["type"] for p in parameters.values()] == ["number", "integer", "boolean", "text", "any", *["output"] * 2]
    assert parameters["speed"] == {"type": "number", "default": 0.5, "description": "How fast."}
    assert content(tmp_path, "tasks/IsNear")["instant"]
    assert content(tmp_path, "tasks/Throttle")["control"]


def test_a_use_that_the_model_does_not_foresee_widens_the_task(tmp_path):
    result = imported(tmp_path, xml('<Drive speed="fast" gear="2" laps="" fuel="3.5"/>', models=MODEL))
    told = " ".join(warning.message for warning in result.warnings if warning.location.line == 3)
    assert all(words in told for words in ("here it is 'fast'", "no port 'gear'", "'laps' is empty"))
    assert content(tmp_path)["root"]["Drive"] == {"speed": "fast", "gear": "2", "fuel": "fuel", "goal": "=home"}
    assert content(tmp_path)["blackboard"]["fuel"] == 3.5


def test_a_subtree_model_gives_the_ports_that_a_call_leaves_out(tmp_path):
    model = '<SubTree ID="Inner"><input_port name="word" default="hello"/></SubTree>'
    assert said(tmp_path, '<SubTree ID="Inner"/>', tree("Inner", '<Say text="{word}"/>'), model) == ["hello"]


@pytest.mark.parametrize("id", ["Succeed", "sequence", "wait", "timeout", "name", "children", "GiveOrder"])
def test_a_custom_node_does_not_become_a_built_in_of_its_name(tmp_path, id):
    result = imported(tmp_path, xml(f"<{id}/>"))
    assert result.tasks == [content(tmp_path)["root"]] == [f"Imported{id[0].upper()}{id[1:]}"]
    assert any(f"'{id}' became" in warning.message for warning in result.warnings)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<Unknown/>", "inferred from its uses"),
        ('<A _onHalted="x := 1"/>', '_onHalted="x := 1" is left out'),
        ('<Script code="x := 6 ^ 3"/>', "no bitwise '^'"),
        ('<A _skipIf="x = 3"/>', "cannot assign"),
        ('<ScriptCondition code="color == RED"/>', "set 'RED'"),
        ('<TryCatch catch_on_halt="true"><A/><B/></TryCatch>', "'catch_on_halt' is left out"),
        ("""<Script code="x := 'a'; y := x > 1"/>""", "as text and as a number"),
        ('<Sequence><SetBlackboard output_key="x" value="1st"/><A _post="x += 1"/></Sequence>', "as text and as a"),
        ('<Script code="@x := 1"/>', "Every actor"),
        ('<WasEntryUpdated entry="{x}"/>', "does not count the writes"),
        ('<LoopInt queue="{q}" value="{v}"><A/></LoopInt>', "only known at run time"),
        ('<Parallel success_count="{n}"><A/><B/></Parallel>', "only known at run time"),
        ("<Parallel><A/><B/></Parallel>", "every child is ticked"),
        ("<ReactiveSequence><A/><B/></ReactiveSequence>", "first interrupts"),
        ("<SequenceWithMemory><A/><B/></SequenceWithMemory>", "resumes where it failed"),
        ('<Repeat num_cycles="0"><A/></Repeat>', "never runs"),
        ('<Timeout msec="5"><A/></Timeout>', "game time"),
        ('<Sequence colour="red"><A/></Sequence>', 'colour="red"'),
        ('<UnsetBlackboard key="x"/>', "set to null"),
        ('<A _skipIf="true"/>', "no SKIPPED"),
    ],
)
def test_a_difference_is_told_with_its_line_and_kept_as_a_comment(tmp_path, body, words):
    result = imported(tmp_path, xml(body))
    assert [warning.location.line for warning in result.warnings if words in warning.message] == [3]
    written = " ".join(" ".join(file.read_text(encoding="utf-8").replace("#", "").split()) for file in result.files)
    assert "source.xml:3: " in written
    assert words in written


@pytest.mark.parametrize(
    ("start", "expression"),
    [
        ('<Script code="x := 1; x += 2"/>', "x == 3"),
        ('<Drive error="{x}"/>', "x == 3"),
        ('<Drive fuel="{x}"/>', "abs(x - 3) <= 1.19e-07"),
        ("<AlwaysSuccess/>", "abs(x - 3) <= 1.19e-07"),  # the game sets it
    ],
)
def test_equality_has_a_tolerance_unless_both_sides_are_whole(tmp_path, start, expression):
    imported(tmp_path, xml(f'<Sequence>{start}<ScriptCondition code="x == 3"/></Sequence>', models=MODEL))
    assert content(tmp_path)["root"]["sequence"][1] == {"condition": expression}


def test_an_editors_attribute_does_not_change_the_meaning(tmp_path):
    result = imported(tmp_path, xml('<AlwaysSuccess _collapsed="true" colour="red"/>'))
    assert [("_collapsed" in w.message, w.topic.changes_meaning) for w in result.warnings] == [
        (False, True),
        (True, False),
    ]


def test_a_script_that_its_tolerances_make_too_long_gets_its_task(tmp_path):
    imported(tmp_path, xml(f'<ScriptCondition code="{" || ".join(["x == 1"] * 100)}"/>'))
    assert content(tmp_path, "tasks/ScriptCondition")["instant"]


def test_every_long_task_whose_inputs_change_is_named_and_the_advice_is_given_once(tmp_path):
    nodes = ['<Script code="a := 1; b := 2"/>', '<A x="{a}" y="{b}"/>', '<B x="{fixed}"/>', '<C x="{b}"/>']
    result = imported(tmp_path, xml("<Sequence>" + "\n".join(nodes) + "</Sequence>"))
    first, second = (warning for warning in result.warnings if "once" in warning.message)
    assert first.message.startswith("A gets 'a' and 'b' once, when it enters. To follow")
    assert (second.location.line, second.message) == (6, "C gets 'b' once, when it enters")


def test_a_script_that_cannot_be_converted_is_kept_as_text(tmp_path):
    imported(tmp_path, xml('<Script code="x := 6 ^ 3"/>'))
    assert content(tmp_path)["root"] == {"Script": {"code": "x := 6 ^ 3"}}


def test_timers_count_milliseconds_of_game_time(tmp_path):
    body = (
        '<Sequence><Sleep msec="1500"/><Delay delay_msec="1000"><Timeout msec="1000"><A/></Timeout></Delay></Sequence>'
    )
    imported(tmp_path, xml(body))
    log = run(tmp_path, {"A": "R"}, 8, dt=0.5)
    assert [calls for _, calls, _ in log] == [[]] * 5 + [["start A"], ["tick A"], ["tick A", "halt A"]]
    assert log[-1][0] == "FAILURE"


def test_counts_and_times_can_come_from_keys(tmp_path):
    body = '<SetBlackboard output_key="n" value="2"/><Repeat num_cycles="{n}"><A/></Repeat><Sleep msec="{n}"/>'
    imported(tmp_path, xml(f"<Sequence>{body}</Sequence>"))
    log = run(tmp_path, {"A": "S"}, 3)
    assert log == [("RUNNING", ["start A"], []), ("RUNNING", ["start A"], []), ("SUCCESS", [], [])]


def test_comments_names_and_descriptions_are_kept(tmp_path):
    body = '<!-- above -->\n<Inverter name="outer"><A name="inner" _description="why"/> <!-- beside -->\n</Inverter>'
    imported(tmp_path, xml(body))
    assert (
        (tmp_path / "out/Main.yaml")
        .read_text(encoding="utf-8")
        .endswith(
            "# above\nroot:\n  name: outer\n  sequence:\n    # beside\n"
            "    - name: inner\n      description: why\n      A: {}\n      result: invert\n"
        )
    )


def test_a_tree_at_the_depth_limit_imports_and_one_that_grows_past_it_is_refused(tmp_path):
    assert imported(tmp_path / "fits", xml("<Sequence>" * 199 + "<A/>" + "</Sequence>" * 199)).trees == ["Main"]
    start = '<Sequence _post="x := 1" _successIf="x" _skipIf="x" _while="x">'
    with pytest.raises(treeai.AssetError, match=r"source.xml:2:1: error: cannot import 'Main': .*too deep"):
        imported(tmp_path / "grows", xml(start * 199 + "<A/>" + "</Sequence>" * 199))


def test_a_use_with_children_overrules_a_model_that_has_a_leaf(tmp_path):
    result = imported(tmp_path, xml("<IsNear><AlwaysSuccess/></IsNear>", models=MODEL))
    assert ["despite its model" in warning.message for warning in result.warnings] == [True]
    assert content(tmp_path, "tasks/IsNear") == {"task": "IsNear", "control": True}


def test_any_attribute_may_have_a_bare_less_than_or_ampersand(tmp_path):
    body = """<!-- <Say text="open --><Say text="<-"/><Say name='a > b' text = 'x &y; &lt; & <z/>'/>"""
    assert said(tmp_path, f"<Sequence>{body}</Sequence>") == ["<-", "x &y; < & <z/>"]
