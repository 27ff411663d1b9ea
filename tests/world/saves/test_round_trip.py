import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from tests.world.saves.worlds import FORMAT_1, busy_world, copy_of, future, observed
from treeai._assets.assets import library_of
from treeai._scenarios.play import Play
from treeai._world.world import systems_of

ENGINES = st.sampled_from(["compiled", "py_trees"])


@settings(max_examples=20)
@given(st.integers(0, 60), st.integers(0, 99), ENGINES, ENGINES, st.booleans())
def test_every_built_in_goes_on_as_it_would_have(ticks, seed, saved_on, restored_on, kill):
    world = busy_world(saved_on, seed)
    future(world, ticks)
    if kill:
        world.remove("foe0")
        world.remove("s0")
    copy = copy_of(world, restored_on)
    assert future(copy) == future(world)


@pytest.fixture(scope="module")
def project():
    return treeai.load_project(Path(__file__).parents[3])


@pytest.mark.parametrize("name", ["squad_skirmish", "lane_battle"])
@settings(max_examples=10)
@given(share=st.floats(0.02, 0.9), seed=st.integers(0, 999), engine=ENGINES)
def test_a_shipped_battle_has_the_same_remaining_run(project, name, share, seed, engine):
    scenario = library_of(project).find("scenario", name)
    whole = Play(scenario, project, seed)
    expected = [observed(whole.world) for _ in whole.ticks()]
    cut = int(share * len(expected))
    play = Play(scenario, project, seed)
    for _ in zip(range(cut + 1), play.ticks(), strict=False):
        pass
    world = play.world = copy_of(play.world, engine)
    waiting = [entry for entry in scenario.timeline if entry.at > world.time + 1e-9]
    for remaining in expected[cut:]:
        assert observed(world) == remaining
        systems_of(world).runtime.advance(scenario.step)
        for entry in [entry for entry in waiting if entry.at <= world.time + 1e-9]:
            waiting.remove(entry)
            play._apply(entry)
        systems_of(world).tick()


def test_saving_changes_nothing():
    saved, untouched = busy_world(), busy_world()
    for _ in range(15):
        saved.save(io.StringIO())
        saved.tick(0.1)
        untouched.tick(0.1)
    assert future(saved) == future(untouched)


def test_a_save_in_format_1_opens_and_goes_on(engine):
    world = treeai.World.restore(FORMAT_1 / "save.json", treeai.load(FORMAT_1 / "assets.yaml"), engine=engine)
    for _ in range(50):
        world.tick(0.1)
    juggler, captain = world.actor("juggler").brain, world.actor("captain").brain
    assert {
        "time": world.time,
        "shared": world.shared,
        "juggler": json.loads(json.dumps(juggler.blackboard)),
        "slow": world.actor("slow").brain.blackboard["total"],
        "captain": [captain.state, captain.blackboard],
        "orders": [str(actor.order) for actor in world.actors if actor.unit],
        "next_random": world.random.random(),
    } == json.loads((FORMAT_1 / "five_seconds_later.json").read_text(encoding="utf-8"))
