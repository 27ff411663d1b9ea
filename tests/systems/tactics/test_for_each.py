"""`for_each` over a source, and `set` on the actors that it gives."""

import io

import pytest

import treeai


def start(load, engine, root):
    assets = load(f"behavior_tree: nurse\nblackboard: {{seen: [], bed: null}}\nroot: {root}")
    world = treeai.World(assets, engine=engine)
    nurse = world.spawn("nurse", brain="nurse")
    for name in "ab":
        world.spawn(name, tags=["Bed"], properties={"dirty": True})
    return world, nurse


def test_it_goes_through_the_actors_that_were_there_on_entry_also_after_a_save(load, engine):
    body = "{sequence: [{wait: 1}, {set: {bed.dirty: false}}]}"
    world, _ = start(load, engine, f"{{for_each: {{in: {{Actors: {{tags: [Bed]}}}}, as: bed, do: {body}}}}}")
    world.tick(1)
    world.spawn("late", tags=["Bed"], properties={"dirty": True})
    world.tick(1)
    assert [actor.dirty for actor in world.actors[1:]] == [False, True, True]
    world.save(file := io.StringIO())
    world = treeai.World.restore(io.StringIO(file.getvalue()), world.assets)
    world.tick(1)
    assert [actor.dirty for actor in world.actors[1:]] == [False, False, True]
    assert world.actor("nurse").brain.status is treeai.Status.SUCCESS


def test_locations_come_as_positions(load, engine):
    root = "{for_each: {in: {Ring: {radius: 2, count: 2}}, do: {set: {seen: '=seen + [item]'}}}}"
    world, nurse = start(load, engine, root)
    world.tick(1)
    seen = nurse.brain.blackboard["seen"]
    assert [(type(place), round(place.x)) for place in seen] == [(treeai.Position, 2), (treeai.Position, -2)]


def test_a_key_that_holds_no_actor_is_an_error_at_the_set(load, engine):
    world, _ = start(load, engine, "{set: {bed.dirty: true}}")
    with pytest.raises(treeai.RunError, match=r":3:.*'bed\.dirty' cannot be set, since 'bed' holds null"):
        world.tick(1)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("beds.dirty", "Did you mean 'bed'"),
        ("seen.x", "cannot be set.*where the key holds an actor"),
        ("bed.id", "'id' cannot be set"),
        ("bed._x", "cannot be a key"),
    ],
)
def test_mistakes_in_such_a_key_are_found_at_load(load, key, message):
    with pytest.raises(treeai.AssetError, match=message):
        start(load, "compiled", f"{{set: {{{key}: 1}}}}")


def test_a_list_of_sources_is_not_taken_for_plain_items(load):
    with pytest.raises(treeai.AssetError, match="one source, not a list"):
        start(load, "compiled", "{for_each: {in: [Actors: {tags: [Bed]}], do: {log: =item}}}")
    start(load, "compiled", "{for_each: {in: [Grid, Ring], do: {log: =item}}}")
