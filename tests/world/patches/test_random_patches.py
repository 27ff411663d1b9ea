"""Random games are saved at a random tick, and then edited or renamed. A restore and a reload must agree."""

import os
from functools import cache
from random import Random

import pytest

from tests.world.patches.random_games import Game, edited, load, project, renamed, text_of

SEEDS = range(600 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 36)
ENGINES = ("compiled", "py_trees")


def losses(game):
    return sorted(one.message for one in game.world.diagnostics if one.code == "state-lost")


def future(game):
    game.referee.calls.clear()
    return [game.seen(), *(game.step() for _ in range(7))], game.referee.calls


def held(game):
    """Each actor's active state, its order, and its keys with their values."""
    brains = {actor.id: actor.brain for actor in game.world.actors if actor.brain}
    return (
        {id: brain.state for id, brain in brains.items() if brain.state},
        {actor.id for actor in game.world.actors if actor.order},
        {(id, key): value for id, brain in brains.items() for key, value in brain.blackboard.items()},
    )


@cache
def check(seed):
    """Returns whether the patch touched running state: it stopped something, or changed the next seven ticks."""
    random = Random(seed)
    documents, other_brain = project(seed)
    assets = load(text_of(documents))
    live = Game.start(assets, other_brain, seed, random.choice(ENGINES))
    for _ in range(random.randint(1, 9)):
        live.step()
    is_rename = seed % 3 == 0
    patched = (
        load(renamed(text_of(documents), random))
        if is_rename
        else edited(documents, random, lambda one: load(text_of(one)))
    )
    save = live.save()
    control = live.restored(save, assets)
    twin = live.restored(save, patched, random.choice(ENGINES))

    states, orders, keys = held(live)
    live.referee.calls.clear()
    live.world.reload(patched)
    exits = list(live.referee.calls)
    assert twin.referee.calls == exits
    assert losses(twin) == losses(live)

    said = " ".join(losses(live))
    states_now, orders_now, keys_now = held(live)
    if is_rename:
        assert (said, exits) == ("", [])
        assert sorted(map(repr, keys_now.values())) == sorted(map(repr, keys.values()))
    else:
        depth = {id: path.count("/") for id, path in states_now.items()}
        assert said or not (
            exits or orders - orders_now or any(depth.get(id, -1) < states[id].count("/") for id in states)
        )
        for (id, key), value in keys.items():
            assert (id, key) in keys_now or value == 0 or f"the key '{key}'" in said

    expected, plain = future(live), future(control)
    assert future(twin) == expected
    assert expected[1] == plain[1] or not is_rename
    for game in (live, twin, control):
        game.world.close()
        assert game.unpaired() == []
    return bool(said) or expected != plain


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_restore_into_a_patch_and_a_reload_give_the_same_future(seed):
    check(seed)


@pytest.mark.slow
def test_most_patches_touch_running_state():
    touching = sum(map(check, SEEDS))
    print(f"{touching} of {len(SEEDS)} touch running state")
    assert touching > (0.5 if len(SEEDS) < 100 else 0.6) * len(SEEDS)  # any change to the trees draws a new sample
