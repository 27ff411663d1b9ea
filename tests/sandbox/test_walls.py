import gzip
import json
from itertools import pairwise

import pytest

import treeai
from treeai import Status
from treeai.sandbox import Sandbox

ROOM = [[[4, -3], [4, 3], [8, 3]], [[20, 0], [22, 0], [22, 2], [20, 2], [20, 0]]]


@pytest.fixture
def start(load, registry):
    registry.add_plugin("treeai.sandbox")

    def start(node, up="z", **properties):
        world = treeai.World(load(f"behavior_tree: t\nroot: {node}"), game=Sandbox(walls=ROOM), up=up)
        return world, world.spawn("npc", brain="t", position=(0, 0, 0), properties=properties)

    return start


@pytest.mark.parametrize(
    ("up", "to", "is_clear"),
    [
        ("z", [3, 0], True),
        ("z", [5, 0], False),
        ("z", [8, -6], False),  # which touches the wall's end
        ("z", [8, -6.1], True),
        ("y", [5, 9, 0], False),
        ("y", [5, 0, 9], True),
    ],
)
def test_a_wall_blocks_the_line_of_sight(start, up, to, is_clear):
    world, npc = start(f"{{set: {{self.clear: '=line_of_sight(self, {to})'}}}}", up)
    world.tick(1)
    assert npc.clear is is_clear


@pytest.mark.parametrize(("up", "goal"), [("z", [6, 1, 0]), ("y", [6, 0, 1])])
@pytest.mark.parametrize("dt", [0.1, 1])
def test_a_walker_takes_the_short_way_round_at_its_speed(start, up, goal, dt):
    world, npc = start(f"{{MoveTo: {{to: {goal}}}}}", up, speed=2)
    path = [npc.position]
    while npc.brain.status is not Status.SUCCESS and world.time < 20:
        world.tick(dt)
        path.append(npc.position)
    assert path[-1] == goal
    assert 4.8 < world.time <= 6
    assert all(treeai.distance(a, b) <= 2 * dt + 1e-9 for a, b in pairwise(path))
    assert min(point[2 if up == "y" else 1] for point in path) < -2.5


def test_there_is_no_way_into_a_closed_room(start):
    world, npc = start("{MoveTo: {to: [21, 1]}}")
    world.tick(1)
    assert (npc.brain.status, npc.position) == (Status.FAILURE, (0, 0, 0))


@pytest.mark.parametrize(
    ("up", "to", "before", "after"),
    [("z", [0, 2], 0, 90), ("z", [0, 2], [1, 0], (0, 1)), ("y", [0, 5, -2], [1, 0, 0], (0, 0, -1))],
)
def test_walking_turns_an_actor_and_keeps_the_form_of_its_facing(start, up, to, before, after):
    world, npc = start(f"{{MoveTo: {{to: {to}}}}}", up, facing=before)
    world.tick(0.1)
    assert npc.facing == after


def test_a_blow_turns_only_an_actor_that_has_a_facing(start):
    world, npc = start("{Attack: {target: dummy}}", facing=0)
    other = world.spawn(brain="t")
    world.spawn("dummy", position=(-1, 0), properties={"health": 99})
    world.tick(1)
    assert (npc.facing, hasattr(other, "facing")) == (180, False)


def test_face_turns_the_short_way_at_its_speed(start):
    world, npc = start("{Face: {to: [-1, -1]}}", facing=150, turn_speed=30)
    story = []
    for _ in range(3):
        world.tick(1)
        story.append((abs(npc.facing), npc.brain.status))
    assert story == [(180, Status.RUNNING), (150, Status.RUNNING), (135, Status.SUCCESS)]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_games_own_line_of_sight_shadows_the_sandboxes(load, registry, is_first):
    steps = [
        lambda: registry.function(lambda: "mine", name="line_of_sight"),
        lambda: registry.add_plugin("treeai.sandbox"),
    ]
    for step in steps if is_first else steps[::-1]:
        step()
    world = treeai.World(load("{behavior_tree: t, root: {set: {self.whose: =line_of_sight()}}}"))
    npc = world.spawn(brain="t")
    world.tick(1)
    assert npc.whose == "mine"


def test_a_scenario_has_walls_and_a_recording_draws_them(write, treeai_cli):
    write("{assets: [assets.yaml], plugins: [treeai.sandbox]}", "treeai.yaml")
    write("{scenario: s, duration: 0, up: y, game: {Sandbox: {walls: [[[1, 2], [3, 4]]]}}}")
    assert treeai_cli("run", "s", "--record", "s.rec").exit_code == 0
    with gzip.open("s.rec") as lines:
        [[wall]] = [frame["map"] for frame in map(json.loads, lines) if "map" in frame]
    assert wall["points"] == [[1, 0, 2], [3, 0, 4]]
    write("{scenario: s, duration: 0, game: {Sandbox: {walls: [[[1, 2]]]}}}")
    assert "a wall needs at least two different points" in treeai_cli("run", "s").output
