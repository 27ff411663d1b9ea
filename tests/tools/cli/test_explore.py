"""`treeai explore`."""

import json
from pathlib import Path

import pytest

from treeai._scenarios.explore.trials import Trials

PUMP = (Path(__file__).parents[2] / "scenarios/explore/planted/pump.yaml").read_text(encoding="utf-8")
MENDED = PUMP.replace("self.level <= mark", "self.level < mark")


@pytest.fixture
def project(write):
    write("assets: [ai]", "treeai.yaml")
    return lambda text: write(text, "ai/pump.yaml")


def test_a_find_is_written_fails_and_passes_once_mended(project, write, treeai_cli):
    project(PUMP)
    write("# mine", "found/day_find_1.yaml")
    result = treeai_cli("explore", "day", "--runs", 50, "-o", "found")
    assert result.exit_code == 1
    assert "0.5s > p: self.level becomes 640" in result.stdout
    assert result.stdout.endswith("1 find in 50 runs\nTo test: treeai test found\n")
    assert Path("found/day_find_1.yaml").read_text(encoding="utf-8") == "# mine"
    assert "FAIL  day_find_2" in treeai_cli("test", "found").stdout
    project(MENDED)
    assert treeai_cli("test", "found").exit_code == 0
    result = treeai_cli("explore", "day", "--runs", 50, "-o", "more")
    assert result.exit_code == 0
    assert result.stdout.startswith("coverage 100%") and result.stdout.endswith("no find in 50 runs\n")
    assert not Path("more").exists()


def test_the_command_that_it_prints_tests_a_file_outside_a_project(write, treeai_cli):
    write(PUMP, "pump.yaml")
    command = treeai_cli("explore", "pump.yaml", "--runs", 50, "-o", "found").stdout.partition("To test: treeai ")[2]
    assert "FAIL  day_find_1" in treeai_cli(*command.split()).stdout


@pytest.mark.slow
def test_the_number_of_jobs_changes_nothing_and_the_seed_does(project, treeai_cli):
    project(PUMP.partition("\nexplore:")[0])
    options = [("-j", 1), ("-j", 2), ("--seed", 5)]
    one, two, other = (json.loads(treeai_cli("explore", "day", "--runs", 70, "--json", *o).stdout) for o in options)
    assert one == two != other
    assert one["inferred"].startswith("explore:") and one["finds"][0]["yaml"].startswith("scenario: day_find_1\n")


def test_ctrl_c_keeps_the_finds_so_far(project, treeai_cli, monkeypatch):
    project(PUMP)
    search = Trials.search

    def interrupted(self, trial, is_traced, known):
        if known:
            raise KeyboardInterrupt
        return search(self, trial, is_traced, known)

    monkeypatch.setattr(Trials, "search", interrupted)
    result = treeai_cli("explore", "day", "-j", 1, "-o", "found")
    assert result.exit_code == 1
    assert "1 find, interrupted after" in result.stdout
    assert "FAIL  day_find_1" in treeai_cli("test", "found").stdout


def test_a_task_without_code_is_an_invalid_asset_and_no_find(project, treeai_cli):
    project(PUMP.replace("mocks: {Rest: running}\n", "") + "---\ntask: Rest\n")
    result = treeai_cli("explore", "day")
    assert result.exit_code == 2
    assert "Rest" in result.stderr and "FIND" not in result.stdout


@pytest.mark.parametrize(
    ("symbol", "old"), [("state:ferry/Docked", "Docked"), ("key:ferry.waiting", "waiting"), ("task:Horn", "Horn")]
)
def test_a_rename_reaches_the_block_and_the_expectations(project, treeai_cli, symbol, old):
    text = (Path(__file__).parents[2] / "scenarios/explore/planted/ferry.yaml").read_text(encoding="utf-8")
    text += "    - {actor: {one_of: [a, b]}, set: {waiting: {one_of: [true, false]}}}\n  mocks: {Horn: [failure]}\n"
    file = project(text[text.index("state_tree") :] + "mocks: {Horn: success}\n---\ntask: Horn\n")
    result = treeai_cli("rename", symbol, "other")
    assert result.exit_code == 0, result.output
    assert old not in file.read_text(encoding="utf-8")
