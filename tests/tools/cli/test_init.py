import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_the_starter_project_is_the_repositorys_own_and_is_valid(treeai_cli, monkeypatch):
    result = treeai_cli("init", "my games/first")
    assert re.search("cd [\"']my games", result.output)
    monkeypatch.chdir("my games/first")
    for folder in ("trees", "plans", "scenarios"):
        assert contents(folder) == contents(ROOT / folder)
    assert treeai_cli("validate", "--strict").exit_code == 0


def test_the_editors_schemas_know_the_custom_task(treeai_cli):
    treeai_cli("init", ".")
    wiring = json.loads(Path(".vscode/settings.json").read_text(encoding="utf-8"))["yaml.schemas"]
    assert "Enrage" in "".join(Path(schema).read_text(encoding="utf-8") for schema in wiring)


@pytest.mark.parametrize("mine", ["trees/squad.yaml", "treeai.yaml", "plans"])
def test_nothing_is_written_if_a_file_is_in_the_way(treeai_cli, write, mine):
    write("mine", mine)
    result = treeai_cli("init", ".")
    assert result.exit_code == 2
    assert mine in result.output
    assert contents(".") == {mine: b"mine"}


def test_editor_settings_and_other_files_are_kept(treeai_cli, write):
    write("{}", ".vscode/settings.json")
    write("not: [valid", "trees/mine.yaml")
    result = json.loads(treeai_cli("init", ".", "--json").stdout)
    assert result["kept"] == [".vscode/settings.json"]
    assert "treeai.yaml" in result["written"]
    assert contents(".")[".vscode/settings.json"] == b"{}"


def test_a_second_time_writes_only_what_is_missing(treeai_cli):
    treeai_cli("init", "game")
    Path("game/my_game.py").unlink()
    assert json.loads(treeai_cli("init", "game", "--json").stdout)["written"] == ["my_game.py"]


def test_an_empty_project_leaves_the_names_of_the_battles_free(treeai_cli, write):
    assert "squad_skirmish" not in treeai_cli("init", ".", "--empty").output
    assert "Enrage" not in b"".join(contents(".").values()).decode()
    assert treeai_cli("tasks").exit_code == treeai_cli("validate", "--strict").exit_code == 0
    write("behavior_tree: squad\nroot: {MoveTo: {to: [1, 1]}}", "trees/mine.yaml")
    write("command: melee\ntarget: actor", "plans/mine.yaml")
    assert treeai_cli("validate", "--strict").exit_code == 0


def test_an_empty_project_never_replaces_the_starter(treeai_cli):
    treeai_cli("init", ".")
    before = contents(".")
    assert treeai_cli("init", ".", "--empty").exit_code == 2
    assert contents(".") == before
