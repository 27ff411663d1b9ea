import pytest

import treeai


@pytest.fixture
def start(load, engine):
    """A world with the senses `eyes`, which have the given keys and check in every tick unless those say otherwise."""

    def start(keys, more="", **options):
        every = "" if "every" in keys else "every: 0, "
        world = treeai.World(load(f"{{senses: eyes, {every}{keys}}}\n---\n{more}"), engine=engine, **options)
        return world, world.spawn("guard", senses="eyes", team="town", properties={"facing": [1, 0]})

    return start


@pytest.fixture
def events():
    """Starts a list of the tags of the events that a world sends."""

    def events(world):
        sent = []
        world.subscribe(lambda one: sent.append(one.event.tag.removeprefix("Sense.")), treeai.trace.EventSent)
        return sent

    return events
