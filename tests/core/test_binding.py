import collections
import enum
import io
from types import SimpleNamespace

import numpy
import pytest

import treeai

Faction = enum.Enum("Faction", ["RED", "BLUE"])
Wing = enum.Enum("Wing", ["LEFT", "RIGHT"])
ASSETS = """
unit: knight
tags: [Role.Melee]
properties: {health: 10, speed: 2}
intents: {Attack: attack}
---
command: attack
target: actor
score: -distance(unit, target) - target.health
run: {sequence: [{set: {self.health: =self.health - 1}}, {wait: 9}]}
---
behavior_tree: hunt
root:
  RunTacticalAssignmentPlan:
    inline_plan: {reevaluation_interval: 0, batches: [{intent: Attack}]}
    assignee_sources: [SquadMembers]
    target_sources: [{Actors: {team: other, within: 50}}]
"""
BINDING = treeai.Binding(position="transform.pos", health="hp", team="faction", tags="marks")


def sprite(x, faction=Faction.RED, hp=5, marks=()):
    return SimpleNamespace(transform=SimpleNamespace(pos=[x, 0]), hp=hp, faction=faction, marks=set(marks))


@pytest.fixture(params=[False, True], ids=["scanned", "indexed"])
def world(load, request):
    return treeai.World(load(ASSETS), binding=BINDING, index_bodies=request.param)


def restored(world, **options):
    world.save(file := io.StringIO())
    return treeai.World.restore(io.StringIO(file.getvalue()), world.assets, **options)


def test_bound_names_are_read_and_written_on_the_body_and_others_keep_their_own(world):
    body = sprite(1)
    knight = world.spawn(unit="knight", body=body)
    assert (knight.position, knight.health, treeai.Target(knight).health) == ((1, 0), 5, 5)
    knight.position += (1, 1)
    knight.health = 3
    assert (body.transform.pos, body.hp, body.speed) == ([2, 1], 3, 2)
    assert not hasattr(body, "health")
    assert knight.properties == {"speed": 2, "health": 3}


def test_a_plan_follows_bodies_as_the_game_changes_them(world):
    own = sprite(0)
    near = sprite(1, Faction.BLUE)
    far = sprite(9, Faction.BLUE)
    knight = world.spawn(brain="hunt", unit="knight", squad="a", body=own)
    world.spawn("near", body=near), world.spawn("far", body=far)
    world.tick(1)
    assert (str(knight.order), own.hp) == ("attack near", 4)
    near.faction = Faction.RED
    world.tick(1)
    assert str(knight.order) == "attack far"
    far.transform.pos[0] = 99
    world.tick(1)
    assert knight.order is None


def test_an_assigned_team_reaches_the_body_in_its_own_type(world):
    actor = world.spawn(body=(body := sprite(0)), team="BLUE")
    assert (actor.team, body.faction) == ("BLUE", Faction.BLUE)
    with pytest.raises(ValueError, match="a Faction, which has no 'GREEN'"):
        actor.team = "GREEN"
    numbered = world.spawn(body=(body := sprite(0, faction=1)))
    assert numbered.team == "1"
    numbered.team = "2"
    assert body.faction == 2


def test_an_invalid_team_on_a_body_is_named_once_and_changes_nothing(world):
    actor = world.spawn("spy", body=(body := sprite(0)))
    body.faction = 1.5
    world.tick(1), world.tick(1)
    [warning] = world.diagnostics
    assert "'spy' keeps its team" in warning.message
    assert actor.team == "RED"


def test_bound_tags_follow_the_body_beside_those_of_the_unit_type(world):
    knight = world.spawn(unit="knight", body=(body := sprite(0, marks=["Hurt"])))
    assert (knight.tags, body.marks) == (["Role.Melee", "Hurt"], {"Hurt"})
    body.marks.remove("Hurt"), body.marks.add("Brave")
    world.tick(1)
    assert knight.tags == ["Role.Melee", "Brave"]
    knight.tags = (knight.tags - ["Brave"]) | ["Afraid"]
    world.tick(1)
    assert (knight.tags, body.marks) == (["Role.Melee", "Afraid"], {"Afraid"})


def test_an_entity_is_a_number_whose_components_are_elsewhere(load):
    places = {0: (1.0, 2.0), 1000: (3.0, 2.0)}
    health = {0: 7}
    binding = treeai.Binding(
        position=(places.__getitem__, places.__setitem__), health=(health.__getitem__, health.__setitem__)
    )
    world = treeai.World(load(ASSETS), binding=binding)
    first, second = (world.spawn(entity, unit="knight", body=entity) for entity in places)
    assert (first.id, world.actor_of(0), world.actor_of(int("1000")), world.actor(1000)) == ("0", first, second, second)
    assert (health, second.speed, world.actors_near(first, 2)) == ({0: 7, 1000: 10}, 2, [first, second])
    second.speed = 5
    world.shared["last"] = first
    world.remove(0)
    del places[0], health[0]
    assert restored(world, bodies={1000: 1000}, binding=binding).actor(1000).properties == {"speed": 5, "health": 10}


@pytest.mark.parametrize("body", [7, frozenset("a handle")])
def test_a_removed_actor_keeps_what_its_binding_last_gave(load, body):
    places, health = {body: (3.0, 4.0)}, {body: 5}
    binding = treeai.Binding(
        position=places.__getitem__, health=(health.__getitem__, health.__setitem__), mana={}.__getitem__
    )
    world = treeai.World(load(""), binding=binding)
    dead = world.shared["foe"] = world.spawn("dead", body=body)
    target = treeai.Target(dead)
    world.remove(dead)
    del places[body], health[body]
    assert (dead.position, target.position, treeai.distance(target, (0, 0))) == ((3, 4), (3, 4), 5)
    assert (dead.health, target.health, dead.properties, hasattr(dead, "mana")) == (5, 5, {"health": 5}, False)
    assert restored(world, binding=binding).shared["foe"].position == (3, 4)

    places[body], health[body] = (9.0, 9.0), 50  # the game uses the entity again
    born = world.spawn("born", body=body)
    dead.health -= 1
    assert (dead.position, dead.health, born.position, born.health) == ((3, 4), 4, (9, 9), 50)


def test_a_missing_position_is_named_as_such(load):
    world = treeai.World(
        load("{behavior_tree: look, root: {condition: self.position.x > 0}}"),
        binding=treeai.Binding(position={}.__getitem__),
    )
    world.spawn(7, body=7, brain="look")
    with pytest.raises(treeai.RunError, match="7 has no property 'position'"):
        world.tick(1)


def test_one_actor_may_have_its_own_binding(world):
    own = treeai.Binding(position=("x", "y"), health=lambda body: 1)
    crate = world.spawn("crate", body=(body := SimpleNamespace(x=1, y=2)), binding=own)
    crate.position += (1, 1)
    assert (body.x, body.y, crate.health) == (2, 3, 1)
    with pytest.raises(AttributeError, match="has no setter"):
        crate.health = 2
    assert restored(world, bodies={"crate": body}, binding={"crate": own, None: treeai.Binding()}).actor(
        "crate"
    ).position == (2, 3)


def test_a_named_tuple_stays_the_games_type(load):
    vector = collections.namedtuple("Vector", "x y")
    actor = treeai.World(load("")).spawn(body=(body := SimpleNamespace(position=vector(0, 0))))
    actor.position = (1, 2)
    assert (type(body.position), body.position) == (vector, (1, 2))


def test_enums_and_numbers_become_text(load):
    actor = treeai.World(load("")).spawn(17, team=Faction.RED, squad=enum.StrEnum("Squad", ["A"]).A, side=Wing.LEFT)
    assert (actor.id, actor.team, actor.squad, actor.side) == ("17", "RED", "a", "left")


@pytest.mark.parametrize("attributes", [{"pos": (0, 0)}, {"x": 0, "y": 0}, {"rect": None}])
def test_a_position_beside_the_bodys_own_place_is_warned_of(load, attributes):
    world = treeai.World(load(""))
    world.spawn(body=SimpleNamespace(), position=(1, 1))
    assert world.diagnostics == []
    world.spawn(body=SimpleNamespace(**attributes), position=(1, 1))
    assert "treeai.Binding(position=" in world.diagnostics[0].message


@pytest.mark.parametrize(
    ("names", "message"),
    [({"id": "uid"}, "cannot be bound"), ({"hp": "a..b"}, "path is like"), ({"hp": 3}, "or a getter")],
)
def test_a_bad_binding_says_why(names, message):
    with pytest.raises((TypeError, ValueError), match=message):
        treeai.Binding(**names)


@pytest.mark.parametrize("id", [0, numpy.int64(17)])
def test_a_number_names_an_actor_wherever_its_text_does(load, registry, id):
    seen = []

    @registry.task
    def look(ctx, who: treeai.Actor, at: treeai.Target, all: list[treeai.Actor]) -> None:
        seen.extend([who, at.actor, *all])

    tree = "behavior_tree: look\nroot: {Look: {who: =self.foe, at: =self.foe, all: '=[self.foe]'}}"
    world = treeai.World(load(f"{ASSETS}---\n{tree}"))
    foe = world.spawn(id, properties={"health": 1})
    world.spawn(5, unit="knight", brain="look", properties={"foe": id})
    world.tick(1)
    assert seen == [foe] * 3
    for source in ({"From": "=self.foe"}, {"Targets": [{"actor": "=self.foe"}]}):
        plan = {"batches": [{"intent": "Attack"}]}
        session = world.tactics.open(5, plan, assignee_sources=["Context"], target_sources=[source])
        assert (session.evaluation.why(5), world.tactics.claims(id)) == (None, 1)
        session.close()
    assert world.give_order(5, "attack", id).target == foe


def test_a_number_stays_a_number_where_a_parameter_takes_either(load, registry):
    seen = []

    @registry.task
    def look(
        ctx, one: treeai.Actor | int, many: list[treeai.Actor] | treeai.Position, who: treeai.Actor | None
    ) -> None:
        seen.extend([one, many, who])

    world = treeai.World(load("behavior_tree: look\nroot: {Look: {one: =1, many: '=[1, 1]', who: =1}}"))
    actor = world.spawn(1, brain="look")
    world.tick(1)
    assert seen == [1, (1, 1), actor]


@pytest.mark.parametrize(
    "kind", [Faction, enum.IntEnum("Side", ["RED", "BLUE"]), enum.Enum("Hue", {"RED": "r", "BLUE": "b"})]
)
@pytest.mark.parametrize("is_computed", [False, True])
@pytest.mark.parametrize("label", [lambda member: member, lambda member: str(member.value)], ids=["member", "value"])
def test_a_source_takes_the_enum_of_a_team_or_a_squad(load, kind, is_computed, label):
    world = treeai.World(load(ASSETS))
    lead = world.spawn(properties={"ours": kind.RED, "theirs": kind.BLUE})
    knight = world.spawn(unit="knight", squad=label(kind.RED))
    foe = world.spawn(team=label(kind.BLUE), properties={"health": 1})
    squad, team = ("=self.ours", "=self.theirs") if is_computed else kind
    sources = {"assignee_sources": [{"SquadMembers": {"squad": squad}}], "target_sources": [{"Actors": {"team": team}}]}
    world.tactics.open(lead, {"batches": [{"intent": "Attack"}]}, **sources)
    assert knight.order.target == foe


def test_an_entity_that_comes_back_without_its_place_is_refused(load):
    places = {0: (1, 2)}
    binding = treeai.Binding(position=places.__getitem__)
    world = treeai.World(load(""), binding=binding)
    world.spawn(0, body=0)
    assert restored(world, bodies={0: 0}, binding=binding).actor(0).position == (1, 2)
    with pytest.raises(treeai.SaveError, match=r"the entity of '0' has no position.*binding="):
        restored(world, bodies={0: 0}, binding=treeai.Binding())


def test_a_body_with_slots_is_told_what_it_has_no_room_for(load):
    body = type("Rigid", (), {"__slots__": ("health",)})()
    with pytest.raises(AttributeError, match=r"'sir' has no room for 'speed'.*Binding"):
        treeai.World(load(ASSETS)).spawn("sir", unit="knight", body=body)


def test_a_team_may_be_a_number_in_an_array(load):
    teams = numpy.array([0, 1])
    world = treeai.World(load(""), binding=treeai.Binding(team=(teams.__getitem__, teams.__setitem__)))
    first, second = (world.spawn(body=entity) for entity in range(2))
    first.team = "2"
    assert (first.team, second.team, teams.tolist()) == ("2", "1", [2, 1])


def test_tags_that_are_bound_to_a_flag_leave_it_a_flag(load):
    state = enum.Flag("State", ["Wet", "Cold"])
    body = SimpleNamespace(state=state.Wet)
    actor = treeai.World(load("")).spawn(body=body, binding=treeai.Binding(tags="state"))
    actor.tags = ["Cold", "Seen"]
    assert (body.state, sorted(actor.tags)) == (state.Cold, ["Cold", "Seen"])


@pytest.mark.parametrize("where", ["faction", {}.__getitem__])
def test_a_body_that_lacks_its_bound_team_is_named(load, where):
    world = treeai.World(load(""), binding=treeai.Binding(team=where))
    with pytest.raises(AttributeError, match="finds no team on the body of 'crate'"):
        world.spawn("crate", body=3)
    assert world.spawn("crate", body=3, binding=treeai.Binding(team={}.get)).team is None


def test_a_restore_takes_the_worlds_binding_beside_an_actors_own(world):
    own = treeai.Binding(position="xy")
    bodies = {"knight": sprite(1), "crate": SimpleNamespace(xy=(2, 0))}
    world.spawn("knight", body=bodies["knight"])
    world.spawn("crate", body=bodies["crate"], binding=own)
    world = restored(world, bodies=bodies, binding={None: BINDING, "crate": own})
    world.spawn(body=sprite(3))
    assert [actor.position.x for actor in world.actors] == [1, 2, 3]


def test_a_spawn_may_give_a_bound_position_its_first_value(load):
    places = {}
    world = treeai.World(load(""), binding=treeai.Binding(position=(places.__getitem__, places.__setitem__)))
    world.spawn(body=0, position=(1, 2))
    world.spawn(
        body=(body := SimpleNamespace(transform=SimpleNamespace())),
        position=(3, 4),
        binding=treeai.Binding(position="transform.pos"),
    )
    assert (places, body.transform.pos, world.diagnostics) == ({0: (1, 2)}, (3, 4), [])


def test_a_bound_team_follows_a_body_that_replaces_the_first(world):
    actor = world.spawn(body=sprite(0))
    actor.body = sprite(0, Faction.BLUE)
    world.tick(1)
    assert actor.team == "BLUE"


def test_a_body_s_own_labels_count_without_being_bound(load):
    body = SimpleNamespace(position=(0, 0), team="red", squad="a", tags=["Role.Melee"])
    world = treeai.World(load(ASSETS))
    npc = world.spawn(body=body)
    assert (npc.team, npc.squad, "Role" in npc.tags) == ("red", "a", True)
    body.team = "blue"
    world.tick(1)
    assert npc.team == "blue"
    npc.squad = "b"
    assert body.squad == "b"


@pytest.mark.parametrize(
    ("binding", "body"),
    [
        (treeai.Binding(position=("x", "y")), SimpleNamespace(x=1, y=2)),
        (None, SimpleNamespace(position=(1, 2))),
        (None, SimpleNamespace(position=[1, 2])),
    ],
)
def test_whole_coordinates_stay_integers(load, binding, body):
    npc = treeai.World(load(ASSETS), binding=binding).spawn(body=body)
    for place in ((4, 2), (4.5, 2.5)):
        npc.position = place
        assert repr(tuple(getattr(body, "position", None) or (body.x, body.y))) == repr(place)


def test_set_does_not_replace_a_body_s_method(load, engine):
    class Sprite:
        def alive(self):
            return True

    world = treeai.World(load("behavior_tree: b\nroot: {set: {self.alive: false}}"), engine=engine, on_error="fail")
    world.spawn(body=(body := Sprite()), brain="b")
    world.tick(1)
    assert body.alive()
    assert "method" in world.diagnostics[0].message


@pytest.mark.parametrize(("own", "given"), [("red", "red"), (1, "red"), ("blue", "red"), (None, "red")])
def test_a_team_that_spawn_is_given_leaves_an_unbound_body_alone_and_is_saved(load, own, given):
    body = collections.namedtuple("Body", "position team")((0, 0), own)
    world = treeai.World(load(ASSETS))
    npc = world.spawn("npc", body=body, team=given)
    world.tick(1)
    world.save("save.json")
    again = treeai.World.restore("save.json", world.assets, bodies={"npc": body})
    again.tick(1)
    assert npc.team == again.actor("npc").team == given


def test_a_body_s_labels_keep_their_types(load):
    body = SimpleNamespace(position=(0, 0), team=Faction.RED, squad=3, tags={Wing.LEFT})
    npc = treeai.World(load(ASSETS)).spawn(body=body)
    npc.team = npc.squad = None
    npc.team, npc.squad = "BLUE", "4"
    npc.tags |= ["RIGHT", "Other"]
    assert (body.team, body.squad, body.tags, "Other" in npc.tags) == (Faction.BLUE, 4, set(Wing), True)


def test_a_label_that_has_become_an_object_is_warned_of_once(load):
    world = treeai.World(load(ASSETS))
    world.spawn(body=(body := SimpleNamespace(position=(0, 0), squad=None)))
    body.squad = object()
    world.tick(1)
    world.tick(1)
    assert len(world.diagnostics) == 1


def test_a_callback_on_a_body_is_no_method(load):
    body = SimpleNamespace(on_hit=lambda: None)
    treeai.World(load(ASSETS)).spawn(body=body).on_hit = None
    assert body.on_hit is None
