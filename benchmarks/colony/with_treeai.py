"""The AI of `colony.yaml`, with entities as bodies."""

from esper import component_for_entity

import treeai
from benchmarks.colony.game import RATE, Health, Kin, Motion, Needs, Place, Stock
from benchmarks.measuring import WORKLOADS

REGISTRY = treeai.Registry()


def field(component, name):
    return (
        lambda entity: getattr(component_for_entity(entity, component), name),
        lambda entity, value: setattr(component_for_entity(entity, component), name, value),
    )


def position_of(entity):
    place = component_for_entity(entity, Place)
    return place.x, place.y


BINDING = treeai.Binding(
    position=position_of,
    health=field(Health, "points"),
    running=field(Motion, "running"),
    hunger=field(Needs, "hunger"),
    fatigue=field(Needs, "fatigue"),
    load=field(Needs, "load"),
    food=field(Stock, "food"),
)


def nearest(actor, others):
    return min(others, key=lambda other: treeai.distance(actor, other), default=None)


@REGISTRY.task
def look_for(ctx: treeai.Context, team: str, within: float, into: treeai.Output[treeai.Actor | None]) -> None:
    into.set(nearest(ctx.actor, [other for other in ctx.world.actors_near(ctx.actor, within) if other.team == team]))


@REGISTRY.task
def find_bush(ctx: treeai.Context, within: float, into: treeai.Output[treeai.Actor | None]) -> bool:
    around = ctx.world.actors_near(ctx.actor, within)
    into.set(nearest(ctx.actor, [other for other in around if "Bush" in other.tags and other.food > 0]))
    return into.get() is not None


@REGISTRY.task
def pick_spot(ctx: treeai.Context, around: treeai.Actor, radius: float, into: treeai.Output[treeai.Position]) -> None:
    centre = around.position
    into.set(treeai.Position(*ctx.world.game.spot(centre.x, centre.y, radius)))


@REGISTRY.task
def is_hurt(ctx: treeai.Context, share: float) -> bool:
    health = component_for_entity(ctx.actor.body, Health)
    return health.points < share * health.full


@REGISTRY.task
class GoTo(treeai.Task):
    to: treeai.Target
    within: float = 1.0

    def enter(self, ctx):
        self._motion = component_for_entity(ctx.actor.body, Motion)

    def tick(self, ctx):
        goal = self.to.position
        if treeai.distance(ctx.actor, goal) <= self.within:
            return treeai.Status.SUCCESS
        self._motion.goal = goal.x, goal.y
        return treeai.Status.RUNNING

    def exit(self, ctx, outcome):
        self._motion.goal = None


@REGISTRY.task
def strike(ctx: treeai.Context, whom: treeai.Actor, damage: int):
    ctx.sleep(0.3)
    yield
    if not whom.removed and treeai.distance(ctx.actor, whom) <= 2.5:
        ctx.world.game.wounds.append((whom.body, damage))
    ctx.sleep(0.4)
    yield


@REGISTRY.task
def bandage(ctx: treeai.Context, points: int):
    ctx.sleep(1)
    yield
    ctx.actor.health += points


@REGISTRY.task
def pick(ctx: treeai.Context, bush: treeai.Actor, most: int):
    while ctx.actor.load < most and bush.food > 0:
        bush.food -= 1
        ctx.actor.load += 1
        ctx.sleep(0.25)
        yield


class WithTreeai:
    def __init__(self, game):
        assets = treeai.load(WORKLOADS / "colony.yaml", registry=REGISTRY)
        self.world = treeai.World(assets, game=game, binding=BINDING, index_bodies=True)
        for entity in game.homes:
            self.world.spawn(entity, body=entity)
        for entity in game.bushes:
            self.world.spawn(entity, body=entity, tags=["Bush"])

    def add(self, entity):
        kin = component_for_entity(entity, Kin)
        brain = "wolf" if kin.team == "wolves" else "colonist"
        home = self.world.actor_of(kin.home)
        self.world.spawn(entity, body=entity, brain=brain, team=kin.team, blackboard={"home": home})

    def remove(self, entity):
        self.world.remove(self.world.actor_of(entity))

    def think(self):
        self.world.tick(1 / RATE)
