import csv
import json
import random
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.scenarios.sweep.dice import ASSETS, write_project
from treeai._scenarios.sweep.design import read_varied

OUTPUT = Path("out.csv")


def roll(seed):
    return random.Random(seed).randint(1, 6)


FIRST_ONE = next(seed for seed in range(20) if roll(seed) == 1)


@pytest.fixture
def sweep(write, treeai_cli):
    write_project(write)
    return lambda *arguments, jobs=1, seeds=20: treeai_cli(
        "sweep", "dice", "--seeds", seeds, "--jobs", jobs, "-o", OUTPUT, *arguments
    )


def rows():
    with OUTPUT.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def test_there_is_a_row_for_each_seed_and_setting_in_order(sweep):
    assert sweep("--vary", "bonus=0,-1", "--set", "seed=7", seeds=3).exit_code == 0
    assert [(row["seed"], row["bonus"], row["total"]) for row in rows()] == [
        (str(seed), str(bonus), str(roll(seed) + bonus)) for seed in (7, 8, 9) for bonus in (0, -1)
    ]


@pytest.mark.slow
def test_any_number_of_jobs_gives_the_same_file_and_summary(sweep):
    arguments = ("--vary", "bonus=0,1", "--vary", "fragile=false,true", "--overwrite")
    alone, file = sweep(*arguments), OUTPUT.read_bytes()
    assert sweep(*arguments, jobs=2).stdout == alone.stdout
    assert OUTPUT.read_bytes() == file


def test_settings_are_compared_on_the_same_seeds(sweep):
    metrics = json.loads(sweep("--vary", "bonus=0,0.01,0.0", "--json").stdout)["metrics"]
    total, won = metrics["total"], metrics["won"]
    assert total["estimates"][0]["value"] == pytest.approx(sum(map(roll, range(20))) / 20)
    assert total["estimates"][0]["high"] > total["estimates"][1]["value"]  # unpaired, the gain would be lost
    assert [comparison["verdict"] for comparison in total["comparisons"]] == ["higher", "identical", "lower"]
    assert (won["kind"], won["comparisons"][0]["verdict"]) == ("rate", "within the noise")


def test_a_run_that_raises_is_a_row_with_its_error(sweep):
    result = sweep("--vary", "fragile=false,true")
    failed = [row for row in rows() if row["error"]]
    assert [int(row["seed"]) for row in failed] == [seed for seed in range(20) if roll(seed) == 1]
    assert failed[0]["error"].startswith("ai/dice.yaml:5: RuntimeError: the die broke")
    assert (len(rows()), failed[0]["total"], result.exit_code) == (40, "", 1)
    assert f"treeai run dice --seed {FIRST_ONE} --set fragile=true" in result.stdout
    assert sweep("--vary", "fragile=false,true").stdout == result.stdout


def test_text_never_acts_as_a_formula_or_as_markup(sweep):
    sweep("--vary", "player.label=@SUM(1),-x,+y,-2.5,<b>&", "--chart", "chart.svg", seeds=1)
    assert [row["player.label"] for row in rows()] == ["'@SUM(1)", "'-x", "'+y", "-2.5", "<b>&"]
    assert "player.label=<b>&" in [element.text for element in ElementTree.parse("chart.svg").iter()]


def test_an_expression_as_a_value_is_text_in_the_file(sweep):
    sweep("--vary", "behavior_tree.roller.blackboard.bonus==1+1", seeds=1)
    assert list(rows()[0].values())[1:3] == ["'=1+1", str(roll(0) + 2)]


def test_an_interrupted_sweep_keeps_its_rows_and_resumes(sweep, write):
    sweep("--set", "fragile=interrupt")
    whole, armed = OUTPUT.read_bytes(), write("", "armed")
    result = sweep("--set", "fragile=interrupt", "--overwrite")
    assert (result.exit_code, len(rows())) == (1, FIRST_ONE)
    assert "resumes" in result.stderr
    armed.unlink()
    assert f"has {FIRST_ONE} of the 20 runs" in sweep("--set", "fragile=interrupt").stderr
    assert OUTPUT.read_bytes() == whole


def test_a_row_that_was_cut_off_is_run_again(sweep):
    summary, whole = sweep().stdout, OUTPUT.read_bytes()
    OUTPUT.write_bytes(whole[:-30])
    assert (sweep().stdout, OUTPUT.read_bytes()) == (summary, whole)


def test_more_seeds_add_rows_and_fewer_lose_none(sweep):
    few, start = sweep(seeds=5).stdout, OUTPUT.read_bytes()
    sweep(seeds=9)
    assert sweep(seeds=5).stdout == few
    assert OUTPUT.read_bytes().startswith(start)
    assert len(rows()) == 9


@pytest.mark.parametrize(
    ("file", "text", "arguments"),
    [
        ("unused.txt", "", ["--set", "bonus=1"]),
        ("ai/dice.yaml", ASSETS.replace("bonus: 0", "bonus: 2"), []),
        ("dice_rules.py", "SIDES = 20", []),
        ("out.csv", "my,notes", []),
    ],
)
def test_a_file_from_anything_else_is_refused_and_kept(sweep, write, file, text, arguments):
    sweep(seeds=2)
    write(text, file)
    before, result = OUTPUT.read_bytes(), sweep(*arguments)
    assert (result.exit_code, OUTPUT.read_bytes()) == (2, before)
    assert "--overwrite" in result.stderr


@pytest.mark.parametrize("seeds", [4, 8])
def test_rows_from_before_an_edit_of_the_games_data_are_refused(sweep, write, seeds):
    write("from pathlib import Path\nSIDES = int(Path('sides.txt').read_text())", "dice_rules.py")
    write("6", "sides.txt")
    sweep(seeds=4)
    write("20", "sides.txt")
    del sys.modules["dice_rules"]
    before, result = OUTPUT.read_bytes(), sweep(seeds=seeds)
    assert (result.exit_code, OUTPUT.read_bytes()) == (2, before)
    assert "now gives another result" in result.stderr


def test_rows_from_before_an_edit_of_code_in_another_folder_are_refused(sweep, write, monkeypatch):
    write("from engine.dice import SIDES", "dice_rules.py")
    write("SIDES = 6", "src/engine/dice.py")
    monkeypatch.syspath_prepend("src")
    sweep(seeds=2)
    assert sweep(seeds=3).exit_code == 0
    write("SIDES = 6\nRARE_LUCK = 1", "src/engine/dice.py")
    assert "other settings, assets or plugins" in sweep().stderr


def test_a_file_that_has_been_sorted_is_refused(sweep):
    sweep(seeds=2)
    header, first, second = OUTPUT.read_bytes().splitlines(keepends=True)
    OUTPUT.write_bytes(header + second + first)
    assert "out.csv:2: error: this is not the row for seed 0" in sweep().stderr


def test_a_worker_that_dies_is_an_error_and_no_hang(sweep):
    result = sweep("--set", "fragile=crash", jobs=2)
    assert result.exit_code == 1
    assert "a worker process died" in result.stderr


def test_a_fixed_setting_wins_over_a_wider_one_that_is_varied(sweep):
    sweep("--vary", "bonus=1,2", "--set", "player.bonus=10", seeds=1)
    assert [row["total"] for row in rows()] == [str(roll(0) + 10)] * 2


def test_each_warning_from_loading_or_from_a_run_is_shown_once(sweep, write):
    refused = "timeline: [{at: 0, actor: player, order: {command: hold}}]\n---\n{command: hold, target: none}"
    write(ASSETS.replace("bonus: 0", "spare: 0, bonus: 0") + refused, "ai/dice.yaml")
    warnings = sweep("--vary", "timeline.0.at=0,9", "--vary", "bonus=0,1", seeds=2).stderr
    for words in ("'spare' is never used", "never runs", "player refuses 'hold'"):
        assert sum(words in line and ": warning: " in line for line in warnings.splitlines()) == 1


def test_the_command_to_see_an_error_works_outside_a_project(write, treeai_cli):
    write("{unit: scout}", "units.yaml")
    write("{scenario: s, duration: 0, actors: [{id: a, unit: scout}], metrics: {m: 1 / time}}", "my file.yaml")
    command = treeai_cli("sweep", "my file.yaml", "--assets", "units.yaml", "--seeds", 1).stdout.split("it: treeai ")[1]
    result = treeai_cli(*shlex.split(command))
    assert (result.exit_code, "in the metric m" in result.stdout) == (1, True)


def test_a_scenario_that_ignores_its_seed_gets_a_warning(sweep):
    assert "every seed gave the same" in sweep("--set", "metrics={length: time}").stdout


def test_a_scenario_outside_the_project_comes_before_its_namesake(sweep, write, treeai_cli):
    write("{scenario: dice, duration: 0, actors: [{id: p, brain: roller}], metrics: {own: shared.total}}", "own.yaml")
    result = treeai_cli("sweep", "own.yaml", "--seeds", 1, "--set", "bonus=10", "--json")
    assert json.loads(result.stdout)["metrics"]["own"]["estimates"][0]["value"] == roll(0) + 10


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--vary", "bonsu=1,2"], "Did you mean 'bonus'?"),
        (["--vary", "duration=1,soon"], "'duration=soon'"),
        (["--vary", "bonus"], "KEY=a,b,c"),
        (["--vary", "bonus=1,1"], "twice"),
        (["--vary", "seed=1,2"], "same seeds"),
        (["--vary", "total=1,2"], "two columns"),
        (["--vary", "bonus=1,2", "--set", "bonus=3"], "the same thing"),
        (["--set", "seed=-1"], "at least 0"),
        (["-o", "ai/dice.yaml", "--overwrite"], "a name for assets"),
        (["--set", "metrics={}"], "no metrics"),
        (["--chart", "chart.bmp"], ".svg"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(sweep, arguments, words):
    result = sweep(*arguments)
    assert (result.exit_code, OUTPUT.exists()) == (2, False)
    assert words in result.stderr


def test_commas_in_brackets_and_quotes_stay_in_their_value():
    assert read_varied(["k=[1, 2], 'a,b',min(1, 2)"]) == {"k": ["[1, 2]", "'a,b'", "min(1, 2)"]}
