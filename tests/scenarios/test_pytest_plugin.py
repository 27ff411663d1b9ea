import os
import subprocess
import sys

import pytest

GOOD = "{scenario: good, duration: 0, expect: [{always: time == 0}]}"
BAD = "{scenario: bad, duration: 0, expect: [{always: time == 1}]}"


def run_pytest(*arguments):
    """With only our plugin, for speed."""
    command = [sys.executable, "-m", "pytest", "-p", "_treeai_pytest", "-v", *arguments]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", errors="replace").stdout


def test_a_projects_scenarios_run_beside_its_python_tests(write):
    write("assets: [ai]", "treeai.yaml")
    write(f"{GOOD}\n---\n{BAD}\n---\n{{scenario: demo, duration: 0}}", "ai/tests.yaml")
    write(BAD.replace("bad", "outside"), "cases/other.yaml")
    write("def test_python(): pass", "test_game.py")
    output = run_pytest()
    assert "ai/tests.yaml::good PASSED" in output
    assert "ai/tests.yaml::bad FAILED" in output
    assert "actual:   it is false, where time is 0" in output
    assert "1 failed, 2 passed" in output


def test_invalid_assets_are_one_collection_error(write):
    write("assets: [ai]", "treeai.yaml")
    write(GOOD, "ai/good.yaml")
    write("{behavior_tree: t, root: Suceed}", "ai/tree.yaml")
    output = run_pytest()
    assert "ai/tree.yaml:1:26: error: unknown task 'Suceed'" in output
    assert " 1 error in " in output


def test_outside_a_project_it_collects_and_imports_nothing(write):
    write(BAD, "bad.yaml")
    write("import sys\ndef test_unimported(): assert 'treeai' not in sys.modules", "test_other.py")
    assert "= 1 passed in" in run_pytest()


@pytest.mark.slow
def test_scenarios_are_collected_from_folders_that_pytest_skips_by_name(write):
    write("assets: [., .hidden]", "treeai.yaml")
    for index, folder in enumerate(["build", "ai/dist/build", ".hidden", "dist/old"]):
        write(GOOD.replace("good", f"good{index}"), f"{folder}/tests.yaml")
    write("def test_copy(): assert False", "build/test_copy.py")
    write("raise SystemExit", "build/conftest.py")
    assert "= 4 passed in" in run_pytest()
    assert "= 2 passed in" in run_pytest("--ignore=dist/old", "--ignore=.hidden")
    assert "= 1 passed in" in run_pytest("ai/dist")


def test_control_characters_in_a_name_are_escaped(write):
    write("assets: [.]", "treeai.yaml")
    write(r'{scenario: "a\e[2J", duration: 0, expect: [{at: 0, actor: "b\e[2J", status: success}]}')
    output = run_pytest()
    assert r"b\x1b[2J" in output and "\x1b" not in output
