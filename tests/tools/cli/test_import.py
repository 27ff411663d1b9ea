import json
from pathlib import Path

import pytest

from tests.tools.importer.trees import tree, xml


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def root(*parts):
    return '<root BTCPP_format="4">\n' + "\n".join(parts) + "\n</root>"


def test_the_folder_validates_as_it_is_and_its_trees_run_with_mocks(write, treeai_cli):
    write(xml('<Sequence><Open door="front"/><SubTree ID="Leave"/></Sequence>', '<include path="lib/a.xml"/>'), "m.xml")
    write(root('<include path="b.xml"/>', tree("Leave", '<SubTree ID="Walking"/>')), "lib/a.xml")
    write(root(tree("Walking", "<Walk/>")), "lib/b.xml")
    result = treeai_cli("import", "m.xml", "lib/b.xml", "-o", "out")
    assert result.exit_code == 0
    assert "m.xml:3:11: warning: no model has Open" in result.output
    assert "Imported 3 trees (Main, Leave, Walking) and 2 tasks into out" in result.output
    assert treeai_cli("validate", "--strict", "out").exit_code == 0
    write(
        """
        scenario: leaves
        duration: 0
        mocks: {Open: success, Walk: running}
        actors: [{id: a, brain: Main}]
        expect: [{at: 0, calls: [enter Open, tick Open, exit Open, enter Walk, tick Walk]}]
        """,
        "out/leaves.yaml",
    )
    assert treeai_cli("test", "out").exit_code == 0


def test_files_that_share_tree_ids_each_call_their_own(write, treeai_cli):
    for name in "ab":
        write(xml('<SubTree ID="Part"/>', tree("Part", "<AlwaysSuccess/>")), f"{name}.xml")
    report = json.loads(treeai_cli("import", "a.xml", "b.xml", "-o", "out", "--json").output)
    assert report["trees"] == ["Main", "Part", "b_Main", "b_Part"]
    assert [(d["file"], d["line"]) for d in report["diagnostics"]] == [("b.xml", 2), ("b.xml", 4)]
    assert "subtree: b_Part" in Path("out/b_Main.yaml").read_text(encoding="utf-8")
    assert treeai_cli("validate", "out").exit_code == 0


def test_no_id_leads_out_of_the_folder_or_onto_another_file(write, treeai_cli):
    ids = ["../up", "treeai", "NUL", ".hidden", "a", "A", "=x", "no", "12"]
    write(root(*(tree(id, "<AlwaysSuccess/>") for id in ids)), "m.xml")
    assert treeai_cli("import", "m.xml", "-o", "out").exit_code == 0
    assert len({path.name.casefold() for path in Path("out").glob("[!.]*.yaml")}) == len(ids) + 1
    assert f"{len(ids)} files checked: 0 errors" in treeai_cli("validate", "out").output


def test_text_that_looks_like_a_slip_is_quoted(write, treeai_cli):
    treeai_cli("import", write(xml('<A mode="None"/>'), "m.xml"), "-o", "out")
    assert 'mode: "None"' in Path("out/Main.yaml").read_text(encoding="utf-8")


def test_a_file_is_overwritten_only_with_force(write, treeai_cli):
    write(xml("<A/>"), "m.xml")
    treeai_cli("import", "m.xml", "-o", "out")
    assert treeai_cli("import", "m.xml", "-o", "out").exit_code == 2
    write(xml("<B/>"), "m.xml")
    write("assets: [.]  # edited\n", "out/treeai.yaml")
    write("# A note of our own.\n" + Path("out/Main.yaml").read_text(encoding="utf-8"), "out/Main.yaml")
    before = snapshot()
    result = treeai_cli("import", "m.xml", "-o", "out")
    assert (result.exit_code, snapshot()) == (2, before)
    assert "out/Main.yaml: error: this file exists already" in result.output
    assert treeai_cli("import", "m.xml", "-o", "out", "--force").exit_code == 0
    assert "root: B" in Path("out/Main.yaml").read_text(encoding="utf-8")
    assert "edited" in Path("out/treeai.yaml").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--force"]])
@pytest.mark.parametrize(("id", "file"), [("My tree", "b_My_tree"), ("My_tree", "My_tree_2"), ("my_tree", "my_tree_2")])
def test_a_tree_is_not_replaced_from_another_file(write, treeai_cli, options, id, file):
    write(root(tree("My tree", "<AlwaysSuccess/>")), "a.xml")
    write(root(tree(id, "<AlwaysFailure/>")), "b.xml")
    treeai_cli("import", "a.xml", "-o", "out")
    assert treeai_cli("import", "b.xml", "-o", "out", *options).exit_code == 0
    before = snapshot()
    assert b"Succeed" in before[Path("out/My_tree.yaml")] and b"Fail" in before[Path(f"out/{file}.yaml")]
    for source in ("a.xml", "b.xml"):
        assert "pass --force" in treeai_cli("import", source, "-o", "out").output
        assert (treeai_cli("import", source, "-o", "out", "--force").exit_code, snapshot()) == (0, before)


def test_a_write_that_fails_undoes_those_before_it(write, treeai_cli):
    write(xml("<A/>", tree("Other", "<A/>")), "m.xml")
    write("old", "out/Main.yaml")
    Path("out/tasks/A.yaml").mkdir(parents=True)
    before = snapshot()
    assert (treeai_cli("import", "m.xml", "-o", "out", "--force").exit_code, snapshot()) == (2, before)


def test_a_later_import_shares_the_tasks_that_agree_and_breaks_no_earlier_tree(write, treeai_cli):
    write(root(tree("One", '<Sequence><Same/><Go to="a"/></Sequence>')), "one.xml")
    write(root(tree("Two", '<Sequence><Same/><Go speed="1"/></Sequence>')), "two.xml")
    treeai_cli("import", "one.xml", "-o", "out")
    for options in ([], ["--force"]):
        report = json.loads(treeai_cli("import", "two.xml", "-o", "out", "--json", *options).output)
        assert report["tasks"] == ["Same", "ImportedGo"]
        assert treeai_cli("validate", "out").exit_code == 0


def test_inside_a_project_the_names_avoid_its_trees_and_the_sandbox(write, treeai_cli):
    write("assets: [trees]\nplugins: [treeai.sandbox]\n", "treeai.yaml")
    write("behavior_tree: Main\nroot: Succeed\n", "trees/mine.yaml")
    write(xml('<MoveTo room="kitchen"/>'), "robot.xml")
    report = json.loads(treeai_cli("import", "robot.xml", "-o", "trees/robot", "--json").output)
    assert report["files"] == ["trees/robot/robot_Main.yaml", "trees/robot/tasks/ImportedMoveTo.yaml"]
    assert treeai_cli("validate").exit_code == 0
    apart = treeai_cli("import", "robot.xml", "-o", "apart")
    assert "treeai.sandbox, where it is loaded, has a task MoveTo" in apart.output
    assert treeai_cli("validate", "apart").exit_code == 0
    assert treeai_cli("import", "robot.xml", "-o", ".").exit_code == 2


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "not well-formed"),
        (xml("<Sequence><A/>"), 4, "mismatched tag"),
        (xml('<A x="a/><B y="b"/>'), 3, "not well-formed"),
        ('<!DOCTYPE root [\n<!ENTITY a "b">]>' + xml("<A/>"), 2, "entity declarations"),
        ('<!DOCTYPE root SYSTEM "other.dtd">' + xml("<A/>"), 1, "external DTD"),
        ('<?xml version="1.0" encoding="nonsense"?>' + xml("<A/>"), 1, "encoding"),
        ("<html/>", 1, "not BehaviorTree.CPP"),
        ('<root BTCPP_format="3"/>', 1, "or 3 with --btcpp 3"),
        (root(), 1, "no <BehaviorTree>"),
        (root('<include path="bad.xml"/>'), 2, "cycle: bad.xml -> bad.xml"),
        (root('<include path="gone.xml"/>'), 2, "there is no file"),
        (xml('<SubTree ID="Main"/>'), 3, "cycle: Main -> Main"),
        (xml("<A/>", tree("Main", "<A/>")), 4, "duplicate tree"),
        (xml("<A/><B/>"), 2, "one top node"),
        (xml("<Sequence/>"), 3, "at least 1 child"),
        (xml("<Inverter><A/><B/></Inverter>"), 3, "takes 1 child"),
        (xml("<Repeat><A/></Repeat>"), 3, "needs the port 'num_cycles'"),
        (xml('<Sleep msec="soon"/>'), 3, "whole number"),
        (xml("<Action/>"), 3, "needs the attribute 'ID'"),
        (xml("<A>\n<A/></A>"), 4, "has no children here"),
        (xml("<Inverter>" * 300 + "<A/>" + "</Inverter>" * 300), 3, "too deep"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_input_is_refused_with_its_line_and_nothing_is_written(write, treeai_cli, text, line, words):
    write(text, "bad.xml")
    result = treeai_cli("import", "bad.xml", "-o", "out")
    assert result.exit_code == 2
    assert result.output.startswith(f"bad.xml:{line}:")
    assert words in result.output
    assert not Path("out").exists()


def test_warnings_are_grouped_and_those_that_change_meaning_come_first(write, treeai_cli):
    nodes = (
        [f"<Do{n}/>" for n in range(200)] + ['<Sleep msec="1"/>'] * 200 + [f'<SubTree ID="T{n}"/>' for n in range(20)]
    )
    write(xml("<Sequence>" + "\n".join(nodes) + "</Sequence>"), "m.xml")
    lines = treeai_cli("import", "m.xml", "-o", "out").output.splitlines()
    assert [line for line in lines[:-1] if not line.startswith(" ")] == [
        "Trees that are defined elsewhere (20 warnings, changes meaning)",
        "Timing (200 warnings, changes meaning)",
        "Guesses about custom nodes (200 warnings)",
    ]
    assert len(lines) < 35
    assert all(f"no file defines 'T{n}'" in lines[n + 1] for n in range(20))
    assert "20 placeholders (T0, T1, " in lines[-1]
    report = json.loads(treeai_cli("import", "m.xml", "-o", "again", "--json").output)
    assert report["placeholders"] == [f"T{n}" for n in range(20)]
    assert [d["changes_meaning"] for d in report["diagnostics"]] == [True] * 220 + [False] * 200


def test_a_placeholder_is_replaced_only_together_with_its_caller(write, treeai_cli):
    write(xml('<SubTree ID="Wash" dish="cup"/>'), "m.xml")
    write(root(tree("Wash", "<Scrub/>")), "wash.xml")
    treeai_cli("import", "m.xml", "-o", "apart")
    assert "(wash_Wash)" in treeai_cli("import", "wash.xml", "-o", "apart", "--force").output
    treeai_cli("import", "m.xml", "-o", "out")
    report = json.loads(treeai_cli("import", "m.xml", "wash.xml", "-o", "out", "--force", "--json").output)
    assert (report["trees"], report["placeholders"]) == (["Main", "Wash"], [])
    assert "root: Scrub" in Path("out/Wash.yaml").read_text(encoding="utf-8")
    assert [treeai_cli("validate", "--strict", folder).exit_code for folder in ("apart", "out")] == [0, 0]


def test_a_file_without_a_format_is_pointed_to_the_flag(write, treeai_cli):
    write(xml("<AlwaysSuccess/>", version="3"), "m.xml")
    assert "pass --btcpp 3" in treeai_cli("import", "m.xml", "-o", "a").output
    assert "with 0 warnings" in treeai_cli("import", "m.xml", "-o", "b", "--btcpp", "3").output


@pytest.mark.parametrize("version", ["2", "4.11", "5", "new", ""])
def test_an_unknown_version_is_refused(write, treeai_cli, version):
    result = treeai_cli("import", write(xml("<A/>"), "m.xml"), "-o", "out", "--btcpp", version)
    assert (result.exit_code, Path("out").exists()) == (2, False)
    assert "from 3 to 4.10" in result.output


def test_an_error_is_json_too(write, treeai_cli):
    write(root('<include path="b.xml"/>'), "a.xml")
    write(root('<include path="a.xml"/>'), "b.xml")
    result = treeai_cli("import", "a.xml", "-o", "out", "--json")
    report = json.loads(result.output)
    assert (result.exit_code, report["imported"], report["files"]) == (2, False, [])
    assert report["diagnostics"][0]["message"] == "these includes form a cycle: a.xml -> b.xml -> a.xml"
