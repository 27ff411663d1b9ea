"""The studio knows of a scenario's expectations what `treeai test` knows."""

from tests.tools.studio.hosts import InScenario

ASSETS = """\
{behavior_tree: count, blackboard: {n: 0}, root: {set: {n: =n + 1}}}
---
scenario: counting
step: 1
duration: 5
actors: [{id: a, brain: count}]
expect:
  - {at: 1, actor: a, that: n == 2}
  - {at: 2, actor: a, that: n == 2}
  - {by: 4, actor: a, that: n == 4}
  - {always: time < 4}
  - {always: time < 9}
  - {at: 2.5, that: time > 0}
"""
OPEN = (None, None)


def results(studio):
    return [(one["passed"], one["time"]) for one in studio.page("scenario.expectations")]


def test_each_is_settled_in_its_tick_and_explained_as_by_treeai_test(host, treeai_cli):
    studio = host(InScenario, ASSETS)
    studio.step(2)
    assert results(studio) == [(True, 1), (False, 2), OPEN, OPEN, OPEN, OPEN]
    studio.run()
    assert results(studio) == [(True, 1), (False, 2), (True, 3), (False, 4), (True, 5), (False, 5)]
    reports = [one["report"] for one in studio.page("scenario.expectations") if not one["passed"]]
    assert "what led there, for a" in reports[0]
    assert " ".join("\n".join(reports).split()) in " ".join(treeai_cli("test", studio.path).output.split())


def test_a_breakpoint_stops_for_each_failure_and_an_edit_judges_again(host):
    studio = host(InScenario, ASSETS)
    studio.page("debug.set_breakpoint", kind="expectation")
    assert (studio.run(), studio.hits) == (2, ["expected: n == 2; actual: it is false, where n is 3"])
    studio.edit("at: 2, actor: a, that: n == 2", "at: 2, actor: a, that: n == 3")
    assert (results(studio)[1], studio.hits) == ((True, 2), [])
    assert [studio.run(), studio.run(), len(studio.hits)] == [4, 5, 1]


def test_what_an_error_cuts_off_has_neither_passed_nor_failed(host):
    studio = host(InScenario, ASSETS.replace("n + 1", "n + (2 - time) / (2 - time)"))
    assert (studio.run(), results(studio)) == (2, [(True, 1), *[OPEN] * 5])
