"""Traps as the command line shows them. A case's first line gives the command, and words of its warnings."""

import json
import re
from pathlib import Path

import pytest

import treeai
from treeai._assets.assets import library_of
from treeai._core.diagnostics.warning_codes import Code
from treeai._scenarios.play import Play
from treeai._tools.importer.topics import Topic
from treeai._trace.traps.watching import watch_for_traps

ROOT = Path(__file__).parents[3]
CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize("case", sorted(CASES.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_case_warns_until_its_lines_are_ignored(case, write, treeai_cli):
    lines = case.read_text(encoding="utf-8").splitlines()
    command, words = re.match(r"# (\w+): (.*)", lines[0]).groups()

    def warnings():
        result = treeai_cli(command, "--plugin", "treeai.sandbox", write("\n".join(lines)))
        assert result.exit_code == 0, result.output
        return re.findall(r"assets.yaml:(\d+):\d+: warning: (.*) \[([a-z-]+)\]$", result.output, re.MULTILINE)

    found = warnings()
    assert [word for word in words.split(", ") if not any(word in message for _, message, _ in found)] == []
    for line, _, code in found:
        lines[int(line) - 1] += f"  # treeai: ignore[{code}]"
    assert warnings() == []


def test_a_test_shows_a_trap_and_still_passes(write, treeai_cli):
    text = (CASES / "phases_alternate.yaml").read_text(encoding="utf-8") + "expect: [{at: 1, that: true}]"
    result = treeai_cli("test", "--json", write(text))
    [scenario] = json.loads(result.stdout)["scenarios"]
    assert (result.exit_code, scenario["passed"]) == (0, True)
    assert [warning["code"] for warning in scenario["warnings"]] == ["state-loop"]


def test_the_shipped_project_draws_no_warning_and_watching_changes_no_run():
    assets = treeai.load_project(ROOT)
    assert assets.warnings == ()
    for scenario in library_of(assets).all("scenario"):
        endings = []
        for is_watched in (False, True):
            with Play(scenario, assets) as play:
                if is_watched:
                    watch_for_traps(play.world)
                times = list(play.ticks())
                actors = [(actor.id, actor.position, dict(actor.properties)) for actor in play.world.actors]
                endings.append((times, actors, play.world.random.random()))
                assert play.warnings == []
        assert endings[0] == endings[1]


def test_the_manual_has_each_code_and_no_other():
    page = (ROOT / "docs" / "reference" / "warnings.md").read_text(encoding="utf-8")
    documented = re.findall(r"^### `([a-z-]+)`$", page, re.MULTILINE)
    assert sorted(documented) == sorted([*Code, *(topic.code for topic in Topic)])
