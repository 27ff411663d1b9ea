"""Whichever way candidates are found, and through a save, senses give what a plain check of every pair does."""

import io
import math
import random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from treeai._world.world import systems_of

ASSETS = treeai.load_text(
    {
        "a.yaml": """
senses: foes
every: 0
sight: {range: =self.reach, lose_range: =self.reach + 2, cone: =self.cone, gain: 0.4, if: candidate.lit}
hold: 1s
decay: 0.3
---
{senses: fixed, extends: foes, sight: {range: 6, lose_range: 8, cone: 100}}
---
{senses: friends, extends: foes, notices: {team: same}}
---
{senses: marked, extends: foes, notices: {tags: [Mark]}}
---
{senses: marked_a, extends: foes, notices: {team: a, tags: [Mark]}}
"""
    }
)
NOTICES = {
    "foes": lambda me, other: other.team not in (None, me.team),
    "fixed": lambda me, other: other.team not in (None, me.team),
    "friends": lambda me, other: other.team is not None and other.team == me.team,
    "marked": lambda me, other: "Mark" in other.tags,
    "marked_a": lambda me, other: "Mark" in other.tags and other.team == "a",
}


def sees(me, other, was_seen, up):
    reach, cone = (6, 100) if me.senses == "fixed" else (me.reach, me.cone)
    offset = [b - a for a, b in zip((*me.position, 0)[:3], (*other.position, 0)[:3], strict=True)]
    across, along = offset[0], offset[2 if up == "y" else 1]
    off_centre = abs(math.remainder(math.degrees(math.atan2(along, across)) - me.facing, 360))
    is_ahead = off_centre <= cone / 2 + 1e-7 or across == along == 0
    is_near = math.sqrt(sum(part * part for part in offset)) <= reach + 2 * was_seen
    return other is not me and NOTICES[me.senses](me, other) and is_near and is_ahead and other.lit


def check(me, memory, world):
    """The next memory: by id, the position, the awareness, whether it is in view, and when it last was."""
    after = {}
    for other in world.actors:
        position, awareness, was_seen, when = memory.get(other.id, (None, 0, False, None))
        if sees(me, other, was_seen, world.up):
            after[other.id] = (other.position, min(1, awareness + 0.4), True, world.time)
        elif position and (left := awareness - 0.3 * (world.time - when > 1)) > 1e-9:
            after[other.id] = (position, left, False, when)
    return after


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize("has_bodies", [False, True])
@settings(max_examples=settings().max_examples // 5)
@given(
    seed=st.integers(0, 10**6),
    sizes=st.sampled_from([(3, 6), (40, 50), (1, 220)]),  # for a scan, a sweep, and the world's index
    kinds=st.lists(st.sampled_from(sorted(NOTICES)), min_size=1, max_size=3),
    teams=st.sampled_from([("a", "b"), ("a", "b", "c", "d", None)]),
    widths=st.sampled_from([(2,), (3,), (2, 3)]),
    index_bodies=st.booleans(),
)
def test_senses_match_a_check_of_every_pair(up, has_bodies, seed, sizes, kinds, teams, widths, index_bodies):
    chance = random.Random(seed)
    world = treeai.World(ASSETS, up=up, index_bodies=index_bodies)

    def change(actor):
        # Whole numbers often land on the very edge of a range or a cone.
        number = chance.choice([chance.randint, chance.uniform])
        actor.position = [number(-9, 9) for _ in range(chance.choice(widths))]
        actor.facing = 45 * number(-8, 8)
        actor.lit = chance.random() < 0.8
        actor.team = chance.choice(teams)

    for number in range(sum(sizes)):
        actor = world.spawn(
            body=SimpleNamespace(position=(0, 0)) if has_bodies else None,
            senses=chance.choice(kinds) if number < sizes[0] else None,
            tags=chance.choice([[], ["Mark.Red"]]),
            properties={
                "reach": chance.choice([0, 3, 5, 5, 5, math.inf]),
                "cone": chance.choice([0, 90, 180, 300, 360]),
            },
        )
        change(actor)
    memories = {actor.id: {} for actor in world.actors if actor.senses}
    for tick in range(6):
        world.tick(1)
        for me in (actor for actor in world.actors if actor.senses):
            memories[me.id] = memory = check(me, memories[me.id], world)
            found = {c.actor.id: (c.position, c.awareness, c.visible, world.time - c.age) for c in me.contacts}
            assert found == {id: (at, round(share, 9), *rest) for id, (at, share, *rest) in memory.items()}
        for actor in chance.sample(world.actors, len(world.actors) // 2):
            change(actor)
        world.remove(chance.choice(world.actors))
        if tick == 2:
            world.save(file := io.StringIO())
            bodies = {actor.id: actor.body for actor in world.actors if has_bodies}
            world = treeai.World.restore(io.StringIO(file.getvalue()), ASSETS, bodies=bodies)
    senses = systems_of(world).senses
    world.close()
    assert not any(value for value in vars(senses).values() if isinstance(value, dict))
