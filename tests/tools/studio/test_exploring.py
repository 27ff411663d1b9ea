"""The Explore tab, from a start to a kept test."""

from pathlib import Path

import pytest

import treeai

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect

ARCHER = (Path(__file__).parents[2] / "scenarios/explore/planted/archer.yaml").read_text(encoding="utf-8")


def explore(page, runs):
    page.click("#show-explore")
    page.fill("#explore-runs", str(runs))
    page.get_by_role("button", name="Explore day").click()


def test_a_find_opens_in_debug_and_is_kept_as_a_test(page, write, open_studio):
    file = write(ARCHER)
    player = open_studio(file)
    explore(page, 200)
    expect(page.locator("#explore .progress")).to_have_text("1 findin 200 runs of day")
    expect(page.locator("#explore .story .input")).to_have_text(["0.25 sann is sent Fire", "4.50 sann is sent Dodge"])

    page.get_by_role("button", name="Open in Debug").click()
    expect(page.locator("#scenario")).to_have_value("day_find_1")
    expect(page.locator("li.expectation")).to_contain_text("it is false, where drawn is true")
    assert player.play.world.actor("ann").brain.state == "Rolling"
    assert file.read_text(encoding="utf-8") == ARCHER

    page.click("#show-explore")
    page.get_by_role("button", name="Keep as a test").click()
    expect(page.get_by_text("Kept as day_find_1")).to_be_visible()
    assert file.read_text(encoding="utf-8").startswith(ARCHER)
    assert not treeai.run_scenario(treeai.load(file), "day_find_1").passed
    expect(page.locator("#explore .remark")).to_have_count(0)

    write(file.read_text(encoding="utf-8").replace("after: 1s", "after: 2s"))
    expect(page.locator("#explore .remark")).to_contain_text("The assets have changed")


def test_a_stopped_search_keeps_its_finds(page, write, open_studio):
    open_studio(write(ARCHER))
    explore(page, 1_000_000)
    expect(page.locator("#explore .find")).to_have_count(1)
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#explore .progress")).to_contain_text("of 1,000,000 runs of day, stopped")
    expect(page.locator("#explore .find")).to_have_count(1)
