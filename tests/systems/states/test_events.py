import pytest

RELAY = (
    "states: [{name: P, transitions: [{event: One, to: Q}]}, {name: Q, transitions: [{event: Two, to: R}]}, {name: R}]"
)


def started(rig, tree, **options):
    rig.states(tree, **options).tick()
    return rig


def on(transition, tasks="[]"):
    return f"states: [{{name: P, transitions: [{{{transition}, to: Q}}]}}, {{name: Q, tasks: {tasks}}}]"


@pytest.mark.parametrize(
    ("sent", "path"), [("hit.hard", "Q"), ("Hit.Hard.Left", "Q"), ("Hit", "P"), ("Hit.Harder", "P")]
)
def test_an_event_matches_by_tag(rig, sent, path):
    assert started(rig, on("event: Hit.Hard")).send(sent).path() == path


def test_events_wait_behind_one_that_fires(rig):
    assert started(rig, RELAY).send("Two").send("One").path(2) == "Q R"


def test_events_are_dropped_when_no_transition_is_taken(rig):
    assert started(rig, RELAY).send("Two").path() == "P"
    assert rig.send("One").path(2) == "Q Q"


def test_an_event_sent_before_the_first_tick_waits(rig):
    assert rig.states(RELAY).send("One").path(2) == "P Q"


def test_events_wait_behind_a_completion(rig):
    rig.states(RELAY.replace("transitions: [{event: One,", "tasks: [X], transitions: [{outcome: any,")).tick()
    assert rig.send("Two").path(2) == "Q R"


def test_an_event_is_consumed_by_its_transition(rig):
    started(rig, "states: [{name: P, tasks: [A], transitions: [{event: Hit, to: P}]}]").send("Hit")
    assert rig.ticks(2) == "!A +A A = R | A = R"


def test_the_oldest_match_gives_its_payload_to_the_states_that_it_enters(rig):
    started(rig, on("event: Hit, if: event.payload.damage > 5", "[{set: {n: '=[event.tag, event.payload.damage]'}}]"))
    rig.send("Hit.Soft", damage=1).send("Hit.Hard", damage=9).send("Hit", damage=7).tick()
    assert rig.blackboard["n"] == ["Hit.Hard", 9]


def test_a_states_if_sees_the_event(rig):
    started(rig, "states: [{name: P, transitions: [{event: Hit, to: Q}]}, {name: Q, if: event.payload.hard}]")
    assert (rig.send("Hit", hard=False).path(), rig.send("Hit", hard=True).path()) == ("P", "Q")


def test_each_task_sees_its_own_states_event_until_it_exits(rig):
    rig.hooks = {call: lambda ctx: rig.calls.append(ctx.event.tag) for call in ("A", "B", "!A", "!B")}
    inner = "[{name: K, transitions: [{event: Two, to: L}]}, {name: L, tasks: [B]}]"
    started(rig, on("event: One", f"[A], states: {inner}")).send("One").tick()
    assert rig.send("Two").tick() == "A One +B B Two = R"
    rig.world.close()
    assert rig.taken() == "!B Two !A One"


def test_a_delay_counts_from_the_first_event_and_keeps_its_payload(rig):
    started(rig, on("event: Hit, delay: 2", "[{set: {n: =event.payload.n}}]"))
    assert [rig.send("Hit", n=n).path() for n in (1, 2, 3)] == ["P", "P", "Q"]
    assert rig.blackboard["n"] == 1


def test_a_tasks_event_is_handled_in_the_next_tick(rig):
    assert rig.states("tasks: [{send: One}], " + RELAY).path(2) == "P Q"


def test_an_evaluators_event_is_handled_in_its_own_tick(rig):
    assert rig.states("evaluators: [{send: One, if: time == 2}], " + RELAY).path(2) == "P Q"


def test_send_carries_a_payload_to_another_actor(rig):
    sender = "---\n{behavior_tree: sender, root: {send: {event: Hit, to: npc, payload: {by: =self.id}}}}"
    started(rig, on("event: Hit", "[{set: {n: =event.payload.by}}]"), more=sender).world.spawn("foe", brain="sender")
    assert (rig.path(2), rig.blackboard["n"]) == ("P Q", "foe")


def test_every_running_state_tree_has_its_own_queue(rig):
    rig.node(
        "{parallel: [{subtree: inner}, {subtree: inner}]}",
        more=f"---\n{{state_tree: inner, {on('event: Hit', '[A]')}}}",
    )
    rig.tick()
    assert rig.send("Hit").tick() == "+A A +A A = R"


def test_a_nested_tree_forgets_its_events_when_it_exits(rig):
    rig.node("{subtree: inner, while: go}", more=f"---\n{{state_tree: inner, {RELAY}}}").tick()
    assert rig.send("One").path(go=False) == "None"
    assert rig.path(2, go=True) == "P P"


def test_a_queue_holds_1024_events_and_warns_once_of_more(rig):
    started(rig, RELAY)
    for _ in range(1024):
        rig.send("Noise")
    assert rig.world.diagnostics == []
    assert rig.send("Noise").send("One").path() == "Q"
    assert ["overflowed" in diagnostic.message for diagnostic in rig.world.diagnostics] == [True]


def test_a_delayed_event_lapses_if_its_target_cannot_be_selected_then(rig):
    started(rig, "states: [{name: P, transitions: [{event: Hit, delay: 1, to: Q}]}, {name: Q, if: go}]")
    assert (rig.send("Hit").path(2, go=False), rig.path(go=True)) == ("P P", "P")


def test_an_event_that_waits_behind_a_transition_goes_to_the_new_state_first(rig):
    started(rig, "transitions: [{event: Two, delay: 2, to: P}], " + RELAY)
    assert rig.send("One").send("Two").path(2) == "Q R"


def test_a_state_that_keeps_restarting_does_not_keep_the_events_that_it_refused(rig):
    started(rig, on("event: Hit, if: go").replace("name: P,", "name: P, tasks: [X],"))
    assert (rig.send("Hit").path(go=False), rig.path(go=True)) == ("P", "P")
