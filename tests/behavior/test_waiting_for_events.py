import pytest

from tests.systems.tactics.kit import restored


def test_it_hears_only_what_is_sent_after_it_entered(rig):
    rig.node("{sequence: [{wait_for: Noise}, X]}").send("Noise")
    assert rig.ticks(2) == "= R | = R"
    assert rig.send("Smell").send("Noise.Shot").tick() == "X = S"


def test_its_condition_sees_the_event_and_its_key_gets_it(rig):
    rig.node("{wait_for: {event: Noise, if: event.payload.loud > 1, into: n}}").tick()
    assert rig.send("Noise", loud=1).tick() == "= R"
    assert rig.send("Noise", loud=0).send("Noise", loud=2).tick() == "= S"
    assert rig.blackboard["n"].payload == {"loud": 2}


def test_it_takes_no_event_from_a_state_tree(rig):
    states = "[{name: S, tasks: [{wait_for: Go}], transitions: [{event: Go, delay: 1, to: T}]}, {name: T}]"
    assert rig.states(f"states: {states}").path() == "S"
    assert rig.send("Go").path(2) == "S T"


@pytest.mark.parametrize(
    ("to", "result", "hearers", "warnings"),
    [
        ("[a, b, a]", "S", ["a", "b"], 0),
        ("{Actors: {team: town, within: 5}}", "S", ["a"], 0),
        ("{Actors: {team: nobody}}", "S", [], 0),
        ("Context", "S", [], 0),
        ("\"=[actor('b')]\"", "S", ["b"], 0),
        ("[a, ghost]", "S", ["a"], 1),
        ("ghost", "F", [], 1),
        ("\"=actor('ghost')\"", "F", [], 1),
    ],
)
def test_send_reaches_each_recipient_that_exists(rig, to, result, hearers, warnings):
    listener = "---\n{behavior_tree: listen, root: {sequence: [{wait_for: Go}, {set: {self.heard: true}}]}}"
    rig.node(f"{{sequence: [{{wait: 1}}, {{send: {{event: Go, to: {to}}}}}]}}", more=listener)
    for id, x in (("a", 1), ("b", 9)):
        rig.world.spawn(id, brain="listen", team="town", position=(x, 0))
    assert rig.ticks(2) == f"= R | = {result}"
    assert [actor.id for actor in rig.world.actors if hasattr(actor, "heard")] == hearers
    assert len(rig.world.diagnostics) == warnings


COUNT = "sequence: [{wait_for: Hit}, {set: {n: =n + 1}}]"


@pytest.mark.parametrize("root", [f"{{repeat: forever, {COUNT}}}", f"{{{COUNT}}}"])
def test_a_loop_on_it_hears_an_event_in_every_tick(rig, root):
    rig.node(root).tick()
    for _ in range(10):
        rig.send("Hit").tick()
    assert rig.blackboard["n"] == 10


def test_a_loop_on_it_works_through_a_burst_also_after_a_save(rig):
    rig.node(f"{{{COUNT}}}").tick()
    rig.send("Hit").send("Hit").send("Hit").tick()
    world = restored(rig.send("Hit").world)
    for _ in range(9):
        world.tick(1)
    assert world.actor("npc").brain.blackboard["n"] == 4


@pytest.mark.parametrize("held_by", ["pause", "tick_interval"])
def test_a_loop_on_it_misses_nothing_while_its_brain_has_no_turn(rig, held_by):
    world = rig.node(f"{{{COUNT}}}").world
    npc = world.spawn(brain="main", tick_interval=4 if held_by == "tick_interval" else 0)
    for tick in range(60):
        if held_by == "pause":
            (world.pause if tick % 4 else world.resume)(npc)
        if 10 <= tick < 30 and tick % 4 == 2:
            world.send(npc, "Hit")
        world.tick(1)
    assert npc.brain.blackboard["n"] == 5


def test_it_does_not_hear_what_was_sent_while_its_tree_did_something_else(rig):
    rig.node("{sequence: [{wait_for: Hit}, {set: {n: =n + 1}}, {wait: 3}]}").tick()
    rig.send("Hit").ticks(2)
    rig.send("Hit").ticks(9)
    assert rig.blackboard["n"] == 1


def test_a_restart_forgets_what_was_sent_before_it(rig):
    rig.node(f"{{{COUNT}}}").tick()
    rig.send("Hit").npc.brain.restart()
    rig.ticks(3)
    assert rig.blackboard["n"] == 0


def test_a_tree_that_pauses_itself_hears_each_event_once(rig):
    step = "{wait_for: Hit}, {set: {n: =n + 1}}"
    rig.node(f"{{services: [X], repeat: forever, sequence: [{step}, {step}]}}")
    rig.hooks["X"] = lambda ctx: ctx.world.pause(ctx.actor)
    for tick in range(40):
        if tick % 4 == 2:
            rig.send("Hit")
        rig.world.resume(rig.npc)
        rig.tick()
    assert rig.blackboard["n"] == 10
