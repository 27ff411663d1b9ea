"""Recognising py_trees' XML, and what its random trees do not reach: files, ports, keys and errors."""

import importlib
import json
from pathlib import Path

import pytest

import treeai
from tests.tools.importer.trees import content, imported, load_warnings, tree
from treeai._tools.importer.importing import import_xml

pytestmark = pytest.mark.usefixtures("clear_blackboard")


def xml(body, others="", stated=""):
    return (
        f'<root {stated} main_tree_to_execute="Main">\n<BehaviorTree ID="Main">\n{body}\n</BehaviorTree>{others}</root>'
    )


def ours(body, others=""):
    return xml(f'<Sequence memory="true">{body}</Sequence>', others)


@pytest.mark.parametrize(
    ("text", "is_py_trees"),
    [
        (xml('<Sequence memory="false"><A/></Sequence>'), True),
        (xml('<Parallel policy="success_on_one"><A/></Parallel>', stated='BTCPP_format="4"'), True),
        (xml('<Repeat num_success="2"><A/></Repeat>'), True),
        (xml("<Selector><A/></Selector>"), True),
        (xml("<sequence><A/></sequence>"), True),
        (xml('<Condition status="SUCCESS"><A/></Condition>'), True),
        (xml("<A/>", '<Import src="other.xml"/>'), True),
        (xml("<Selector><A/></Selector>", stated='BTCPP_format="4"'), False),
        (xml("<Selector><ForceSuccess><A/></ForceSuccess></Selector>"), False),
        (xml('<Retry><Condition ID="A"/></Retry>'), False),
        (xml('<Sequence><A memory="false"/></Sequence>'), False),
    ],
)
def test_the_dialect_is_told_from_what_only_py_trees_writes(tmp_path, text, is_py_trees):
    assert bool(imported(tmp_path, text).read_as_py_trees) == is_py_trees


def test_a_file_that_could_be_either_names_the_option_that_settles_it(write, treeai_cli):
    write(xml("<Parallel><A/><B/></Parallel>"), "a.xml")
    assert "pass --from py_trees" in treeai_cli("import", "a.xml", "-o", "one").output
    assert treeai_cli("import", "a.xml", "-o", "two", "--from", "py_trees").output.startswith("Read as py_trees' XML")
    assert "parallel:" in Path("one/Main.yaml").read_text() and "race:" in Path("two/Main.yaml").read_text()
    assert treeai_cli("validate", "--strict", "two").exit_code == 0
    assert treeai_cli("import", "a.xml", "-o", "x", "--from", "py_trees", "--btcpp", "3").exit_code == 2


def test_imports_are_followed_even_in_a_cycle_and_files_that_come_along_share_the_dialect(write):
    main = write(xml('<Sequence><SubTree ID="B"/><subtree ID="C"/></Sequence>', '<Import src="b.xml"/>'), "a.xml")
    write(f'<root><Include file="a.xml"/><import src="c.xml"/>{tree("B", "<Go/>")}</root>', "b.xml")
    searched = write(f"<root>{tree('C', '<Parallel><Go/><Go/></Parallel>')}</root>", "elsewhere/c.xml")
    assert import_xml([main], Path("one")).placeholders == ["C"]
    assert len(import_xml([main, searched], Path("out")).read_as_py_trees) == 3
    assert "race" in str(content(".", "C"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<Parallel policy="success_on_selected"><A/></Parallel>', "selects no children"),
        ('<EternalGuard condition="x"><A/></EternalGuard>', "In YAML it is 'while'"),
        ('<Retry num_failures="many"><A/></Retry>', "must be a whole number"),
        ("<Retry><A/></Retry>", "needs the port 'num_failures'"),
        ('<Inverter colour="red"><A/></Inverter>', "no argument 'colour'"),
        ("<Inverter><A/><A/></Inverter>", "takes 1 child"),
        ('<A text="hello {name}"/>', "braces go only around a key's name"),
    ],
)
def test_what_py_trees_refuses_is_an_error_at_its_line(tmp_path, body, message):
    with pytest.raises(treeai.AssetError, match=rf"source.xml:3:\d+: error: .*{message}"):
        imported(tmp_path, ours(body))


def test_unknown_behaviours_keep_their_literals_and_their_names(tmp_path):
    imported(tmp_path, ours('<Action op="=" n="3" code="03" on="True" _own="1.5"/><Count/>'))
    assert content(tmp_path)["root"]["sequence"] == [
        {"Action": {"op": "\\=", "n": 3, "code": "03", "on": True, "_own": 1.5}},
        "Count",
    ]
    assert load_warnings(tmp_path) == []


def test_for_each_and_status_to_blackboard_warn_of_their_differences(tmp_path, registry):
    say = '<StatusToBlackboard variable_name="said"><Say text="{stop}"/></StatusToBlackboard>'
    found = imported(tmp_path, ours(f'<ForEach source_key="/stops" target_key="stop">{say}</ForEach>'))
    assert all(any(words in one.message for one in found.warnings) for words in ("next item", "nothing writes 'said'"))
    said = []
    registry.task(lambda ctx, text=None: said.append(text) or True, name="Say")
    world = treeai.World(treeai.load(tmp_path / "out", registry=registry))
    world.spawn(brain="Main", blackboard={"stops": ["a", "b"]})
    world.tick(1)
    assert said == ["a", "b"]


PLUGIN = """
import enum
from py_trees.common import Status
from py_trees.ports import BehaviourWithPorts, PortInformation as Port

class Gait(enum.Enum):
    SLOW = 1

class Walk(BehaviourWithPorts, register=False):
    INPUT_PORTS = {"code": Port(str), "route": Port(list[float]), "quiet": Port(bool)}
    OUTPUT_PORTS = {"seen": Port(str)}

    def __init__(self, name: str, gait: Gait, **kwargs):
        super().__init__(name, **kwargs)
        self.gait = gait

    def update(self):
        self._set_output("seen", repr([self.gait.name, *map(self.get_input, self.INPUT_PORTS)]))
        return Status.SUCCESS

def register(registry):
    registry.task(Walk, instant=True)
"""


def blackboard_after_a_tick(brain):
    with treeai.World(treeai.load_project(".")) as world:
        actor = world.spawn(brain=brain)
        world.tick(1)
        assert actor.brain.status is treeai.Status.SUCCESS
        return dict(actor.brain.blackboard)


def test_a_projects_own_behaviours_give_the_directions_and_types_of_their_ports(write, treeai_cli):
    write(PLUGIN, "walking.py")
    write("plugins: [walking]", "treeai.yaml")
    walk = '<Walk gait="1" code="{code}" route="1;2.5" quiet="yes" seen="{seen}"/>'
    write(ours('<SubTree ID="Go" seen="{report}"/>', f'<BehaviorTree ID="Go" code="7">{walk}</BehaviorTree>'), "a.xml")
    assert json.loads(treeai_cli("import", "a.xml", "-o", "trees", "--json").output)["diagnostics"] == []
    assert treeai_cli("validate", "--strict").exit_code == 0
    assert blackboard_after_a_tick("Main") == {"report": "['SLOW', '7', [1.0, 2.5], True]"}


@pytest.mark.parametrize(
    ("attribute", "message"),
    [
        ('qiet="yes"', "Walk has an unknown attribute 'qiet'. Did you mean 'quiet'?"),
        ('gait="fast"', "'gait' of Walk is Gait, and cannot be 'fast'"),
    ],
)
def test_what_a_registered_behaviour_refuses_is_an_error_as_in_py_trees(write, treeai_cli, attribute, message):
    write(PLUGIN, "walking.py")
    write("plugins: [walking]", "treeai.yaml")
    write(ours(f"<Walk {attribute}/>"), "a.xml")
    result = treeai_cli("import", "a.xml", "-o", "trees")
    assert result.exit_code == 2 and not Path("trees").exists()
    assert f"a.xml:3:25: error: {message}" in result.output


@pytest.mark.parametrize(("name", "key"), [("xml_tree", "final_message"), ("nested_subtrees", "mission_done_report")])
def test_py_trees_own_demos_compute_the_same_after_an_import(write, treeai_cli, name, key):
    from py_trees.blackboard import Blackboard
    from py_trees.parsers.behaviour_tree_xml import parse_behaviour_tree_xml

    demo = importlib.import_module(f"py_trees.demos.ports.{name}")
    source = Path(demo.__file__).with_suffix(".xml")
    classes = {name: value for name, value in vars(demo).items() if hasattr(value, "INPUT_PORTS")}
    parse_behaviour_tree_xml(str(source), node_registry=classes).tick_once()
    calls = "".join(f"    registry.task(demo.{name})\n" for name in classes)
    write(f"import {demo.__name__} as demo\ndef register(registry):\n{calls}", "demo_plugin.py")
    write("plugins: [demo_plugin]", "treeai.yaml")
    assert treeai_cli("import", source, "-o", "trees", "--from", "py_trees").exit_code == 0
    # The demos sign their text with the behaviour's name, to which py_trees' parser adds those of its parents.
    expected = Blackboard.get(f"/{key}").replace("MainSeq.Composer1.ComposeSeq.", "")
    assert blackboard_after_a_tick("MainTree")[key] == expected
