import io
import random

import pytest

import treeai

ASSETS = """
senses: eyes
every: 0.25s
sight: {range: 10, cone: 200, gain: 1.5, if: random() < 0.8}
hearing: {range: 6}
hold: 0.5s
decay: 0.7
levels: {Wary: 0.3, Alert: 1}
---
unit: watchman
senses: eyes
properties: {facing: 0}
---
state_tree: watch
blackboard: {first: null}
states:
  - {name: Calm, transitions: [{event: Sense.Level.Alert, to: Fight, do: {set: {first: =contact()}}}]}
  - {name: Fight, transitions: [{if: contact() == null and first != null, to: Calm}]}
"""


def saved(world):
    world.save(file := io.StringIO())
    return file.getvalue()


@pytest.fixture(params=["reload", "restore"])
def patch(request, load):
    def patch(world, text=None):
        assets = load(text) if text else treeai.load("assets.yaml")
        if request.param == "restore":
            return treeai.World.restore(io.StringIO(saved(world)), assets)
        world.reload(assets)
        return world

    return patch


@pytest.fixture
def world(load):
    """A guard who is aware of a thief that has just left."""
    world = treeai.World(load(ASSETS.replace(", if: random() < 0.8", "")))
    world.spawn("guard", unit="watchman", brain="watch", team="town")
    world.spawn("thief", team="gang", position=(3, 0))
    world.tick(0.4)
    world.actor("thief").position = (30, 0)
    world.tick(0.4)
    return world


def play(world, ticks):
    story = []
    world.subscribe(lambda sent: story.append((sent.actor.id, sent.event.tag)), treeai.trace.EventSent)
    for tick in ticks:
        chance = random.Random(tick)
        actor = chance.choice(world.actors)
        actor.position = (chance.uniform(-9, 9), chance.uniform(-9, 9))
        if tick % 7 == 0:
            world.make_noise(actor, by=actor)
        if tick % 13 == 0:
            world.spawn(unit="watchman", brain="watch", team="gang")
        {5: world.pause, 15: world.resume}.get(tick % 20, str)("0")
        world.tick(0.1)
        story += [
            (one.id, c.actor.id, c.position, c.awareness, c.level, c.age) for one in world.actors for c in one.contacts
        ]
    return story


@pytest.mark.parametrize("cut", [1, 10, 33])
def test_a_restored_world_goes_on_exactly(load, engine, cut):
    world = treeai.World(load(ASSETS), engine=engine)
    for number in range(6):
        world.spawn(number, unit="watchman", brain="watch", team=("town", "gang")[number % 2])
    play(world, range(cut))
    twin = treeai.World.restore(io.StringIO(saved(world)), world.assets)
    story = play(world, range(cut, 60))
    assert {"Sense.Level.Alert", "Sense.Forgot", "Sense.Heard"} <= {line[1] for line in story}
    assert play(twin, range(cut, 60)) == story
    assert saved(twin) == saved(world)


def test_edited_senses_apply_and_the_contacts_stay(world, patch, events):
    world = patch(world, ASSETS.replace("range: 10", "range: 40").replace("Wary: 0.3", "Uneasy: 0.1, Tense: 0.5"))
    sent = events(world)
    [contact] = world.actor("guard").contacts
    assert (contact.position, contact.awareness, contact.level) == ((3, 0), 0.6, "Tense")
    world.random.seed(1)
    world.tick(0.25)
    assert (world.actor("guard").contacts[0].position, sent, world.diagnostics) == ((30, 0), ["Seen"], [])


def test_a_unit_follows_its_types_senses_unless_it_has_its_own(load, patch):
    text = "{senses: a}\n---\n{senses: b}\n---\n{senses: c}\n---\n{unit: u, senses: a}\n---\n{unit: blind}"
    world = treeai.World(load(text))
    for keys in ({"unit": "u"}, {"unit": "u", "senses": "c"}, {"unit": "blind"}):
        world.spawn(**keys)
    world = patch(world, text.replace("u, senses: a", "u, senses: b").replace("blind", "blind, senses: a"))
    assert [actor.senses for actor in world.actors] == ["b", "c", "a"]


def test_senses_that_are_gone_stop_a_reload_and_are_a_loss_in_a_restore(load):
    world = treeai.World(load("{senses: eyes}"))
    world.notice(world.spawn("guard", senses="eyes"), world.spawn("thief"))
    assets = load("{unit: u}")
    with pytest.raises(treeai.AssetError, match="the senses 'eyes' is gone, but 'guard' is using it"):
        world.reload(assets)
    restored = treeai.World.restore(io.StringIO(saved(world)), assets)
    guard = restored.actor("guard")
    assert (guard.senses, len(guard.contacts), restored.diagnostics[0].code) == (None, 1, "state-lost")


def test_a_world_follows_renamed_senses_and_levels(world, patch, treeai_cli, write):
    write("assets: [assets.yaml]", "treeai.yaml")
    world.notice("guard", "thief")  # its event waits in the queue
    for old, new in (("senses:eyes", "keen"), ("level:Alert", "Alarmed")):
        assert treeai_cli("rename", old, new).exit_code == 0
    world = patch(world)
    guard = world.actor("guard")
    assert (guard.senses, guard.contacts[0].level) == ("keen", "Alarmed")
    world.tick(0)
    assert (guard.brain.state, world.diagnostics) == ("Fight", [])
