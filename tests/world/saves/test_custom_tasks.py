import enum
import threading
from collections import deque
from dataclasses import dataclass
from fractions import Fraction
from types import SimpleNamespace

import pytest

import treeai


class Gait(enum.Enum):
    WALK = 1
    RUN = 2


@dataclass(frozen=True)
class Loot:
    name: str
    owner: object


def ticked(assets, ticks=2, **keys):
    world = treeai.World(assets)
    world.spawn("npc", brain="tree", **keys)
    for _ in range(ticks):
        world.tick(1)
    return world


def restored(world, **options):
    world.save("save.json")
    return treeai.World.restore("save.json", world.assets, **options)


def test_a_task_keeps_its_attributes_and_is_not_entered_again(registry, load):
    calls = []

    @registry.task
    class Count(treeai.Task):
        gait: Gait
        into: treeai.Output[int]
        left: int = 5

        def enter(self, ctx):
            calls.append("enter")
            self._seen = [ctx.actor]

        def tick(self, ctx):
            self.left -= 1
            self.into.set((self.left, self.gait, self._seen[0] is ctx.actor))
            return treeai.Status.RUNNING

        def exit(self, ctx, outcome):
            calls.append("exit")

    assets = load("{behavior_tree: tree, blackboard: {n: 0, g: run}, root: {Count: {gait: =g, into: n, left: 9}}}")
    world = restored(ticked(assets))
    world.tick(1)
    assert world.actor("npc").brain.blackboard["n"] == (6, Gait.RUN, True)
    world.close()
    assert calls == ["enter", "exit"]


def test_a_task_that_holds_a_resource_must_say_how_it_is_saved(registry, load):
    class Hold(treeai.Task):
        def enter(self, ctx):
            self._lock, self._since = threading.Lock(), ctx.time

        def tick(self, ctx):
            ctx.actor.held = (self._lock.locked(), ctx.time - self._since)
            return treeai.Status.RUNNING

    class Careful(Hold):
        def save_state(self):
            return self._since

        def restore_state(self, ctx, state):
            self._lock, self._since = threading.Lock(), state

    registry.task(Hold)
    registry.task(Careful)
    with pytest.raises(treeai.SaveError, match=r"'_lock' of Hold \(assets.yaml:1\), for 'npc'.*save_state"):
        ticked(load("{behavior_tree: tree, root: Hold}")).save("save.json")
    world = restored(ticked(load("{behavior_tree: tree, root: Careful}")))
    world.tick(1)
    assert world.actor("npc").held == (False, 2)


def test_values_keep_their_types(load):
    world = ticked(load("{behavior_tree: tree, root: Succeed}"))
    dead = world.spawn("dead", properties={"health": 0})
    world.remove(dead)
    plain = [1, 1.0, "1", None, True, float("inf"), (1, [2]), {1: {"a": {3}}}, deque([1], 4), "名前", {"float": "inf"}]
    ours = [treeai.Position((1, 2, 3)), treeai.Tags(["A.B"]), treeai.Status.FAILURE, Gait.WALK, world.lanes[0]]
    world.shared.update(data=plain + ours, loot=Loot("axe", dead), aim=treeai.Target(world.actor("npc"), (1, 2), "S"))
    with pytest.raises(treeai.SaveError, match=r"Gait. Pass that class in types="):
        restored(world)
    copy = restored(world, types=[Gait, Loot])
    assert repr(copy.shared) == repr(world.shared)
    owner, aim = copy.shared["loot"].owner, copy.shared["aim"]
    assert (owner.removed, owner.health) == (True, 0)
    assert (aim.actor, aim.position, aim.source_tag) == (copy.actor("npc"), (1, 2), "S")


def test_a_body_is_the_games_to_restore(load):
    body = SimpleNamespace(position=(1, 2), texture=object())
    world = ticked(load("{behavior_tree: tree, root: {set: {self.hp: 5}}}"), body=body, components=[object()])
    with pytest.raises(treeai.SaveError, match="'npc' had a body"):
        restored(world)
    with pytest.raises(treeai.SaveError, match="the body of 'npc' lacks 'hp'"):
        restored(world, bodies={"npc": SimpleNamespace(position=(7, 8))})
    new_body = SimpleNamespace(position=(7, 8), hp=4)
    with pytest.raises(treeai.SaveError, match="'npc' had components"):
        restored(world, bodies={"npc": new_body})
    npc = restored(world, bodies={"npc": new_body}, components={"npc": ["radio"]}).actor("npc")
    assert (npc.position, npc.properties, npc.components) == ((7, 8), {"hp": 4}, ("radio",))


def test_an_enum_may_be_renumbered_and_moved_but_not_lose_a_member(load):
    world, old_name = ticked(load("{behavior_tree: tree, root: Succeed}")), f"{__name__}.Gait"
    world.shared["gait"] = Gait.RUN
    later = enum.Enum("Gait", "CRAWL WALK RUN", module="game")
    assert restored(world, types={old_name: later}).shared == {"gait": later.RUN}
    with pytest.raises(treeai.SaveError, match="if it has moved"):
        restored(world, types=[later])
    with pytest.raises(treeai.SaveError, match=r"Gait\.RUN, which is gone"):
        restored(world, types={old_name: enum.Enum("Gait", "WALK")})


def test_a_flag_keeps_the_bits_that_have_no_name(load):
    world, layers = ticked(load("{behavior_tree: tree, root: Succeed}")), enum.IntFlag("Layers", "GROUND")
    world.shared["mask"] = layers(9)
    assert restored(world, types=[layers]).shared["mask"] == 9


def test_a_dataclass_keeps_the_attributes_that_are_no_fields(load):
    world = ticked(load("{behavior_tree: tree, root: Succeed}"))
    world.shared["loot"] = loot = Loot("axe", None)
    vars(loot).update(worth=3, __orig_class__=object())
    assert restored(world, types=[Loot]).shared["loot"].worth == 3


def test_a_step_may_be_any_kind_of_number(load):
    world = ticked(load("{behavior_tree: tree, root: {wait: 9}}"))
    world.tick(Fraction(1, 2))
    assert restored(world).time == 2.5
