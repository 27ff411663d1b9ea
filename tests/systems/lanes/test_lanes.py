import pytest

import treeai

SPAWNER = """
behavior_tree: spawner
blackboard: {strategy: power_balance, threshold: 0.35, place: null, chosen: null}
root:
  ChooseSpawnLocation: {strategy: =strategy, threshold: =threshold, into: place, lane_into: chosen}
---
behavior_tree: reader
blackboard: {index: 2, seen: null}
root:
  set: {seen: "=[lane(index).left_count, lane(index).right_power, lane(index).count_balance]"}
"""


@pytest.fixture
def make(load):
    return lambda **options: treeai.World(load(SPAWNER), **options)


def unit(world, side, y, power=1):
    return world.spawn(position=(50, y), side=side, properties={"power": power})


def occupied(world):
    return [lane.index for lane in world.lanes if lane.left_count + lane.right_count]


def choice(world, side=None, **keys):
    spawner = world.spawn(brain="spawner", side=side, blackboard=keys)
    world.tick(0)
    world.remove(spawner)
    return spawner.brain.blackboard["place"], spawner.brain.blackboard["chosen"]


@pytest.mark.parametrize(("y", "index"), [(0, 0), (9.999, 0), (10, 1), (79, 7), (80, 7), (-5, 0), (1e300, 7)])
def test_a_lane_includes_its_lower_edge_and_outside_counts_in_the_nearest(make, y, index):
    world = make()
    unit(world, "left", y)
    assert occupied(world) == [index]


@pytest.mark.parametrize("count", [1, 3, 7, 49])
def test_every_lower_edge_is_in_its_own_lane_whatever_the_rounding(make, count):
    lanes = make(bounds=[[0, -0.3], [1, 0.7]], lanes={"count": count}).lanes
    assert [lanes.index_at((0, lane.low)) for lane in lanes] == list(range(count))


def test_only_an_actor_with_a_side_and_a_power_is_tracked(make):
    world = make()
    world.spawn(side="left"), world.spawn(properties={"power": 3}), unit(world, "left", 15, power=0)
    assert occupied(world) == [1]


def test_each_unit_reports_on_its_own_clock_and_removal_counts_at_once(make):
    world = make()
    early = unit(world, "left", 5)
    world.tick(1)
    late = unit(world, "right", 15)
    early.position, late.position, seen = (0, 25), (0, 35), []
    for _ in range(3):
        world.tick(1)
        seen.append(occupied(world))
    world.remove(early)
    assert [*seen, occupied(world)] == [[0, 1], [1, 2], [2, 3], [3]]


def test_a_side_that_changes_hands_within_one_tick_is_followed(make):
    world = make()
    leaver, joiner = unit(world, "left", 5), unit(world, None, 15)
    leaver.side, joiner.side = None, "right"
    world.tick(3)
    assert occupied(world) == [1]


def test_negative_power_is_an_error_at_spawn_and_at_a_report(make):
    world = make()
    with pytest.raises(ValueError, match="cannot be negative"):
        unit(world, "left", 5, power=-1)
    assert world.actors == []
    unit(world, "left", 5).power = -1
    with pytest.raises(treeai.RunError, match="cannot be negative"):
        world.tick(3)


def test_the_balance_is_the_right_sides_share_and_exactly_even_once_a_lane_has_emptied(make):
    world = make()
    units = [unit(world, "left", 5, 99.9), unit(world, "left", 5, 0.1), unit(world, "right", 5, 50)]
    assert (world.lanes[0].power_balance, world.lanes[0].count_balance) == (1 / 3, 1 / 3)
    for actor in units:
        world.remove(actor)
    assert (world.lanes[0].power_balance, world.lanes[0].count_balance, world.lanes[0].left_power) == (0.5, 0.5, 0)


def test_expressions_read_a_lane_and_one_that_does_not_exist_is_an_error(make):
    world = make()
    unit(world, "left", 25), unit(world, "right", 25, 4)
    board = world.spawn(brain="reader").brain.blackboard
    world.tick(0)
    assert board["seen"] == [1, 4, 0.5]
    board["index"] = -1
    with pytest.raises(treeai.RunError, match="there is no lane -1"):
        world.tick(0)


@pytest.mark.parametrize(
    ("lanes", "side", "strategy", "expected"),
    [
        ({2: ([65], [35])}, None, "power_balance", ((100, 25), 2)),
        ({2: ([0.35], [0.65])}, "left", "power_balance", ((0, 25), 2)),
        ({1: ([90], [10]), 4: ([1], [])}, "right", "power_balance", ((100, 45), 4)),
        ({1: ([3], [1]), 4: ([30], [10])}, "right", "power_balance", ((100, 45), 4)),
        ({5: ([3], [1]), 3: ([3], [1])}, "right", "power_balance", ((100, 35), 3)),
        ({1: ([90], [1]), 6: ([1, 1], [90])}, "right", "unit_count", ((100, 65), 6)),
    ],
)
def test_the_lowest_share_then_the_largest_deficit_then_the_lowest_number(make, lanes, side, strategy, expected):
    world = make()
    for index, sides in lanes.items():
        for whose, powers in zip(("left", "right"), sides, strict=True):
            for power in powers:
                unit(world, whose, index * 10 + 1, power)
    assert choice(world, side, strategy=strategy) == expected


@pytest.mark.parametrize("strategy", ["random", "unit_count", "power_balance"])
def test_with_no_lane_to_help_it_is_anywhere_along_the_edge(make, strategy):
    world = make()
    unit(world, "left", 5, 64), unit(world, "right", 5, 36)
    choices = [choice(world, strategy=strategy) for _ in range(80)]
    assert all(place.x == 100 and place.y // 10 == lane for place, lane in choices)
    assert (len(set(choices)), {lane for _, lane in choices}) == (80, set(range(8)))


def test_lanes_can_cut_the_x_axis(make):
    world = make(lanes={"count": 4, "axis": "x"})
    unit(world, "left", 0)
    assert choice(world) == ((62.5, 80), 2)


def test_a_registered_strategy_gives_a_lane_and_a_wrong_one_is_an_error(make, registry):
    registry.spawn_strategy(lambda ctx, lanes, side, threshold: int(threshold * 10), name="tenths")
    world = make()
    assert choice(world, strategy="tenths") == ((100, 35), 3)
    with pytest.raises(treeai.RunError, match="must give a lane's number or None, not 9"):
        choice(world, strategy="tenths", threshold=0.9)


@pytest.mark.parametrize(
    ("y", "options", "brain", "codes"),
    [
        (300, {}, "spawner", ["no-bounds"]),
        (-300, {}, "reader", ["no-bounds"]),
        (300, {}, None, []),
        (85, {}, "spawner", []),
        (300, {"bounds": [(0, 0), (50, 50)]}, "spawner", []),
    ],
)
def test_a_game_that_uses_the_lanes_without_its_bounds_is_told_once(make, y, options, brain, codes):
    world = make(**options)
    world.spawn(brain=brain)
    unit(world, "left", y)
    world.tick(5)
    world.tick(5)
    assert [warning.code for warning in world.diagnostics] == codes
