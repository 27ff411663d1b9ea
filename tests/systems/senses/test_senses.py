import gc
import weakref
from types import SimpleNamespace

import pytest

import treeai
from treeai._core.actors import as_target
from treeai._systems.senses.tasks import known_actors
from treeai._world.world import systems_of

LEVELS = "levels: {Alert: 1, Wary: 0.3}"


def run(world, ticks, dt=1):
    for _ in range(ticks):
        world.tick(dt)


def known(actor):
    return [contact.actor.id for contact in actor.contacts]


def thief(world, position=(3, 0), id="thief", **keys):
    return world.spawn(id, team="gang", position=position, **keys)


def test_a_contact_is_seen_held_faded_and_forgotten(start, events):
    world, guard = start(f"sight: {{range: 5}}, hold: 2s, decay: 0.4, {LEVELS}")
    sent = events(world)
    other = thief(world)
    run(world, 1)
    assert guard.contacts == [treeai.Contact(other, (3, 0), 1, "Alert", True, "sight", 0)]
    other.position = (9, 9)
    story = []
    for _ in range(5):
        run(world, 1)
        story += [(one.awareness, one.level, one.age, one.position) for one in guard.contacts]
    assert story == [(1, "Alert", 1, (3, 0)), (1, "Alert", 2, (3, 0)), (0.6, "Wary", 3, (3, 0)), (0.2, None, 4, (3, 0))]
    assert sent == ["Seen", "Level.Wary", "Level.Alert", "Lost", "Forgot"]


def test_a_level_is_sent_again_once_it_has_been_lost(start, events):
    world, _ = start(f"sight: {{range: 5, if: candidate.lit}}, {LEVELS}")
    sent = events(world)
    other = thief(world)
    for other.lit in (True, True, False, True):
        run(world, 1)
    assert sent == ["Seen", "Level.Wary", "Level.Alert", "Lost", "Seen", "Level.Alert"]


def test_ten_gains_of_a_tenth_reach_the_top(start):
    world, guard = start(f"sight: {{range: 5, gain: 1}}, {LEVELS}")
    thief(world)
    run(world, 7, 0.1)
    assert guard.contacts[0].awareness == 0.7
    run(world, 3, 0.1)
    assert guard.contacts[0].level == "Alert"


@pytest.mark.parametrize(
    ("up", "facing", "seen"),
    [
        ("z", 90, "n"),
        ("z", -180.0, "w"),
        ("z", (0, 7), "n"),
        ("z", [1, 0, 9], "e"),
        ("z", [1, 1], "en"),  # both are on the edge
        ("y", 90, "n"),
        ("y", [0, 1], "n"),
        ("y", [-1, 9, 0], "w"),
    ],
)
def test_facing_is_degrees_or_a_direction_on_the_ground(start, up, facing, seen):
    world, guard = start("sight: {range: 5, cone: 90}", up=up)
    guard.facing = facing
    for id, (x, depth) in {"e": (2, 0), "n": (0, 2), "w": (-2, 0)}.items():
        thief(world, (x, 3, depth) if up == "y" else (x, depth, 3), id)
    run(world, 1)
    assert "".join(known(guard)) == seen


@pytest.mark.parametrize("facing", [None, [0, 0], "north", True, float("nan"), float("inf"), [1, 2, 3, 4]])
def test_a_cone_needs_a_facing(start, facing):
    world, guard = start("sight: {range: 5, cone: 90}")
    guard.facing = facing
    with pytest.raises(treeai.RunError, match=r"assets.yaml:1:.*('guard' sees in a cone|'facing' of 'guard')"):
        run(world, 1)


def test_the_rule_is_asked_only_of_those_in_view(start, registry):
    asked = []
    registry.function(lambda actor: asked.append(actor.id) or True, name="ray")
    world, _ = start("sight: {range: 5, cone: 90, if: ray(candidate)}, notices: {team: other, where: candidate.big}")
    for id, position in {"far": (6, 0), "behind": (-1, 0), "small": (1, 0), "b": (4, 0), "a": (2, 0)}.items():
        thief(world, position, id, properties={"big": id != "small"})
    run(world, 1)
    assert asked == ["b", "a"]


def test_an_error_about_one_candidate_hides_no_other(start):
    world, guard = start("sight: {range: 5, if: candidate.lit}", on_error="fail")
    thief(world, id="odd")
    thief(world, properties={"lit": True})
    run(world, 1)
    assert known(guard) == ["thief"]
    assert ["odd has no property 'lit'" in one.message for one in world.diagnostics] == [True]


def test_numbers_may_be_expressions(start):
    world, guard = start("sight: {range: =self.eyes, gain: =1 / candidate.position.x}, levels: {Alert: =self.nerves}")
    guard.eyes, guard.nerves = 3, 0.5
    thief(world, (4, 0))
    run(world, 1)
    assert known(guard) == []
    guard.eyes = 4
    run(world, 2)
    assert (guard.contacts[0].awareness, guard.contacts[0].level) == (0.5, "Alert")
    guard.eyes = -1
    with pytest.raises(treeai.RunError, match=r"=self.eyes: expected a number of at least 0, not -1.*'guard'"):
        run(world, 1)


def test_checks_start_at_once_and_are_then_staggered(start, registry):
    checks = []
    registry.function(lambda ctx: checks.append((ctx.actor.id, ctx.time)) or True, name="ray")
    world, _ = start("every: 1s, sight: {range: 5, if: ray()}")
    for number in range(19):
        world.spawn(number, senses="eyes", team="town")
    thief(world)
    run(world, 1, 0.1)
    assert len(checks) == 20
    checks.clear()
    run(world, 30, 0.1)
    assert {sum(id == who for who, _ in checks) for id, _ in checks} == {3}
    assert max(sum(time == when for _, when in checks) for _, time in checks) <= 3


def test_one_actor_can_be_given_its_turn_alone(start):
    world, guard = start("every: 1s, sight: {range: 5}")
    idle = world.spawn(senses="eyes", team="town")
    other = thief(world)
    senses = systems_of(world).senses
    senses.take_turn(guard)
    other.position = (4, 0)
    senses.take_turn(guard)  # which is not due
    assert ([one.position for one in guard.contacts], idle.contacts) == ([(3, 0)], [])


def test_contacts_go_by_awareness_then_freshness_then_distance(start):
    world, guard = start("decay: 0", "{behavior_tree: t, root: {set: {self.first: =contact().actor.id}}}")
    for id, x, awareness in (("old", 1, 0.5), ("far", 9, 0.5), ("near", 5, 0.5), ("sure", 20, 0.9)):
        world.notice(guard, thief(world, (x, 0), id), awareness=awareness)
        run(world, id == "old")
    assert known(guard) == ["sure", "near", "far", "old"]
    world.remove("sure")
    guard.brain = "t"
    run(world, 1)
    assert guard.first == "near"


@pytest.mark.parametrize("crowd", [0, 60])  # which takes another way of scoring
def test_a_commands_rules_ask_the_unit(start, crowd):
    assets = """
command: chase
target: actor
can_obey: contact() != null and len(contacts()) == 1
valid_target: contact(target) != null
score: contact(target).awareness + contact().awareness
---
{unit: dog, senses: eyes, intents: {Intent.Hunt: chase}}
---
behavior_tree: master
root:
  RunTacticalAssignmentPlan:
    inline_plan: {batches: [{intent: Intent.Hunt}]}
    assignee_sources: [SquadMembers]
    target_sources: [{Actors: {team: other}}]
"""
    world, _ = start("sight: {range: 5}", assets)
    world.spawn(brain="master", team="town", squad="pack")
    dogs = [world.spawn(unit="dog", team="town", squad="pack", position=(x, 0)) for x in (20, 50)]
    for number in range(1 + crowd):
        thief(world, (30, 0), number)
        world.spawn(unit="dog", team="town", squad="pack", position=(-50, 0))
    other = thief(world, (52, 0))
    run(world, 1)
    assert [dog.order and dog.order.target.actor for dog in dogs] == [None, other]


def test_a_noise_is_heard_by_all_in_earshot_but_its_maker(start):
    world, guard = start("hearing: {range: 5, awareness: 0.4}")
    friend = world.spawn("friend", senses="eyes", team="town", position=(10, 0))
    other = thief(world, (0, 5))
    heard = []
    world.subscribe(lambda sent: heard.append((sent.actor.id, sent.event.payload)), treeai.trace.EventSent)
    world.make_noise(friend, by=friend, loudness=1.9)
    world.make_noise(friend, by="friend", loudness=2, tag="Step")
    world.make_noise((5, 0))
    stone = {"actor": None, "position": (5, 0), "tag": None}
    assert heard == [
        ("guard", {"actor": friend, "position": (10, 0), "tag": "Step"}),
        ("guard", stone),
        ("friend", stone),
    ]
    assert guard.contacts == []
    world.make_noise((1, 1), by=other)
    assert guard.contacts == [treeai.Contact(other, (1, 1), 0.4, None, False, "hearing", 0)]


def test_a_crowd_hears_as_a_few_do(start):
    world, _ = start("hearing: {range: 5}")
    crowd = [world.spawn(senses="eyes", team="town", position=(x, 0)) for x in range(100)]
    world.make_noise((50, 0), by=thief(world), loudness=2)
    assert [actor for actor in crowd if actor.contacts] == crowd[40:61]


@pytest.mark.parametrize(
    ("task", "position", "knows"),
    [("MakeNoise", (3, 0), ["thief"]), ("{MakeNoise: {by: null, position: [0, 2]}}", (0, 2), [])],
)
def test_a_tree_makes_a_noise_or_throws_a_stone(start, task, position, knows):
    world, guard = start("hearing: {range: 5}", f"{{behavior_tree: t, root: {task}}}")
    heard = []
    world.subscribe(lambda sent: heard.append(sent.event.payload["position"]), treeai.trace.EventSent)
    thief(world, brain="t")
    run(world, 1)
    assert (heard, known(guard)) == ([position], knows)


def test_being_told_never_lowers_awareness_or_moves_what_is_in_view(start):
    world, guard = start("sight: {range: 5, gain: 0.5}")
    other = thief(world)
    run(world, 1)
    world.notice(guard, other, position=(40, 40), awareness=0.2)
    assert guard.contacts == [treeai.Contact(other, (3, 0), 0.5, None, True, "sight", 0)]


def test_an_actor_without_senses_can_be_told_and_forgets(start):
    world, _ = start("hold: 0")
    cook = world.spawn("cook")
    world.notice(cook, thief(world), awareness=0.2)
    assert (cook.senses, cook.contacts[0].sense) == (None, "notice")
    run(world, 2)
    assert cook.contacts == []
    assert cook not in systems_of(world).senses.observers


@pytest.mark.parametrize(
    "call",
    [
        lambda world: world.make_noise((0, 0), loudness=-1),
        lambda world: world.make_noise((0, 0), tag="two words"),
        lambda world: world.make_noise("here"),
        lambda world: world.notice("guard", "thief", awareness=2),
        lambda world: world.notice("guard", "nobody"),
        lambda world: world.spawn(senses="ears"),
        lambda world: setattr(world.actor("guard"), "senses", "ears"),
    ],
)
def test_a_bad_argument_changes_nothing(start, call):
    world, guard = start("hearing: {range: 5}")
    thief(world)
    with pytest.raises((ValueError, LookupError)):
        call(world)
    assert (guard.senses, guard.contacts, len(world.actors)) == ("eyes", [], 2)


@pytest.mark.parametrize("body", [None, SimpleNamespace(position=(0, 0))])
def test_swapping_senses_keeps_the_contacts(start, body):
    world, _ = start("sight: {range: 5}", "{senses: dazzled, extends: eyes, sight: {range: 1}}")
    actor = world.spawn(senses="eyes", team="gang", body=body)
    actor.position = (3, 0)
    run(world, 1)
    actor.senses = "dazzled"
    assert (actor.senses, actor.contacts[0].visible) == ("dazzled", True)
    run(world, 1)
    actor.senses = None
    assert (actor.senses, actor.contacts[0].visible, actor.properties) == (None, False, {})


@pytest.mark.parametrize("body", [None, SimpleNamespace(position=(0, 0)), 7])
def test_a_project_without_senses_may_use_their_names_for_properties(load, body):
    world = treeai.World(load("{unit: spy, properties: {contacts: 3, senses: keen}}"))
    spy = world.spawn(unit="spy", body=body)
    spy.contacts += 1
    assert (spy.contacts, spy.senses, spy.properties) == (4, "keen", {"contacts": 4, "senses": "keen"})


def test_a_paused_actor_senses_nothing_and_its_memory_stands_still(start, events):
    world, guard = start("sight: {range: 5, gain: 0.5}, hearing: {range: 50}")
    other = thief(world)
    run(world, 1)
    other.position = (9, 0)
    run(world, 1)
    before = guard.contacts
    world.pause(guard)
    sent = events(world)
    other.position = (1, 0)
    run(world, 20)
    world.make_noise(other, by=other)
    world.notice(guard, other)
    assert (guard.contacts, sent) == (before, [])
    world.resume(guard)
    assert guard.contacts == before
    run(world, 1)
    assert guard.contacts[0].awareness == 0.9


def test_a_removed_actor_is_forgotten_at_once_and_nothing_keeps_it(start, events):
    world, guard = start("sight: {range: 5}")
    other = thief(world, senses="eyes")
    run(world, 1)
    sent = events(world)
    world.remove(other)
    assert (guard.contacts, other.contacts, sent) == ([], [], ["Forgot"])
    gone = weakref.ref(other)
    del other
    gc.collect()
    assert gone() is None


def test_a_rule_may_remove_actors(start, registry):
    registry.function(lambda ctx, actor: ctx.world.remove(actor.victim) or True, name="zap")
    world, guard = start("sight: {range: 5, if: zap(candidate)}")
    first, second, third = (thief(world, id=id) for id in "abc")
    first.victim, second.victim = third, first
    run(world, 1)
    assert known(guard) == ["b"]


@pytest.mark.parametrize("count", [1, 60])
def test_a_body_that_is_nowhere_is_not_seen(start, count):
    world, guard = start("sight: {range: 5}")
    for number in range(count):
        world.spawn(senses="eyes", team="town", position=(number, 0))
        thief(world, None, number, body=SimpleNamespace(position=(0, 4 + 2 * number)))
    thief(world, None, "lost", body=SimpleNamespace(position=(float("nan"), 0)))
    run(world, 2)
    assert known(guard) == ["0"]
    assert [(one.code, "'lost'" in one.message) for one in world.diagnostics] == [("invalid-body", True)]


def test_the_source_gives_each_actor_once_by_the_freshest_knowledge(start):
    world, guard = start(f"sight: {{range: 5}}, decay: 0, {LEVELS}")
    scout = world.spawn(senses="eyes", team="town", position=(50, 0))
    seen, rumour = thief(world, (52, 0), "seen"), thief(world, (99, 0), "rumour")
    world.notice(scout, rumour, position=(7, 7), awareness=0.5)
    run(world, 1)
    world.notice(guard, rumour, position=(8, 8), awareness=0.1)
    world.notice(guard, seen, position=(9, 9))

    def found(**keys):
        ctx = systems_of(world).runtime.context(guard, {})
        return known_actors(ctx, **keys)

    assert found() == [treeai.Target(seen, (9, 9)), treeai.Target(rumour, (8, 8))]
    assert [type(one) for one in found(of="team")] == [treeai.Actor, treeai.Target]
    assert found(of="team", visible=False, level="wary") == [treeai.Target(rumour, (8, 8))]
    assert found(of="team", level="Alert") == found(of="team", visible=True) == [seen]
    world.pause(scout)
    assert found(of="team", visible=True) == []
    with pytest.raises(treeai.Error, match="no squad to ask"):
        found(of="squad")


def test_a_contact_will_do_for_its_actor(start, events):
    steps = "[{Notice: {target: =contact(), observers: pal}}, {send: {event: Halt, to: =contact()}}, KeepRunning]"
    root = f"{{claim: {{pool: p, target: =contact(), into: foe}}, sequence: {steps}}}"
    world, guard = start(
        "sight: {range: 5}", f"pool: p\n---\n{{behavior_tree: t, blackboard: {{foe: }}, root: {root}}}"
    )
    other, pal, sent = thief(world), world.spawn("pal"), events(world)
    guard.brain = "t"
    run(world, 1)
    assert (guard.brain.blackboard["foe"], known(pal), "Halt" in sent) == (other, ["thief"], True)


def test_a_contact_as_a_target_follows_only_an_actor_in_view(start):
    world, guard = start("sight: {range: 5}")
    other = thief(world)
    run(world, 1)
    seen = as_target(guard.contacts[0])
    other.position = (9, 0)
    run(world, 1)
    remembered = as_target(guard.contacts[0])
    assert (seen.position, remembered.position, remembered.actor) == ((9, 0), (3, 0), other)


@pytest.mark.parametrize(
    ("sight", "words"),
    [("gain: =0 - 1", "=0 - 1: expected a number"), ("if: contact() == null or contact().visble", "mean 'visible'")],
)
def test_an_error_says_what_to_mend(start, sight, words):
    world, _ = start(f"sight: {{range: 5, {sight}}}")
    thief(world)
    with pytest.raises(treeai.RunError, match=words):
        run(world, 2)


@pytest.mark.parametrize("question", ["contact() == null", "not contacts()"])
def test_a_brain_that_asks_for_contacts_without_senses_is_warned_of_once(start, question):
    world, guard = start("sight: {range: 5}", f"{{behavior_tree: t, root: {{while: {question}, KeepRunning: }}}}")
    guard.brain = "t"
    run(world, 1)
    assert not world.diagnostics
    world.spawn("mara", brain="t")
    world.spawn("otto", brain="t")
    run(world, 2)
    assert [(one.code, one.message) for one in world.diagnostics] == [
        ("no-senses", "'mara' asks for its contacts, but was given no 'senses'")
    ]
