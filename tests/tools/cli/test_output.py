import json
import logging
from pathlib import Path

import pytest

import treeai

# A window title, a cleared screen in 7 and in 8 bits, a carriage return, a delete and a right-to-left override.
TYPED = r"\e]0;x\a\e[2J\x9b2J\r\x7f\u202eZ"
NAME = "\x1b]0;x\x07\x1b[2J\x9b2J\r\x7f\u202eZ"
SHOWN = r"\x1b]0;x\x07\x1b[2J\x9b2J\r\x7f\u202eZ"

ASSETS = """
command: "go@"
target: any
---
unit: "unit@"
intents: {I: "go@"}
---
task: Task
description: "about@"
---
behavior_tree: "tree@"
root:
  name: "node@"
  RunTacticalAssignmentPlan:
    inline_plan: {batches: [{intent: I, name: "batch@"}]}
    assignee_sources: [SquadMembers]
    target_sources: [Context]
---
scenario: "s@"
duration: 0
actors: [{id: "a@", brain: "tree@", squad: q}, {id: "b@", unit: "unit@", squad: q}]
expect: [{at: 0, actor: "a@", status: failure}]
metrics: {m: 1 / time}
""".replace("@", TYPED)

COMMANDS = [
    ["run", "assets.yaml", "--verbose"],
    ["test", "--coverage"],
    ["explain", "assets.yaml", "--at", "0"],
    ["explain", "assets.yaml", "--at", "0", "--unit", f"b{NAME}"],
    ["diff", "empty.yaml", "assets.yaml"],
    ["tasks"],
    ["validate", "wrong.txt"],
    ["sweep", "assets.yaml", "--seeds", "1"],
]
WITHOUT_JSON = [
    ["graph"],
    ["graph", f"tree{NAME}"],
    ["graph", "--format", "mermaid"],
    ["diff", "empty.yaml", "assets.yaml", "--format", "markdown"],
    ["run", "wrong.txt"],
    ["explain", "assets.yaml", "--at", NAME],
    ["import", f"{NAME}.xml", "-o", "imported"],
]


@pytest.fixture
def project(write):
    write("assets: [.]", "treeai.yaml")
    treeai.load(write(ASSETS))  # or else each command would only print why it does not load
    write("", "empty.yaml")
    write(f'behavior_tree: t\nroot: {{subtree: "missing{TYPED}"}}', "wrong.txt")


def raw_controls(text):
    return {char for char in text if char != "\n" and not char.isprintable()}


@pytest.mark.parametrize("arguments", COMMANDS + WITHOUT_JSON, ids=ascii)
def test_a_command_escapes_control_characters(project, treeai_cli, arguments):
    output = treeai_cli(*arguments).output
    assert not raw_controls(output)
    assert "x1b" in output


@pytest.mark.parametrize("arguments", COMMANDS, ids=ascii)
def test_json_escapes_them_and_keeps_the_name(project, treeai_cli, arguments):
    output = treeai_cli(*arguments, "--json").stdout
    assert not raw_controls(output)
    assert json.dumps(NAME)[1:-1] in json.dumps(json.loads(output))


def test_junit_and_csv_hold_no_control_characters(project, treeai_cli):
    treeai_cli("test", "--junit", "out.xml")
    treeai_cli("sweep", "assets.yaml", "--seeds", 1, "-o", "out.csv")
    for name in ("out.xml", "out.csv"):
        text = Path(name).read_bytes().decode()
        assert "]0;x" in text and not raw_controls(text)


def test_a_line_feed_in_a_name_cannot_forge_a_verdict(write, treeai_cli):
    write(r'{scenario: "a\npass  b", duration: 0, expect: [{always: time == 0}]}')
    assert treeai_cli("test", "assets.yaml").stdout.splitlines() == [r"pass  a\npass  b", "1 passed, 0 failed"]


def test_joiners_and_wide_spaces_stay_as_typed(write, treeai_cli):
    name = "می\u200cرود\u3000見張り"
    write(f'{{scenario: "{name}", duration: 0, expect: [{{always: time == 0}}]}}')
    assert name in treeai_cli("test", "assets.yaml").stdout


def test_a_games_log_is_escaped_too(project, caplog):
    with caplog.at_level(logging.INFO), treeai.World(treeai.load("assets.yaml")) as world:
        world.spawn(f"a{NAME}", brain=f"tree{NAME}", squad="q")
        world.spawn(f"b{NAME}", unit=f"unit{NAME}", squad="q")
        world.tick(1)
        logging.getLogger("treeai").error("failed", exc_info=ValueError(NAME))
    assert f"a{SHOWN}: opened a session" in caplog.text
    assert f"ValueError: {SHOWN}" in caplog.text
    assert not raw_controls(caplog.text)
