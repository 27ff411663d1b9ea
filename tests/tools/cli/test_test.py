import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

GUARD = """
behavior_tree: guard
root:
  reactive_selector:
    - name: Escape
      while: self.health < 25
      Flee:
    - Patrol
"""
SCENARIO = """---
scenario: {name}
step: 1
duration: 2
mocks: {{Patrol: running, Flee: running}}
actors: [{{id: npc, brain: guard, properties: {{health: 100}}}}]
expect:
  - {expectation}
"""
PLUGIN = """
import treeai

class Sticky(treeai.Task):
    def tick(self, ctx):
        return treeai.Status.RUNNING

    def exit(self, ctx, outcome):
        raise KeyError("stuck\\x01")

def register(registry):
    registry.task(Sticky)
    count = iter(range(100))
    registry.function(lambda: next(count), name="calls_so_far")
"""


def scenario(name, expectation="{at: 1, calls: [tick Patrol]}"):
    return SCENARIO.format(name=name, expectation=expectation)


@pytest.fixture
def project(write):
    write("assets: [ai]", "treeai.yaml")
    write(GUARD, "ai/guard.yaml")
    write(scenario("guard_walks") + scenario("guard_rests"), "ai/good.yaml")
    write(
        scenario("broken", "{at: 1, calls: [tick Flee]}  # wrong") + "---\n{scenario: demo, duration: 1}", "ai/bad.yaml"
    )


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ([], ["broken", "guard_walks", "guard_rests"]),
        (["guard_rests"], ["guard_rests"]),
        (["scenario:guard_rests"], ["guard_rests"]),
        (["guard_*", "guard_rests"], ["guard_walks", "guard_rests"]),
        (["ai/good.yaml:guard_walks", "ai/bad.yaml"], ["guard_walks", "broken"]),
    ],
)
def test_scenarios_are_chosen_by_path_or_name(project, treeai_cli, arguments, names):
    result = treeai_cli("test", "--json", *arguments)
    assert [entry["name"] for entry in json.loads(result.stdout)["scenarios"]] == names
    assert result.exit_code == ("broken" in names)


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("guard_wlks", "Did you mean 'guard_walks'?"),
        ("demo", "has no expectations"),
        ("ai/guard.yaml", "found no scenario"),
        ("ai/missing.yaml", "no such file"),
    ],
)
def test_finding_nothing_is_an_error(project, treeai_cli, argument, words):
    result = treeai_cli("test", argument)
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_failure_shows_its_line_and_the_nodes_that_led_there(project, treeai_cli, engine):
    assert treeai_cli("test", "broken", "--engine", engine).stdout.splitlines() == [
        "FAIL  broken",
        "  ai/bad.yaml:8: at 1s",
        "      - {at: 1, calls: [tick Flee]}  # wrong",
        "    expected: the calls [tick Flee]",
        "    actual:   [tick Patrol]",
        "    what led there, for npc:",
        "      1s, the nodes of its brain:",
        "        reactive_selector -> running  ai/guard.yaml:3",
        "          Escape (Flee) -> failure, stopped by while: self.health < 25  ai/guard.yaml:6",
        "          Patrol -> running  ai/guard.yaml:7",
        "      1s, the decisions of its brain:",
        "        Escape was refused by its while: `self.health < 25` is false, where self.health is 100"
        "  ai/guard.yaml:5",
        "0 passed, 1 failed",
    ]


def test_junit_tells_failures_from_errors_and_stays_well_formed(project, write, treeai_cli):
    write(PLUGIN, "sticky.py")
    write(
        "{behavior_tree: t, root: Sticky}\n---\n"
        "{scenario: <raises>, duration: 0, actors: [{id: a, brain: t}], expect: [{always: true}]}",
        "ai/sticky.yaml",
    )
    result = treeai_cli("test", "--plugin", "sticky", "--junit", "out/junit.xml")
    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "1"]
    assert "what led there" in suite.find("testcase[@name='broken']/failure").text
    assert "raised at sticky.py:8" in suite.find("testcase[@name='<raises>']/error").text
    assert result.exit_code == 1


def test_a_failure_that_does_not_repeat_still_fails_and_says_so(write, treeai_cli):
    write(PLUGIN, "counting.py")
    file = write("{scenario: s, duration: 0, expect: [{at: 0, that: calls_so_far() > 0}]}")
    result = treeai_cli("test", file, "--plugin", "counting")
    assert result.exit_code == 1
    assert "a second run went differently" in result.stdout


def test_warnings_from_a_run_are_shown_once_and_do_not_fail_it(write, treeai_cli):
    file = write("""
        {command: hold, target: none}
        ---
        scenario: s
        duration: 1
        actors: [{id: rock}]
        timeline: [{at: 0, actor: rock, order: {command: hold}}]
        expect: [{at: 1, orders: {rock: null}}]
    """)
    result = treeai_cli("test", file)
    assert result.exit_code == 0
    assert result.stdout.count("assets.yaml:6:12: warning:") == 1


@pytest.mark.parametrize(("least", "status"), [(66, 0), (66.6, 0), (67, 1), (100, 1)])
def test_coverage_under_the_limit_fails(project, treeai_cli, least, status):
    result = treeai_cli("test", "guard_walks", "--fail-under", least)
    assert "ai/guard.yaml:6: the node Escape (Flee) never ran\ncoverage 66.6%: 2/3 nodes" in result.stdout
    assert result.exit_code == status


def test_a_graph_is_shaded_only_while_something_is_unreached(project, write, treeai_cli):
    treeai_cli("test", "guard_walks", "--coverage-graphs", "partly")
    write(scenario("guard_hurt", "{at: 1, calls: [tick Flee]}").replace("100", "1"), "ai/hurt.yaml")
    treeai_cli("test", "guard_*", "--coverage-graphs", "fully")
    partly, fully = (Path(name, "behavior_tree.guard.svg").read_text(encoding="utf-8") for name in ("partly", "fully"))
    assert "UNREACHED" in partly
    assert "UNREACHED" not in fully
