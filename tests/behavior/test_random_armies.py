"""Units with random brains and random commands, in a game that does everything to them at once.

The compiled engine resumes runs and lets them sleep. The py_trees engine does neither, and must tell the same story.
"""

import os
from contextlib import suppress
from random import Random

import pytest

import treeai
from tests.behavior.random_trees import EVENTS, REGISTRY, Referee, SeededDrawing, load
from tests.behavior.test_sleeping import STEPS, Waiting, Working, restored
from treeai._core.runtime.probe import Detail
from treeai._world.world import probe_of

SEEDS = 500 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 24
COMMANDS = ["first", "second"]
PLAN = {
    "inline_plan": {"reevaluation_interval": 0.5, "batches": [{"intent": "Fight"}]},
    "assignee_sources": ["SquadMembers"],
    "target_sources": [{"Actors": {"team": "red"}}],
}


def versions(seed):
    """A project, and two edits of it."""
    drawing = (Working, Working, Waiting, SeededDrawing)[seed % 4](Random(seed))
    drawing.tree(drawing.pick(["behavior_tree", "state_tree"]), "", 2)
    commands = [
        {"command": name, "target": "actor", "score": "target.worth", "blackboard": {"n": 1}} for name in COMMANDS
    ]
    for command in commands:
        node = drawing.node(command["command"], 2)
        swing, walk = ({"Work": {"place": command["command"]}, "uninterruptible": holds} for holds in (True, False))
        guarded = {"while": "time < 99", "sequence": [swing, walk, node]}  # its swing ends in a resumed tick
        command["run"] = drawing.pick([node, guarded, node | {"uninterruptible": True, "repeat": "forever"}])
    obeying = {"reactive_selector": [{"while": "shared.flag", "ObeyOrders": {}}, {"Work": {"place": "aside"}}]}
    drawing.assets += [
        *commands,
        {"unit": "soldier", "commands": COMMANDS, "intents": {"Fight": "first"}},
        {"behavior_tree": "obeying", "shared": {"flag": True}, "root": obeying},
        {"behavior_tree": "captain", "shared": {"flag": True}, "root": {"RunTacticalAssignmentPlan": PLAN}},
    ]
    projects = [load(drawing.assets, REGISTRY)]
    for asset in (drawing.assets[0], commands[0]):
        asset["blackboard"]["added"] = 1
        projects.append(load(drawing.assets, REGISTRY))
    return projects


class Meddler(Referee):
    """Its tasks also do to any actor what the game does between ticks, and press Ctrl+C."""

    def misbehave(self, ctx):
        if self.random.random() < self.mischief:
            deed = self.random.randrange(12)
            if deed == 0:
                raise KeyboardInterrupt
            if deed < 3:
                raise ValueError("mischief")
            meddle(ctx.world, self.random.choice([*ctx.world.actors, ctx.actor]), self)


def enlist(world, referee):
    brain = referee.random.choice(["tree0", "tree0", "obeying", None])
    world.spawn(unit="soldier", squad="a", brain=brain, components=[referee], properties={"worth": 0})


def meddle(world, actor, referee):
    random = referee.random
    if actor.removed or not (foes := [other for other in world.actors if other.team == "red"]):
        return
    match random.randrange(20), actor.unit, actor.brain:
        case 0 | 1 | 2, _, _:
            world.send(actor, random.choice(EVENTS))
        case 3 | 4, _, _:
            world.shared["flag"] = not world.shared["flag"]
        case 5 | 6, _, _:
            random.choice(foes).worth = random.random()
        case 7 | 8 | 9, "soldier", _:
            options = {"priority": random.randrange(2), "queue": random.random() < 0.3}
            with suppress(treeai.OrderError):
                world.give_order(actor, random.choice(COMMANDS), random.choice(foes), **options)
        case 10, "soldier", _:
            world.cancel_order(actor)
        case 11, "soldier", _:
            actor.brain = random.choice(["tree0", "obeying", None])
        case 12, _, treeai.Brain() as brain:
            brain.restart()
        case 13, _, _:
            actor.tick_interval = random.choice([0, 0, 0.4])
        case 14, _, _:
            world.pause(actor)
        case 15, "soldier", _ if len(world.actors) < 9:
            enlist(world, referee)
            world.remove(actor)
        case 16, _, _ if actor in foes:
            world.spawn(team="red", components=[referee], properties={"worth": random.random()})
            world.remove(actor)
        case _:
            for other in world.actors:
                world.resume(other)


def story(projects, seed, engine):
    """Yields after each step all that could be seen in it."""
    random = Random(seed)
    referee = Meddler(
        seed, random.choice([0, 0.03, 0.1]), patience=random.choice([2, 12]), naps=random.choice([0, 0.2])
    )
    options = {"on_error": random.choice(["raise", "fail"]), "planning_budget": random.choice([None, 1])}
    world = treeai.World(projects[0], seed=seed, engine=engine, turn_based=seed % 7 == 6, **options)
    world.spawn(brain="captain", squad="a", components=[referee], tick_interval=random.choice([0, 0.4]))
    for worth in range(2):
        world.spawn(team="red", components=[referee], properties={"worth": worth})
        enlist(world, referee)
    detach = probe_of(world).attach(id)
    for step in range(101):
        roll = random.randrange(60) if step % 2 else None
        try:
            if step == 100:
                world.close()
            elif roll is None:
                world.tick(random.choice(STEPS))
            elif roll < 30:
                meddle(world, random.choice(world.actors), referee)
            elif roll < 32:
                world.reload(random.choice(projects), keep_state=random.random() < 0.7)
            elif roll < 34:
                mischief, referee.mischief = referee.mischief, 0  # the old world must close
                world, referee.mischief = restored(world, referee, engine), mischief
            elif roll < 40:
                detach()
                detail = random.choice([Detail.EVENTS, Detail.EVENTS, *Detail])
                following = world.actors[-random.randrange(3) :] if roll == 34 else ()
                detach = probe_of(world).attach(id, detail, following=following, endings=roll == 35)
        except (treeai.RunError, KeyboardInterrupt) as error:
            referee.calls.append(repr(error))
        for actor in world.actors:
            brain = actor.brain and (actor.brain.status, actor.brain.state, dict(actor.brain.blackboard))
            referee.calls.append((actor.id, str(actor.order), brain))
        yield [*referee.calls, *map(str, world.diagnostics), hash(world.random.getstate()[1])]
        referee.calls.clear()
    assert not any(referee.entered.values()), "every task that has entered has exited"


@pytest.mark.slow
def test_both_engines_carry_out_orders_alike():
    """A second compiled world shares the assets, and runs in between."""
    commanded = 0
    for seed in range(SEEDS):
        projects = versions(seed)
        stories = [story(projects, seed, engine) for engine in ("py_trees", "compiled")]
        for step, (expected, seen, _) in enumerate(zip(*stories, story(projects, seed + 1, "compiled"), strict=True)):
            assert seen == expected, (seed, step)
            commanded += sum(len(call) == 4 and call[3].startswith(tuple(COMMANDS)) for call in seen[:-1])
    assert commanded > 20 * SEEDS
