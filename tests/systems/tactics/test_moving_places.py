"""Targets with keys, and formations."""

import math

import pytest

import treeai
from tests.systems.tactics.kit import MOVE, enemy, records, restored, soldier, start

pytestmark = pytest.mark.usefixtures("path")
RING = {"Ring": {"radius": 5, "count": 1, "follow": True}}
WALKER = """
{command: walk, target: location, run: {Watch: {goal: =target}}}
---
{unit: walker, intents: {Intent.Move: walk}}
"""


def slots(world, **formation):
    session = start(world, MOVE, targets=[{"Formation": formation}])
    return [tuple(target["position"]) for target in session.evaluation.to_dict()["targets"]]


@pytest.mark.parametrize(
    "source", [RING, {"Grid": {"radius": 0, "follow": True}}, "Formation", {"Query": {"generate": RING}}]
)
def test_a_place_that_moves_keeps_its_order_and_takes_its_claim_along(make, source):
    world = make()
    a = soldier(world, "a")
    tagged = source if isinstance(source, str) else source | {"source_tag": "Slot"}
    session = start(world, MOVE, targets=[tagged])
    order, was = a.order, a.order.target.position
    paths = {order.target: "cached"}
    world.actor("lead").position = (10, 0)
    world.tick(1)
    assert (a.order, records(session), paths[order.target]) == (order, [("a", "kept")], "cached")
    assert order.target.position == was + (10, 0)  # noqa: RUF005
    assert (world.tactics.claims(was), world.tactics.claims(order.target.position)) == (0, 1)


def test_a_running_task_sees_its_place_move_after_a_save_too(make, registry):
    seen = []

    @registry.task
    class Watch(treeai.Task):
        goal: treeai.Target

        def tick(self, ctx):
            seen.append(self.goal.position.x)
            return treeai.Status.RUNNING

    world = make(WALKER)
    soldier(world, "a", unit="walker")
    start(world, MOVE, targets=[RING])
    world.tick(0)
    world = restored(world)
    world.actor("lead").position = (1, 0)
    world.tick(1)
    assert (seen, records(world.tactics.session("lead"))) == ([5, 6], [("a", "kept")])


def test_keys_belong_to_their_source_and_last_while_it_gives_them(make, registry):
    given = [treeai.Target(position=(9, 9), key=0)]
    registry.source(lambda ctx: given, name="Own")
    world = make()
    a = soldier(world, "a", 9)
    session = start(world, MOVE | {"score_adjustment": "target.position.y * 9"}, targets=[RING, "Own"])
    assert (a.order.target.position, len(session.evaluation.to_dict()["targets"])) == ((9, 9), 2)
    given[:] = [treeai.Target(position=(9, 9), key="other")]
    world.tick(1)
    assert records(session) == [("a", "reissued")]


def test_one_key_for_two_places_is_reported(make, registry):
    registry.source(lambda ctx: [treeai.Target(position=(x, 0), key="k") for x in (1, 2)], name="Own")
    world = make()
    start(world, MOVE, targets=["Own"])
    assert "gave the key 'k' to two targets" in world.diagnostics[0].message


def test_key_still_reads_an_actors_property(make):
    door = make().spawn("door", properties={"key": "brass"})
    assert treeai.Target(door, (1, 1), key=3).key == "brass"


@pytest.mark.parametrize(
    ("formation", "expected"),
    [
        ({"shape": "line", "count": 2}, [(0, 1), (0, -1)]),
        ({"shape": "column", "count": 3}, [(0, 0), (-2, 0), (-4, 0)]),
        ({"shape": "wedge", "count": 4}, [(0, 0), (-2, 2), (-2, -2), (-4, 4)]),
        ({"shape": "wedge", "count": 2, "around": [1, 1], "facing": [1, 9]}, [(1, 1), (-1, -1)]),
        ({"shape": "column", "count": 2, "facing": "orc"}, [(0, 0), (2, 0)]),
        ({"shape": "column", "count": 2, "facing": "=null"}, [(0, 0), (-2, 0)]),
        ({"shape": "column", "count": 2, "facing": "lead"}, [(0, 0), (-2, 0)]),
        ({"shape": "circle", "count": 1}, [(0, 0)]),
        ({"shape": "circle"}, []),
    ],
)
def test_the_shapes(make, formation, expected):
    world = make()
    enemy(world, "orc", -7)
    assert slots(world, spacing=2, **formation) == expected


def test_a_circles_neighbours_are_a_spacing_apart(make):
    points = slots(make(), shape="circle", spacing=2, count=5)
    assert [math.dist(points[n - 1], points[n]) for n in range(5)] == pytest.approx([2] * 5)


def test_a_formation_lies_on_the_ground_of_a_world_whose_y_is_up(make):
    assert slots(make(up="y"), shape="column", count=2, facing=[0, 4, 9]) == [(0, 0, 0), (0, 0, -1)]


@pytest.mark.parametrize(
    "keys", ["per: []", "max_assignees_per_target: blocked", "max_assignees_per_target: 1, per: [team]"]
)
@pytest.mark.parametrize("allocator", ["GreedyWithCapacity", "Optimal"])
def test_each_slot_takes_one_unit_whatever_the_policy(make, keys, allocator):
    world = make(f"{{capacity_policy: own, location_grid: 100, {keys}}}", policy="own")
    units = [soldier(world, None, team=team) for team in ("blue", "blue", "green", "green")]
    formation = {"Formation": {"around": [50, 50], "count": 3}}
    start(world, MOVE | {"allocator": allocator}, targets=[formation])
    world.tick(1)
    assert sorted(unit.order.target.position.y for unit in units if unit.order) == [49, 50, 51]
    assert world.tactics.claims((50, 50)) == 3
