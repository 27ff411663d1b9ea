import math

import pytest
from pygame import Color, Vector2

import treeai
from tests.trace.replay.samples import frames_of, happenings_of
from treeai._trace.replay import chunks
from treeai._trace.replay.page import write_page
from treeai._trace.replay.series import Track

ASSETS = """
behavior_tree: marker
blackboard: {mood: calm}
root: {sequence: [Mark, KeepRunning]}
---
behavior_tree: restless
root: Mark
---
behavior_tree: sleeper
root: {sequence: [Mark, {wait: 10}]}
---
state_tree: guard
states: [{name: Watch, tasks: [KeepRunning]}]
---
behavior_tree: leader
root:
  RunTacticalAssignmentPlan: {plan: go, assignee_sources: [SquadMembers], target_sources: [Spots]}
---
plan: go
reevaluation_interval: 3
batches: [{name: Go, intent: Intent.Go}]
---
command: pace
target: actor
run: Pace
---
unit: dog
intents: {Intent.Go: pace}
commands: [pace]
"""


class Yard(treeai.Game):
    def start(self, world):
        self.walls = [((x, 0), (x + 1, 5), "#123456") for x in range(0, 1000, 2)]

    def draw(self, canvas):
        for corner, opposite, color in self.walls:
            canvas.rect(corner, opposite, color=color, fill=True)


@pytest.fixture
def assets(tmp_path):
    registry = treeai.Registry()

    @registry.task
    def mark(ctx: treeai.Context[Yard]) -> None:
        ctx.debug.text((1, 1), f"mark {ctx.time:g}")

    @registry.task
    class Pace(treeai.Task):
        def tick(self, ctx):
            ctx.debug.text(ctx.actor, f"pace {ctx.time:g}")
            ctx.debug.circle((3, 3), 1, color="#abcdef", fill=True)
            return treeai.Status.RUNNING

    @registry.source
    def spots(ctx):
        ctx.debug.text((2, 2), f"spots {ctx.time:g}")
        return [ctx.actor]

    (tmp_path / "assets.yaml").write_text(ASSETS)
    return treeai.load(tmp_path / "assets.yaml", registry=registry)


@pytest.fixture(params=["compiled", "py_trees"])
def world(assets, request):
    return treeai.World(assets, engine=request.param)


@pytest.fixture
def record(tmp_path):
    def record(world, ticks, before=None):
        """`before` has, by the number of a tick, what to do just before it."""
        with treeai.Recorder(world, tmp_path / "run.rec"):
            for tick in range(1, ticks + 1):
                (before or {}).get(tick, lambda: None)()
                world.tick(1)
        return tmp_path / "run.rec"

    return record


@pytest.fixture
def show(viewer, tmp_path):
    def show(recording):
        write_page(recording, tmp_path / "run.html")
        return viewer.open(tmp_path / "run.html")

    return show


def shapes_of(recording, id=None):
    """An actor's shapes, or the map's, in each frame."""
    history = Track(id, None, 0)
    for frame in frames_of(recording):
        if (edits := frame.get("drawings", {}).get(id) if id else frame.get("map")) is not None:
            history.draw(0, edits)
        yield history.shapes


def texts_of(recording, id):
    return ["+".join(shape["text"] for shape in shapes if "text" in shape) for shapes in shapes_of(recording, id)][1:]


@pytest.mark.parametrize("brain", ["marker", "sleeper"])
def test_a_tasks_shape_stays_until_its_brain_next_thinks(world, record, brain):
    world.spawn("slow", brain=brain, tick_interval=2)
    world.spawn("quick", brain=brain)
    recording = record(world, 4)
    assert texts_of(recording, "slow") == ["mark 1", "mark 1", "", ""]
    assert texts_of(recording, "quick") == ["mark 1", "", "", ""]


def test_a_paused_brain_keeps_its_shapes_and_a_replaced_one_does_not(world, record):
    actor = world.spawn("a", brain="restless")
    recording = record(world, 4, {3: lambda: world.pause("a"), 4: lambda: setattr(actor, "brain", None)})
    assert texts_of(recording, "a") == ["mark 1", "mark 2", "mark 2", ""]


def test_a_commands_shape_lasts_through_a_pause_and_ends_with_its_order(world, record):
    world.give_order(world.spawn("a", unit="dog"), "pace", world.spawn("b"))
    recording = record(world, 4, {3: lambda: world.pause("a"), 4: lambda: world.cancel_order("a")})
    assert texts_of(recording, "a") == ["pace 1", "pace 2", "pace 2", ""]


def test_a_sources_shape_stays_until_the_next_evaluation(world, record):
    chief = world.spawn("chief", brain="leader", squad="pack")
    world.spawn("rex", unit="dog", squad="pack")
    recording = record(world, 6, {6: lambda: setattr(chief, "brain", "marker")})
    assert texts_of(recording, "chief") == ["spots 1"] * 3 + ["spots 4"] * 2 + ["mark 6"]


def test_a_new_actor_does_not_inherit_the_shapes_of_its_id(world, record):
    world.spawn("a", brain="restless")
    recording = record(world, 2, {2: lambda: (world.remove("a"), world.spawn("a", brain="restless"))})
    assert [edit["text"] for edit in frames_of(recording)[-1]["drawings"]["a"]] == ["mark 2"]


def test_only_a_recorder_counts_as_watching(tmp_path):
    registry, seen = treeai.Registry(), []

    @registry.function
    def watched(c: treeai.Context[Yard]):
        seen.append(bool(c.debug))
        return True

    (tmp_path / "t.yaml").write_text("behavior_tree: t\nroot: {condition: watched()}")
    world = treeai.World(treeai.load(tmp_path / "t.yaml", registry=registry))
    world.spawn(brain="t")
    world.subscribe(lambda event: None)
    world.tick(1)
    with treeai.Recorder(world, tmp_path / "run.rec"):
        world.tick(1)
    world.tick(1)
    assert seen == [False, True, False]


def test_places_and_colors_come_in_many_forms(world):
    shapes = []
    canvas, actor = treeai.Canvas(shapes.append), world.spawn(position=(1, 2))
    canvas.polygon([actor, treeai.Target(position=(3, 4)), Vector2(5, 6), [7, 8, 9]], color=Color(255, 0, 16))
    canvas.line((0, 0), actor, (0, 127.6, 0))
    assert shapes[0].points == ((1, 2), (3, 4), (5, 6), (7, 8, 9))
    assert [shape.color for shape in shapes] == ["#ff0010ff", "#008000"]


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("line", ((0, 0), None), "the line cannot be drawn: a position is two or three finite numbers, not None"),
        ("line", ((0, 0), (1, 1), "red", "wide"), "a line's width is a finite number"),
        ("rect", ((0, 0), (1, math.nan)), "the rect cannot be drawn"),
        ("circle", ((0, 0), -1), "a circle's radius is a finite number of at least 0, not -1"),
        ("polygon", ([(0, 0), (1, 1)],), "at least 3 points, not 2"),
        ("polygon", (5,), "the polygon cannot be drawn"),
        *(("text", ((0, 0), "a", color), "a color is") for color in ("url(x)", "#12", "a b", (0, 0, 256), (1, 2), 7)),
    ],
)
def test_a_bad_shape_is_refused(method, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(treeai.Canvas([].append), method)(*arguments)


def test_only_the_changes_of_a_map_are_stored(assets, record):
    game = Yard()

    def crumble():
        del game.walls[100], game.walls[400]

    recording = record(treeai.World(assets, game=game), 3, {2: crumble})
    assert [len(shapes) for shapes in shapes_of(recording)] == [500, 500, 498, 498]
    assert [frame.get("map") for frame in frames_of(recording)[1:]] == [None, [[0, 100], [101, 300], [402, 98]], None]


def test_edits_that_double_a_list_without_end_are_refused():
    history = Track(None, None, 0)
    history.draw(0, [{"kind": "line"}])
    with pytest.raises(ValueError, match="more than 100,000 shapes"):
        for frame in range(20):
            history.draw(frame, [[0, 10**9]] * 2)


def test_a_map_that_fails_warns_once_and_the_recording_goes_on(assets, record):
    game = Yard()
    recording = record(treeai.World(assets, game=game), 3, {2: lambda: game.walls.insert(1, ((0, 0), (1,), "red"))})
    (warning,) = happenings_of(recording, "warning")
    assert "Yard.draw failed" in warning["message"] and "not (1,)" in warning["message"]
    assert [len(shapes) for shapes in shapes_of(recording)] == [500, 500, 1, 1]


def test_another_kind_of_game_is_not_asked_to_draw(assets, record):
    class Plain:
        def draw(self, screen):
            screen.line((0, 0), (1, 1))

    world = treeai.World(assets, game=Plain())
    assert list(shapes_of(record(world, 1))) == [[]]


@pytest.mark.parametrize("changes_a_chunk", [0, 30_000])
def test_the_page_shows_the_map_and_the_shapes_of_each_moment(assets, record, show, monkeypatch, changes_a_chunk):
    monkeypatch.setattr(chunks, "_CHANGES", changes_a_chunk)
    monkeypatch.setattr(chunks, "_CHANGES_AN_ACTOR", 0)
    game = Yard()
    world = treeai.World(assets, game=game)
    game.walls = [((10, 0), (12, 5), "#123456"), ((-20, 0), (-18, 5), "#654321")]
    world.give_order(world.spawn("a", unit="dog"), "pace", world.spawn("b"))
    viewer = show(record(world, 4, {2: game.walls.pop, 4: lambda: world.cancel_order("a")}))
    for frame, expected in ((3, [1, 0, 1]), (1, [1, 1, 1]), (4, [1, 0, 0]), (0, [1, 1, 0])):
        viewer.scrub(frame)
        assert [bool(viewer.pixels("#field", color)) for color in ("123456", "654321", "abcdef")] == expected


def test_with_y_up_the_page_draws_shapes_on_x_and_z(assets, record, show):
    game = Yard()
    world = treeai.World(assets, game=game, up="y")
    game.walls = [((0, 0, 20), (5, 0, 25), "#123456"), ((0, 9, 0), (5, 9, 5), "#654321")]
    viewer = show(record(world, 1))
    (_, far), (_, near) = viewer.pixels("#field", "123456"), viewer.pixels("#field", "654321")
    assert far < near


def test_the_page_follows_a_brain_that_is_swapped_and_taken_away(assets, record, show):
    world = treeai.World(assets)
    actor = world.spawn("a", brain="guard")
    viewer = show(
        record(world, 3, {2: lambda: setattr(actor, "brain", "marker"), 3: lambda: setattr(actor, "brain", None)})
    )
    seen = []
    for frame in (1, 2, 3):
        viewer.scrub(frame)
        seen.append([viewer.texts(selector) for selector in (".brain em", '[data-fact="state"]', ".blackboard th")])
    assert seen == [[["guard"], ["Watch"], []], [["marker"], [], ["mood"]], [[], [], []]]


def test_the_page_shows_entities_and_bodies_without_a_position(assets, record, show):
    places, ammo = {0: (4, 5)}, {0: 7}
    binding = treeai.Binding(position=(places.get, places.__setitem__), ammo=(ammo.get, ammo.__setitem__))
    world = treeai.World(assets)
    world.spawn("entity", body=0, binding=binding, unit="dog", squad="pack")
    world.spawn("mind", body=type("Mind", (), {"health": 3})(), brain="leader", squad="pack")
    viewer = show(record(world, 2, {2: lambda: ammo.update({0: 6})}))
    viewer.press("End")
    assert viewer.text("#actor .name") == "mind" and viewer.texts('[data-fact="position"]') == []
    assert viewer.rows(".properties tr") == [["health", "3"]]
    viewer.select("entity")
    assert (viewer.fact("position"), viewer.rows(".properties tr")) == ("(4, 5)", [["ammo", "6was 7"]])
    assert "mind" in viewer.fact("order")
