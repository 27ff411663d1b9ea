"""Random structural edits to running trees, through a reload and a restore."""

import io
from contextlib import suppress
from random import Random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from tests.behavior.random_trees import REGISTRY, Referee, load, projects, spawn
from tests.world.patches import random_games
from tests.world.saves.worlds import FORMAT_1, busy_world
from treeai._world.world import systems_of

BYSTANDER = {
    "state_tree": "bystander",
    "blackboard": {"n": 0},
    "states": [
        {"name": "A", "tasks": [{"wait": 3}], "transitions": [{"outcome": "any", "to": "B"}]},
        {"name": "B", "tasks": [{"set": {"n": "=n + 1"}, "cooldown": 5}], "transitions": [{"after": 2, "to": "A"}]},
    ],
}
any_project = st.sampled_from(["behavior_tree", "state_tree"]).flatmap(projects)


def edited(documents, random, registry=REGISTRY, untouched=()):
    return random_games.edited(documents, random, lambda attempt: load([*attempt, *untouched], registry))


def started(documents, seed, engine, mischief=0.0):
    referee = Referee(seed, mischief)
    world = treeai.World(load([*documents, BYSTANDER], REGISTRY), seed=seed, engine=engine, on_error="fail")
    spawn(world, referee), spawn(world, referee)
    world.spawn("bystander", brain="bystander", components=[referee])
    seen(world, 1 + seed % 5)
    return world, referee


def seen(world, ticks):
    frames = []
    for _ in range(ticks):
        for actor in world.actors:
            actor.components[0].stopped.clear()  # a brain that restarted itself may run again in a new tick
        world.tick(1)
        frames.append({a.id: (a.brain.status, a.brain.state, dict(a.brain.blackboard)) for a in world.actors})
    return frames


def restored(world, assets, referee, engine="compiled"):
    file = io.StringIO()
    world.save(file)
    file.seek(0)
    components = {actor.id: [referee] for actor in world.actors}
    return treeai.World.restore(file, assets, engine=engine, components=components)


def unpaired(referee):
    """An edit may put side by side what excluded each other, so only the pairing of enters and exits is held to."""
    never_exited = [place for places in referee.entered.values() for place in places]
    return [*never_exited, *(fault for fault in referee.broken if "not entered" in fault)]


@settings(max_examples=settings().max_examples // 2)
@given(any_project, st.integers(0, 999), st.sampled_from([0.0, 0.1]))
def test_a_reload_pairs_every_enter_with_an_exit_alike_on_both_engines(documents, seed, mischief):
    assets = edited(documents, Random(seed), untouched=[BYSTANDER])
    runs = []
    for engine in ("compiled", "py_trees"):
        world, referee = started(documents, seed, engine, mischief)
        world.reload(assets)
        runs.append((seen(world, 6), referee.calls))
        world.close()
        assert unpaired(referee) == []
    assert runs[0] == runs[1]


@settings(max_examples=settings().max_examples // 4)
@given(any_project, st.integers(0, 999), st.sampled_from(["compiled", "py_trees"]))
def test_a_brain_whose_trees_are_not_edited_goes_on_as_it_would(documents, seed, engine):
    world, _ = started(documents, seed, engine)
    world.reload(edited(documents, Random(seed), untouched=[BYSTANDER]))
    expected = [frame["bystander"] for frame in seen(started(documents, seed, engine)[0], 8)]
    assert [frame["bystander"] for frame in seen(world, 8)] == expected


@settings(max_examples=settings().max_examples // 3)
@given(any_project, st.integers(0, 999), st.sampled_from(["compiled", "py_trees"]))
def test_an_edit_that_means_nothing_changes_nothing(documents, seed, engine):
    described = [{**asset, "description": "edited"} for asset in documents]
    plain, expected = started(documents, seed, engine)
    world, referee = started(documents, seed, engine)
    assert world.reload(load([*described, BYSTANDER], REGISTRY)) == []
    assert (seen(world, 8), referee.calls) == (seen(plain, 8), expected.calls)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_no_claim_or_order_outlives_its_session(seed):
    documents = list(yaml.safe_load_all((FORMAT_1 / "assets.yaml").read_text(encoding="utf-8")))
    assets = edited(documents, Random(seed), registry=None)
    world = busy_world(seed=seed)
    for _ in range(3 + seed):
        world.tick(0.1)
    twin = restored(world, assets, None)
    world.reload(assets)
    for one in (world, twin):
        for _ in range(2):
            contexts = {session.context for session in one.tactics.sessions}
            assert {claim.order.owner for claim in systems_of(one).tactics.ledger} <= contexts
            assert {actor.order.owner for actor in one.actors if actor.order} <= {None, *contexts}
            for _ in range(10):
                with suppress(treeai.RunError):  # an edit may make a node wrong
                    one.tick(0.1)
        one.close()
        assert list(systems_of(one).tactics.ledger) == []
