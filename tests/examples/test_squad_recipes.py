"""The recipes for squads do what their comments say."""

from pathlib import Path

import pytest

import treeai

PROJECT = Path(__file__).parents[2] / "examples" / "recipes" / "squads"


@pytest.fixture(scope="module")
def assets():
    return treeai.load_project(PROJECT)


def test_each_recipe_has_a_scenario_that_passes(assets):
    failures = {name: list(treeai.run_scenario(assets, name).failures) for name in assets.names("scenario")}
    assert len(failures) == 7
    assert failures == {name: [] for name in failures}


def test_the_flankers_keep_their_first_orders(assets):
    assert treeai.run_scenario(assets, "the_flankers_keep_pace").metrics == {"reissued": 0}


def test_on_the_hard_level_both_raiders_go_for_the_farmer(assets):
    world = treeai.run_scenario(assets, "raid_on_the_farm", settings={"preset": "hard", "duration": 0}).world
    assert [world.actor(raider).order.target.id for raider in ("rex", "roy")] == ["farmer", "farmer"]
