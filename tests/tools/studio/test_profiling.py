"""The Profile tab, and its requests."""

import pytest

from tests.tools.studio.hosts import InGame, InScenario
from tests.tools.studio.pages import expect
from treeai._world.world import probe_of

TEXT = """\
behavior_tree: guard
root: {condition: time < 100}
---
scenario: watch
duration: 10
step: 1
actors: [{id: a, brain: guard}]
"""


@pytest.mark.parametrize("kind", [InGame, InScenario])
def test_it_times_the_ticks_from_start_to_stop(host, kind):
    studio = host(kind, TEXT)
    assert studio.page("profile.report") is None
    studio.page("profile.start")
    studio.step(2)
    assert studio.page("profile.report")["ticks"] == 2
    studio.page("profile.stop")
    studio.step(1)

    report = studio.page("profile.report")
    assert (report["ticks"], [row["name"] for row in report["trees"]]) == (2, ["guard"])
    assert probe_of(studio.world).timer is None


def test_an_edit_starts_the_profile_again(host):
    studio = host(InScenario, TEXT)
    studio.page("profile.start")
    studio.step(2)
    studio.edit("100", "200")

    assert [row["name"] for row in studio.page("profile.report")["nodes"]] == ["condition: time < 200"]


def test_a_game_that_the_studio_leaves_is_not_profiled(host):
    studio = host(InGame, TEXT)
    studio.page("profile.start")
    studio.studio._running._debugger.detach()

    assert probe_of(studio.world).timer is None


def test_the_tab_plays_the_run_and_leads_to_the_line(page, open_studio, write):
    open_studio(write(TEXT.replace("time < 100", "\"'<b>' != ''\""))).set_speed(1000)
    page.click("#show-profile")
    page.click("#profile-toggle")
    expect(page.locator("#profile .summary b")).to_contain_text("over 10 ticks")
    expect(page.locator("#profile .nodes .what")).to_contain_text("<b>")
    page.click("#profile-toggle")
    expect(page.locator("#profile-toggle")).to_have_text("Start")
    page.click("#profile .nodes .place")
    expect(page.locator("#show-edit")).to_have_attribute("aria-pressed", "true")
