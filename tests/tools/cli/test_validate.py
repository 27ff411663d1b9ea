import json
import subprocess
import sys
from pathlib import Path

import pytest

GUARD = "behavior_tree: guard\nroot: Succeed\n"
IDLE_KEY = "behavior_tree: idle\nblackboard: {ammo: 1}\nroot: Succeed\n"
CALLER = "behavior_tree: caller\nroot: {subtree: guard}\n"


def test_an_error_shows_its_line_and_a_caret(write, treeai_cli):
    write("behavior_tree: guard\nroot: KeepRuning\n", "trees/guard.yaml")
    result = treeai_cli("validate", "trees")
    assert result.exit_code == 2
    assert result.output.splitlines() == [
        "trees/guard.yaml:2:7: error: unknown task 'KeepRuning'. Did you mean 'KeepRunning'?",
        "    root: KeepRuning",
        "          ^",
        "1 file checked: 1 error, 0 warnings",
    ]


def test_a_warning_fails_only_when_strict(write, treeai_cli):
    file = write(IDLE_KEY)
    assert treeai_cli("validate", file).exit_code == 0
    result = treeai_cli("validate", "--strict", "--json", file)
    report = json.loads(result.output)
    assert (result.exit_code, report["valid"], report["errors"], report["warnings"]) == (2, False, 0, 1)
    assert report["diagnostics"][0].items() >= {"file": "assets.yaml", "line": 2, "column": 14}.items()


def test_files_stand_alone_without_a_project(write, treeai_cli):
    guard, caller = write(GUARD, "a.yaml"), write(CALLER, "b.yaml")
    assert "unknown tree 'guard'" in treeai_cli("validate", ".").output
    assert treeai_cli("validate", caller, "--assets", guard).exit_code == 0


def test_a_projects_files_share_their_names(write, treeai_cli):
    write("assets: [trees]", "treeai.yaml")
    write(GUARD, "trees/deep/a.yml")
    assert treeai_cli("validate", write(CALLER, "trees/b.yaml")).exit_code == 0
    write(GUARD, "trees/c.yaml")
    output = treeai_cli("validate").output
    assert all(words in output for words in ("duplicate tree 'guard'", "trees/c.yaml:1", "trees/deep/a.yml:1"))


def test_a_file_outside_the_projects_folders_finds_its_own_assets_first(write, treeai_cli):
    write("assets: [trees]", "treeai.yaml")
    write(GUARD, "trees/a.yaml")
    assert treeai_cli("validate", write(f"{GUARD}---\n{CALLER}", "draft.yaml")).exit_code == 0


def test_only_the_files_that_were_asked_for_are_warned_of(write, treeai_cli):
    write("assets: [trees]", "treeai.yaml")
    write(IDLE_KEY, "trees/idle.yaml")
    assert treeai_cli("validate", "--strict", write(GUARD, "trees/guard.yaml")).exit_code == 0
    assert treeai_cli("validate", "--strict").exit_code == 2


@pytest.mark.parametrize(
    ("project", "words"),
    [
        ("asets: [.]", "Did you mean 'assets'?"),
        ("assets: [treees]", "no folder 'treees'"),
        ("assets: trees", "Write [trees]"),
        ("plugins: [no_such_game]", "cannot load the plugin 'no_such_game'"),
        ("plugins: [no_such_game.py]", "without '.py'"),
        ("policy: tight", "unknown capacity policy 'tight'"),
        ("format: 2\nfuture: 1", "made by a newer treeai"),
    ],
)
def test_a_mistake_in_the_project_file_is_located(project, words, write, treeai_cli):
    write(project, "treeai.yaml")
    write(GUARD)
    result = treeai_cli("validate")
    assert result.exit_code == 2
    assert result.output.startswith("treeai.yaml:1:")
    assert words in result.output
    assert f"    {project.splitlines()[0]}" in result.output
    assert "1 error," in result.output


def test_a_missing_path_is_refused(write, treeai_cli):
    result = treeai_cli("validate", "nowhere")
    assert (result.exit_code, "no such file" in result.output) == (2, True)


def test_validating_the_shipped_assets_imports_nothing_heavy():
    script = """if True:
        import sys
        from treeai._tools.cli.main import cli
        cli(["validate", "--strict"], standalone_mode=False)
        print(sorted({"dask", "numpy", "py_trees", "pygraphviz", "scipy"} & sys.modules.keys()))
    """
    root = Path(__file__).parents[3]
    run = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True, check=True)
    assert run.stdout.splitlines()[-1] == "[]"
