import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from queue import Queue

import pytest

from tests.trace.replay.samples import extent_of
from treeai._systems.lanes.view import shade

ROOT = Path(__file__).parents[3]

GUARD = """
behavior_tree: guard
blackboard: {limit: 25}
root:
  reactive_selector:
    - {while: self.health < limit, Flee: {}}
    - Patrol
---
scenario: flees
seed: 1
step: 1
duration: 2
mocks: {Patrol: running, Flee: [running, success]}
actors:
  - {id: npc, brain: guard, properties: {health: 100}}
timeline:
  - {at: 1, actor: npc, set: {self.health: 10}}
expect:
  - {at: 2, actor: npc, status: success}
"""

LANES = """
scenario: lanes
duration: 0
lanes: {count: 3}
actors:
  - {id: a, side: left, position: [0, 1], properties: {power: 100}}
  - {id: b, side: right, position: [0, 1], properties: {power: 50}}
  - {id: c, side: right, position: [0, 79], properties: {power: 5}}
"""


def tree(root, scenario="duration: 1", actors="[{id: npc, brain: t}]"):
    return f"behavior_tree: t\nroot: {root}\n---\nscenario: s\nactors: {actors}\n{scenario}\n"


def words(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_a_short_story_is_told_in_full(write, treeai_cli):
    result = treeai_cli("run", write(GUARD))
    assert result.exit_code == 0
    assert words(result) == [
        "flees, seed 1",
        "",
        "0s the world starts with npc",
        "npc: runs Patrol",
        "1s npc: runs Flee",
        "2s npc: succeeds after Flee",
        "",
        "It ended at 2s, when the time ran out.",
        "npc: health 10",
        "",
        "The expectation held.",
    ]


def test_a_failed_expectation_is_shown_with_its_line(write, treeai_cli):
    result = treeai_cli("run", write(GUARD.replace("limit: 25", "limit: 5")), "--seed", 1)
    assert result.exit_code == 1
    assert "assets.yaml:18" in result.stdout
    assert "FAIL: 1 of 1" in result.stdout


@pytest.mark.parametrize("departure", [("--seed", 2), ("--set", "limit=3")])
def test_expectations_are_not_judged_for_another_run(write, treeai_cli, departure):
    result = treeai_cli("run", write(GUARD.replace("limit: 25", "limit: 5")), *departure)
    assert result.exit_code == 0
    assert "not judged" in result.stdout


def test_json_has_the_whole_run(write, treeai_cli):
    run = json.loads(treeai_cli("run", write(GUARD), "--json", "--set", "limit=5").stdout)
    assert (run["seed"], run["time"], run["ended_by"], run["judged"]) == (1, 2, "duration", False)
    assert run["story"][1:] == [{"time": 0, "kind": "task", "actor": "npc", "text": "runs Patrol"}]
    assert run["actors"][0]["properties"] == {"health": 10}


def test_a_profile_is_added_to_the_same_run(write, treeai_cli):
    file = write(GUARD)
    plain, profiled = (json.loads(treeai_cli("run", file, "--json", *more).stdout) for more in ((), ["--profile"]))
    profile = profiled.pop("profile")
    assert profiled == plain
    assert (profile["ticks"], profile["trees"][0]["name"]) == (3, "guard")
    assert "guard" in treeai_cli("run", file, "--profile").stdout.removeprefix(treeai_cli("run", file).stdout)


def test_json_holds_no_number_that_json_lacks(write, treeai_cli):
    result = treeai_cli("run", write(tree("{set: {self.far: '=1e308 * 10', self.me: =self}}")), "--json")
    assert json.loads(result.stdout, parse_constant=pytest.fail)["actors"][0]["properties"] == {
        "far": "inf",
        "me": "npc",
    }


def test_an_error_at_run_time_ends_the_story(write, treeai_cli):
    result = treeai_cli("run", write(tree("{sequence: [{log: hello}, {wait: 0.5}, {condition: self.mood}]}")))
    assert result.exit_code == 1
    assert 'npc: "hello"' in result.stdout
    assert "It ended at 0.5s, on an error." in result.stdout
    assert "assets.yaml:2" in result.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["--set", "limt=1"],
        ["--watch", "--json"],
        ["--record", "x", "--report", "x"],
        ["--record", "."],
        ["--record", "assets.yaml"],
        ["--report", "assets.yaml"],
        ["--seed", "-1"],
    ],
)
def test_bad_usage_has_status_2(write, treeai_cli, arguments):
    assert treeai_cli("run", write(GUARD), *arguments).exit_code == 2


def test_text_is_never_markup_or_a_command_to_the_terminal(write, treeai_cli):
    result = treeai_cli("run", write(tree('{log: "[red]:smile:[/x] \\e[2J"}', "duration: 0")))
    assert "[red]:smile:[/x] \\x1b[2J" in result.stdout


def test_a_long_story_is_cut_short_unless_it_is_verbose(write, treeai_cli):
    file = write(tree("{log: =time}", "duration: 30"))
    assert len(words(treeai_cli("run", file))) < 80
    assert sum('npc: "' in line for line in words(treeai_cli("run", file, "--verbose"))) == 301


def test_a_crowd_shares_its_lines(write, treeai_cli):
    crowd = ", ".join(f"{{id: n{index}, brain: t}}" for index in range(100))
    result = treeai_cli("run", write(tree("KeepRunning", actors=f"[{crowd}]")))
    assert "n0, n1, n2, n3, n4, n5, n6, n7 and 92 more: runs KeepRunning" in words(result)


def test_the_lane_table_reads_without_colour(write, treeai_cli):
    result = treeai_cli("run", write(LANES))
    assert {"0 100 > 50 1 : 1 0.33", "1 . 0 : 0 0.50", "2 0 < 5 0 : 1 1.00"} <= set(words(result))
    assert "\x1b" not in result.stdout


def test_a_terminal_gets_the_lanes_in_colour(write, treeai_cli, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "COLORTERM": "truecolor", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("rich.console.WINDOWS", False)  # where rich would ask the console, and not these
    assert "48;2;200;40;40m" in treeai_cli("run", write(LANES)).stdout
    assert [shade(balance).split()[-1] for balance in (0, 0.5)] == ["rgb(30,80,200)", "rgb(125,55,155)"]


def test_record_and_report_write_their_files(write, treeai_cli):
    treeai_cli("run", write(GUARD), "--record", "out/run.rec")
    assert extent_of("out/run.rec") == (2, True)
    treeai_cli("run", write(GUARD), "--report", "run.html")
    treeai_cli("view", "out/run.rec", "-o", "viewed.html")
    assert Path("run.html").read_bytes() == Path("viewed.html").read_bytes()


@pytest.mark.slow
def test_every_process_prints_the_same_bytes():
    command = [sys.executable, "-m", "treeai", "run", "squad_skirmish"]
    first, second = (
        subprocess.run(command, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": n, "COLUMNS": n}, capture_output=True)
        for n in ("60", "200")
    )
    assert (first.returncode, first.stdout) == (0, second.stdout)


def test_watch_reloads_a_running_world_survives_a_broken_edit_and_runs_again(write):
    def edit(root, name="t"):
        text = tree(root, "duration: 600\nuntil: has_property(actor('npc'), 'done')", f"[{{id: npc, brain: {name}}}]")
        write(text.replace("tree: t", f"tree: {name}"), "draft").replace("assets.yaml")

    def wait_for(text):
        while text not in lines.get(timeout=60):
            pass

    edit("{sequence: [{log: first}, KeepRunning]}")
    lines, command = Queue(), [sys.executable, "-m", "treeai", "run", "assets.yaml", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        reader = threading.Thread(target=lambda: [lines.put(line) for line in process.stdout])
        reader.start()
        try:
            wait_for('"first"')
            edit("Sucede")
            wait_for("unknown task 'Sucede'")
            edit("{set: {self.done: true}}")
            for text in ("restarted npc", "It ended", "s, seed 0", "It ended at 0s", "Watching"):
                wait_for(text)
            edit("{sequence: [{log: again}, KeepRunning]}", name="renamed")
            wait_for('"again"')
        finally:
            process.kill()
            reader.join()
