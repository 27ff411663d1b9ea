import subprocess
import sys

import pytest

from tests.tools.graphs.samples import GUARD, NPC, SQUAD


@pytest.fixture
def project(write):
    write("assets: [trees, plans]", "treeai.yaml")
    write(f"{GUARD}---{NPC}", "trees/both.yaml")
    write(SQUAD, "plans/squad.yaml")


pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize("asset", ["npc", "state_tree:npc", "trees/both.yaml:npc"])
def test_an_asset_is_printed_as_text(treeai_cli, asset):
    result = treeai_cli("graph", asset)
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "npc: state_tree")
    assert "guard" not in result.stdout


def test_a_file_shows_all_its_trees_and_plans(treeai_cli):
    output = treeai_cli("graph", "plans/squad.yaml").stdout
    assert "combat: plan" in output and "squad: behavior_tree" in output
    assert "skirmish: scenario" not in output


def test_no_asset_or_a_folder_shows_dependencies(treeai_cli):
    assert "uses → combat: plan" in treeai_cli("graph").stdout
    assert treeai_cli("graph", "trees").stdout == "npc: state_tree\nguard: behavior_tree\n"


@pytest.mark.parametrize(
    ("extension", "sign"),
    [("SVG", b"<svg"), ("png", b"PNG"), ("dot", b"digraph"), ("mmd", b"flowchart"), ("graphml", b"<graphml")],
)
def test_the_extension_picks_the_format(treeai_cli, tmp_path, extension, sign):
    assert treeai_cli("graph", "guard", "-o", f"new/folder/g.{extension}").exit_code == 0
    assert sign in (tmp_path / f"new/folder/g.{extension}").read_bytes()[:500]


def test_a_picture_can_be_piped_and_nothing_else_is_said():
    done = subprocess.run([sys.executable, "-m", "treeai", "graph", "npc", "--format", "png"], capture_output=True)
    assert (done.returncode, done.stdout[:4], done.stderr) == (0, b"\x89PNG", b"")


def test_expand_shows_what_is_named(treeai_cli):
    assert "Attack" not in treeai_cli("graph", "squad").stdout
    assert "Attack: batch" in treeai_cli("graph", "squad", "--expand").stdout


@pytest.mark.parametrize("command", [["graph", "guard"], ["diff", "guard", "npc"]])
@pytest.mark.parametrize("name", ["trees/both.yaml", "other.YML"])
def test_no_output_replaces_a_yaml_file(treeai_cli, write, command, name):
    file = write(f"{GUARD}---{NPC}", name)
    before = file.read_bytes()
    result = treeai_cli(*command, "-o", name, "--format", "text")
    assert (result.exit_code, file.read_bytes()) == (2, before)
    assert "is a YAML file" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gaurd"], "Did you mean 'guard'?"),
        (["missing.yaml"], "there is no such file"),
        (["trees/both.yaml:squad"], "unknown asset 'squad'"),
        (["guard", "-o", "guard.pdf"], "cannot tell the format"),
    ],
)
def test_a_mistake_is_explained(treeai_cli, arguments, message):
    result = treeai_cli("graph", *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_only_pictures_need_pygraphviz(write, treeai_cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    file = write("behavior_tree: guard\nroot: Succeed")
    for format in ("text", "dot", "mermaid", "graphml"):
        assert "Succeed" in treeai_cli("graph", file, "--format", format).stdout
    for format in ("svg", "png"):
        result = treeai_cli("graph", file, "--format", format)
        assert result.exit_code == 1 and "need the package pygraphviz" in result.stderr
