"""A game's own types as parameters, in saves and in recordings."""

import io
import json
from dataclasses import dataclass
from typing import NamedTuple

import jsonschema
import py_trees
import pytest

import treeai
from treeai._language.schema.recorded_values import shown
from treeai._trace.replay.recording import RecordingReader


class Vector:
    def __init__(self, parts):
        self.x, self.y = map(float, parts)

    def __iter__(self):
        return iter((self.x, self.y))

    def __eq__(self, other):
        return type(other) is Vector and tuple(self) == tuple(other)


class Cell(NamedTuple):
    column: int
    row: int


@dataclass
class Path:
    steps: list


@dataclass
class Leg:
    to: Vector


class Drift(treeai.Task):
    by: Vector = Vector((1, 1))

    def enter(self, ctx):
        self._gone = Vector((0, 0))

    def tick(self, ctx):
        self.by.x += 1
        self._gone.x += self.by.x
        ctx.actor.gone = self._gone
        return treeai.Status.RUNNING


def register(registry):
    registry.codec(Vector, save=tuple, load=Vector)
    registry.codec(Cell, save=tuple, load=Cell._make)
    registry.codec(Path, save=lambda path: path.steps, load=Path)
    registry.task(Drift)


@pytest.fixture(autouse=True)
def _registered(registry):
    register(registry)


def started(load, root, engine="compiled", **keys):
    world = treeai.World(load(f"behavior_tree: t\nblackboard: {{v: 5}}\nroot: {root}"), engine=engine)
    for id in "ab":
        world.spawn(id, brain="t", **keys)
    world.tick(1)
    return world


def saved(world):
    world.save(file := io.StringIO())
    return io.StringIO(file.getvalue())


@pytest.mark.parametrize(
    ("hint", "written", "value"),
    [
        (Vector, "[1, 2]", Vector((1, 2))),
        (Vector, "[=v, 2]", Vector((5, 2))),
        (Vector, "=self.position", Vector((0, 0))),
        (Vector | None, "null", None),
        (Vector | float, "3", 3),
        (list[Vector], "[[1, 2], [3, 4]]", [Vector((1, 2)), Vector((3, 4))]),
        (dict[str, Cell], "{home: [1, 2]}", {"home": Cell(1, 2)}),
        (Path, "[1, 2]", Path([1, 2])),
        (list[Path], "'=[[v]]'", [Path([5])]),
        (Leg, "{to: [1, 2]}", Leg(Vector((1, 2)))),
    ],
)
def test_a_parameter_goes_through_load(load, registry, engine, hint, written, value):
    @registry.task
    def note(ctx, it: hint) -> None:
        ctx.actor.noted = it

    assert started(load, f"{{Note: {{it: {written}}}}}", engine).actor("a").noted == value


def test_a_value_of_the_type_passes_as_it_is(load, registry, engine):
    @registry.task
    def note(ctx, it: Vector) -> None:
        ctx.actor.noted = it

    vector = Vector((1, 2))
    assert started(load, "{Note: {it: =v}}", engine, blackboard={"v": vector}).actor("a").noted is vector


@pytest.mark.parametrize("root", ["Drift", "{Drift: {by: [1, 1]}}"])
def test_no_two_actors_share_a_constant_or_a_default(load, engine, root):
    assert [actor.gone.x for actor in started(load, root, engine).actors] == [2, 2]


def test_each_run_of_a_game_gets_its_own(load, registry):
    @registry.game
    class Arena(treeai.Game):
        wind: Vector

        def start(self, world):
            self.wind.x += 1

    assets = load("scenario: s\nduration: 0\ngame: {Arena: {wind: [1, 2]}}")
    assert [treeai.run_scenario(assets, "s").world.game.wind for _ in range(2)] == [Vector((2, 2))] * 2


def test_sources_and_hosted_behaviours_take_one(load, registry):
    seen = []

    @registry.source
    def spot(ctx, at: Vector):
        seen.append(at)
        return [tuple(at)]

    @registry.task
    class Hosted(py_trees.behaviour.Behaviour):
        def __init__(self, name, to: Vector):
            super().__init__(name)
            seen.append(to)

        def update(self):
            return py_trees.common.Status.RUNNING

    world = started(load, "{Hosted: {to: [1, 2]}}", squad="s")
    plan = {"batches": [{"intent": "Intent.Move"}]}
    world.tactics.open("a", plan, assignee_sources=["SquadMembers"], target_sources=[{"Spot": {"at": [3, 4]}}])
    assert seen == [Vector((1, 2)), Vector((1, 2)), Vector((3, 4))]


@pytest.mark.parametrize(
    ("written", "message"), [("[1]", r"cannot make a Vector of \[1\]: ValueError"), ("null", "must be a Vector")]
)
def test_a_bad_constant_is_located(load, written, message):
    with pytest.raises(treeai.AssetError, match=f"assets.yaml:3:\\d+: .*{message}"):
        started(load, f"{{Drift: {{by: {written}}}}}")


@pytest.mark.parametrize("written", ["=v", "[=v]"])
def test_a_bad_expression_is_located(load, engine, written):
    with pytest.raises(treeai.RunError, match=r"assets.yaml:3.*cannot make a Vector"):
        started(load, f"{{Drift: {{by: {written}}}}}", engine)


def test_a_codec_that_comes_too_late_says_so():
    def walk(ctx, path: Path): ...

    class Hosted(py_trees.behaviours.Running):
        def __init__(self, name, to: Cell | None): ...

    registry = treeai.Registry()
    with pytest.raises(TypeError, match=r"unless registry\.codec is called for it first"):
        registry.task(Drift)
    registry.task(walk)
    with pytest.raises(ValueError, match="register the codec of Path before"):
        registry.codec(Path, save=vars, load=Path)
    registry.task(Hosted)
    with pytest.raises(ValueError, match="register the codec of Cell before"):
        registry.codec(Cell, save=tuple, load=Cell._make)
    registry.codec(Vector, save=tuple, load=Vector)
    registry.task(Drift)


@pytest.mark.parametrize(
    ("cls", "message"),
    [(tuple, "built in"), (treeai.Position, "built in"), (Vector, "replace=True"), ("Vector", "is for a class")],
)
def test_what_cannot_have_a_codec(registry, cls, message):
    with pytest.raises((TypeError, ValueError), match=message):
        registry.codec(cls, save=tuple, load=Vector)


def test_a_restored_world_has_its_values_and_goes_on(load, engine):
    nested = {Cell(1, 2): [Path([Vector((3, 4))]), {Cell(5, 6)}]}
    world = started(load, "{Drift: {by: =v}}", engine, blackboard={"v": [1, 1]}, properties={"map": nested})
    world.shared["home"] = Cell(7, 8)
    restored = treeai.World.restore(saved(world), world.assets, engine=engine)
    restored.tick(1)
    assert restored.actor("a").gone == Vector((5, 0))
    assert restored.actor("a").map == nested
    assert type(restored.shared["home"]) is Cell


def test_a_queued_event_keeps_its_payload(load):
    tree = """
    state_tree: t
    states:
      - {name: Idle, transitions: [{event: Go, if: event.payload.to.x == 1, to: Gone}]}
      - {name: Gone, tasks: [Drift]}
    """
    world = treeai.World(load(tree))
    world.spawn("a", brain="t")
    world.tick(1)
    world.send("a", "Go", {"to": Vector((1, 2))})
    restored = treeai.World.restore(saved(world), world.assets)
    restored.tick(1)
    restored.tick(1)
    assert restored.actor("a").gone.x > 0


def test_a_restore_names_the_missing_codec_and_takes_a_moved_class():
    def world_with(*classes):
        registry = treeai.Registry()
        for cls in classes:
            registry.codec(cls, save=tuple, load=cls)
        return treeai.World(treeai.load(registry=registry))

    class Moved(Vector): ...

    world = world_with(Vector)
    world.shared["at"] = Vector((1, 2))
    with pytest.raises(treeai.SaveError, match=r"Vector, which needs its registry\.codec"):
        treeai.World.restore(saved(world), world_with().assets)
    restored = treeai.World.restore(saved(world), world_with(Moved).assets, types={f"{__name__}.Vector": Moved})
    assert type(restored.shared["at"]) is Moved


def test_what_cannot_be_saved_is_named(load, registry):
    world = started(load, "Drift")
    world.shared["it"] = b"data"
    with pytest.raises(treeai.SaveError, match=r"'it' of the shared blackboard: a bytes .*registry\.codec"):
        saved(world)
    registry.codec(bytes, save=int, load=bytes)
    with pytest.raises(treeai.SaveError, match="'it' of the shared blackboard: the codec of bytes failed: ValueError"):
        saved(world)


def test_a_recording_follows_a_value_that_changes_in_place(load):
    world = started(load, "Drift")
    with treeai.Recorder(world, "drift.rec"):
        world.send("a", "Go", {"to": Cell(1, 2)})
        world.tick(1)
    first, second = RecordingReader("drift.rec").frames()
    assert [shown(frame["properties"]["a"]["gone"]) for frame in (first, second)] == ["Vector [2, 0]", "Vector [5, 0]"]
    assert shown(second["happenings"][0]["payload"]) == "{to: Cell [1, 2]}"


def test_the_listing_and_the_schema_describe_it(write, treeai_cli, tmp_path):
    write("plugins: [" + __name__ + "]", "treeai.yaml")
    assert "by: a Vector (default [1.0, 1.0])" in treeai_cli("tasks", "Drift").output
    treeai_cli("schema")
    schema = jsonschema.Draft7Validator(json.loads((tmp_path / "schemas/asset.schema.json").read_bytes()))
    assert schema.is_valid({"behavior_tree": "t", "root": {"Drift": {"by": [1, 2]}}})
    assert not schema.is_valid({"behavior_tree": "t", "root": {"Drift": {"by": None}}})


def test_a_subclass_that_comes_back_as_its_base_is_a_loss(load, registry):
    class Item:
        pass

    class Sword(Item):
        pass

    registry.codec(Item, save=lambda item: 0, load=lambda data: Item())
    world = treeai.World(load(""))
    world.shared["loot"] = [Item(), Sword()]
    world.save("save.json")
    [warning] = treeai.World.restore("save.json", world.assets).diagnostics
    assert "each Sword comes back as its base, Item" in warning.message
