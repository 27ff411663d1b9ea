import json

import pytest

from tests.git import git
from tests.tools.graphs.samples import GUARD, NPC

FASTER = GUARD.replace("1.5s", "1s")
REPORT = """behavior_tree guard
! changed reactive_selector / Fight / wait
!           duration: 1.5s → 1s

1 changed
"""


def commit():
    git("init")
    git("add", ".")
    git("commit", "-m", "Save")


@pytest.fixture
def files(write):
    return write(GUARD, "old.yaml").name, write(FASTER, "new.yaml").name


@pytest.fixture
def repository(write):
    write("assets: [trees]", "game/treeai.yaml")
    write(GUARD, "game/trees/guard.yaml")
    write(NPC, "game/trees/npc.yaml")
    write("behavior_tree: top\nroot: {subtree: npc}", "game/trees/top.yaml")
    commit()


def test_two_files_are_compared(treeai_cli, files):
    result = treeai_cli("diff", *files)
    assert (result.exit_code, result.stdout) == (0, REPORT)
    assert treeai_cli("diff", "old.yaml", "old.yaml").stdout == "no changes\n"


def test_json_gives_each_change_with_its_place(treeai_cli, files):
    edit = {"key": "duration", "old": "1.5s", "new": "1s"}
    path = ["reactive_selector", "Fight", "wait"]
    change = {"change": "changed", "path": path, "file": "new.yaml", "line": 12, "edits": [edit]}
    assert json.loads(treeai_cli("diff", *files, "--json").stdout) == {
        "same": False,
        "counts": {"added": 0, "removed": 0, "moved": 0, "changed": 1},
        "assets": [{"kind": "behavior_tree", "name": "guard", "change": "changed", "changes": [change]}],
    }


@pytest.mark.parametrize(("name", "sign"), [("d.svg", "1.5s → 1s"), ("d.md", "```mermaid"), ("d.json", '"edits"')])
def test_a_file_is_written_and_the_text_still_printed(treeai_cli, files, tmp_path, name, sign):
    assert treeai_cli("diff", *files, "-o", name).stdout == REPORT
    assert sign in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("folder", "arguments"),
    [
        (".", ["HEAD", "game/trees/guard.yaml"]),
        (".", ["HEAD:game/trees/guard.yaml", "game/trees/guard.yaml"]),
        (".", ["HEAD", "game"]),
        ("game", ["HEAD"]),
        ("game", ["HEAD", "guard"]),
        ("game", ["HEAD", "trees"]),
        ("game", ["HEAD:trees/guard.yaml"]),
        ("game", ["HEAD:game/trees/guard.yaml", "trees/guard.yaml"]),
    ],
)
def test_a_revision_is_compared_with_the_working_files(treeai_cli, repository, write, monkeypatch, folder, arguments):
    write(FASTER, "game/trees/guard.yaml")
    monkeypatch.chdir(folder)
    assert treeai_cli("diff", *arguments).output == REPORT


def test_two_revisions_are_compared(treeai_cli, repository, write, monkeypatch):
    write(FASTER, "game/trees/guard.yaml")
    commit()
    monkeypatch.chdir("game")
    assert treeai_cli("diff", "HEAD~1", "HEAD").output == REPORT


def test_a_file_outside_any_project_has_a_past_too(treeai_cli, files, write):
    commit()
    write(FASTER, "old.yaml")
    assert treeai_cli("diff", "HEAD", "old.yaml").output == REPORT


def test_an_old_tree_sees_the_assets_of_its_own_revision(treeai_cli, repository, write, tmp_path):
    (tmp_path / "game/trees/npc.yaml").unlink()
    write("behavior_tree: top\nroot: Succeed", "game/trees/top.yaml")
    (asset,) = json.loads(treeai_cli("diff", "HEAD", "game/trees/top.yaml", "--json").stdout)["assets"]
    places = [(change["change"], change["file"]) for change in asset["changes"]]
    assert places == [("removed", "HEAD:game/trees/top.yaml"), ("added", "game/trees/top.yaml")]


def test_moving_an_asset_to_another_file_is_no_change(treeai_cli, repository, tmp_path):
    (tmp_path / "game/trees/guard.yaml").rename(tmp_path / "game/trees/sentry.yaml")
    assert treeai_cli("diff", "HEAD", "game/trees/sentry.yaml").output == "no changes\n"


@pytest.mark.parametrize("arguments", [["HEAD"], ["HEAD", "."], ["HEAD", "treeai.yaml"], ["../before", "."]])
def test_a_whole_project_is_compared_with_its_project_file(treeai_cli, write, monkeypatch, arguments):
    for folder in ("before", "game"):
        write("assets: [trees]", f"{folder}/treeai.yaml")
        write(f"{GUARD}---\ncapacity_policy: few", f"{folder}/trees/guard.yaml")
        write("unit: imp", f"{folder}/units/imp.yaml")
    commit()
    monkeypatch.chdir("game")
    write("{plugins: [], assets: [trees]}  # the same", "game/treeai.yaml")
    assert treeai_cli("diff", *arguments).output == "no changes\n"
    write("assets: [trees, units]\nplugins: [treeai.sandbox]\npolicy: few", "game/treeai.yaml")
    assert treeai_cli("diff", *arguments, "-o", "change.dot").output.splitlines() == [
        "project treeai.yaml",
        "! changed treeai.yaml",
        "!           assets: [trees] → [trees, units]",
        "!           plugins: (none) → [treeai.sandbox]",
        "!           policy: (none) → few",
        "",
        "unit imp",
        "+ added   imp",
        "+           imp: unit",
        "",
        "1 added, 1 changed",
    ]
    assert treeai_cli("diff", "HEAD", "guard").output == "no changes\n"


@pytest.mark.parametrize("copy", ["../backup.yaml", "trees/a_copy.yaml", "trees/z_copy.yaml", "unlisted.yaml"])
def test_a_copy_is_read_as_a_version_of_the_other_file(treeai_cli, repository, write, monkeypatch, copy):
    monkeypatch.chdir("game")
    write("behavior_tree: top\nroot: {subtree: npc}\n---\nunit: imp", "game/trees/top.yaml")
    write("scenario: s\nduration: 0\nactors: [{id: a, unit: imp}]", "game/trees/needs_imp.yaml")
    write("behavior_tree: top\nroot: {subtree: guard}", f"game/{copy}")
    assert treeai_cli("diff", copy, "trees/top.yaml").output.endswith("1 added, 1 changed\n")
    assert treeai_cli("diff", "trees/top.yaml", copy).output.endswith("1 removed, 1 changed\n")
    assert treeai_cli("diff", "HEAD:trees/top.yaml", copy).output.endswith("npc → guard\n\n1 changed\n")
    write("behavior_tree: top\nroot: {subtree: gaurd}", f"game/{copy}")
    told = treeai_cli("diff", copy, "trees/top.yaml").stderr
    assert "Did you mean 'guard'" in told and "duplicate" not in told


def test_a_folder_that_was_empty_is_no_mistake_in_a_revision(treeai_cli, write):
    write("assets: [units]", "treeai.yaml")
    commit()
    write("unit: imp", "units/imp.yaml")
    assert treeai_cli("diff", "HEAD").output.endswith("1 added\n")


def test_an_error_in_a_revision_names_it(treeai_cli, write):
    write("behavior_tree: t\nroot: Nonsense", "t.yaml")
    commit()
    write("behavior_tree: t\nroot: Fail", "t.yaml")
    result = treeai_cli("diff", "HEAD", "t.yaml")
    assert result.exit_code == 2 and result.stderr.startswith("HEAD:t.yaml:2:7: error: unknown task")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["old.yaml"], "To compare two files, give both"),
        (["old.yaml", "missing.yaml"], "there is no such file"),
        (["nobranch", "new.yaml"], "'nobranch' is not a file, a git revision or"),
        (["HEAD:missing.yaml", "new.yaml"], "there is no asset at 'missing.yaml' in the revision 'HEAD'"),
        (["HEAD", ".."], "outside the git repository"),
        (["old.yaml", "new.yaml", "-o", "d.pdf"], "cannot tell the format"),
    ],
)
def test_a_mistake_is_explained(treeai_cli, files, arguments, message):
    commit()
    result = treeai_cli("diff", *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_task_that_has_gone_can_be_declared_from_outside(treeai_cli, write, monkeypatch):
    write("behavior_tree: t\nroot: Gone", "repository/t.yaml")
    declaration = write("task: Gone")
    monkeypatch.chdir("repository")
    commit()
    write("behavior_tree: t\nroot: Fail", "repository/t.yaml")
    assert treeai_cli("diff", "HEAD", "t.yaml", "--assets", declaration).output.endswith("1 added, 1 removed\n")
