"""Saving and restoring a battle, beside pickling the same battle written by hand, and reloading a crowd."""

import io
import pickle
from itertools import cycle
from random import Random

import treeai
from benchmarks.battle.by_hand import ByHand
from benchmarks.battle.game import RATE, Game
from benchmarks.battle.with_treeai import WithTreeai
from benchmarks.crowd import treeai_world
from benchmarks.loading import fastest
from benchmarks.measuring import WORKLOADS, row
from treeai._assets.assets import library_of

ACTORS, CROWD, ROUNDS = 1000, 10_000, 5
LONER = "\n---\n{behavior_tree: loner, root: {sequence: [{wait: 60s}, {log: first}]}}"
EDITS = {
    "nothing": ("", ""),
    "a tree that one actor runs": ("log: first", "log: second"),
    "the tree that all others run": ("hp < 20", "hp < 25"),
}


def after_a_second(make_ai):
    game = Game(ACTORS)
    ai = make_ai(game)
    changes = ([], [])
    for _ in range(RATE):
        ai.think(*changes)
        changes = game.step()
    return ai


def with_memories():
    """A crowd in which each agent knows of many things, and what pickle would be given in its place."""
    world = treeai_world(ACTORS)
    random = Random(1)
    for actor in world.actors:
        actor.brain.blackboard.update(
            _route=[(random.random(), random.random()) for _ in range(20)],
            _seen={f"thing{n}": {"when": random.random(), "times": n} for n in range(20)},
            _danger=[random.random() for _ in range(100)],
        )
    world.tick(0)
    return world, [actor.brain.blackboard for actor in world.actors]


def compare(title, world, by_hand):
    world.save(file := io.StringIO())
    text = file.getvalue()
    pickled = pickle.dumps(by_hand)
    bodies = {actor.id: actor.body for actor in world.actors}
    times = fastest(
        ROUNDS,
        lambda: world.save(io.StringIO()),
        lambda: pickle.dumps(by_hand),
        lambda: treeai.World.restore(io.StringIO(text), world.assets, bodies=bodies, game=world.game),
        lambda: pickle.loads(pickled),
    )
    row(title, "treeai", "pickle", "treeai / pickle")
    for name, ours, theirs in (
        ("save, ms", times[0] * 1e3, times[1] * 1e3),
        ("restore, ms", times[2] * 1e3, times[3] * 1e3),
        ("size, KB", len(text) / 1e3, len(pickled) / 1e3),
    ):
        row(f"  {name}", f"{ours:,.1f}", f"{theirs:,.1f}", f"{ours / theirs:.1f} x")


def reloads():
    world = treeai_world(CROWD - 1, "npc_states")
    text = (WORKLOADS / "npc_states.yaml").read_text(encoding="utf-8") + LONER

    def load(text):
        return treeai.load_text({"crowd.yaml": text}, registry=library_of(world.assets).sources.registry)

    world.reload(load(text))
    world.spawn(brain="loner")
    world.tick(0)
    row(f"a reload with {CROWD:,} actors, after an edit of", "ms")
    for name, edit in EDITS.items():
        versions = cycle([load(text.replace(*edit)), load(text)])
        [seconds] = fastest(4, lambda versions=versions: world.reload(next(versions)))
        row(f"  {name}", f"{seconds * 1e3:,.0f}")


def main():
    compare(f"a battle of {ACTORS:,} units", after_a_second(WithTreeai).world, after_a_second(ByHand))
    compare(f"{ACTORS:,} agents with large blackboards", *with_memories())
    reloads()
