"""The traps of running trees, each beside the near cases that must stay silent."""

import pytest

import treeai


def codes(warnings):
    return [warning.code for warning in warnings]


def states(*bodies, top=""):
    named = (f"  - {{name: {name}, {body}}}\n" for name, body in zip("ABC", bodies, strict=False))
    return f"state_tree: t\nstates:\n{''.join(named)}{top}"


def goes(trigger, to):
    return f"transitions: [{{{trigger}, to: {to}}}]"


PING_PONG = states(goes("if: time > 1", "B"), f"tasks: [{{wait: 1s}}], {goes('if: time > 0', 'A')}")


@pytest.mark.parametrize("tick_interval", [0, 0.25])
def test_a_loop_names_each_transition_with_its_line_and_trigger(watch, tick_interval):
    [warning] = watch(PING_PONG, tick_interval=tick_interval)
    assert (warning.code, warning.location.line) == ("state-loop", 3)
    assert "A -> B (line 3: if time > 1), then B -> A (line 4: if time > 0)" in warning.message


@pytest.mark.parametrize(
    "text",
    [
        states(goes("if: time", "B"), goes("if: time", "C"), goes("if: time", "A")),
        states(goes("if: time", "B"), "tasks: [Fail]"),
        states(goes("if: time, reenter: true", "A")),
        states(f"tasks: [{{send: Go}}], {goes('event: Go', 'B')}", f"tasks: [{{send: Go}}], {goes('event: Go', 'A')}"),
        states(*(f"tasks: [{{wait: 0}}], {goes('outcome: success', to)}" for to in "BA")),
    ],
)
def test_a_loop_is_warned_of_once(watch, text):
    assert codes(watch(text)) == ["state-loop"]


@pytest.mark.parametrize(
    "text",
    [
        states(*(f"tasks: [{{wait: 0.5s}}], {goes('outcome: success', to)}" for to in "BA")),
        states(goes("after: 0.1s", "B"), goes("after: 0.1s", "A")),
        states(*(f"tasks: [Succeed], {goes('outcome: success', to)}" for to in "BA")),
        states("tasks: [{condition: time < 0}]"),
        states(goes("if: time < 0.6", "B"), goes("if: time", "A")),
        states(goes("if: time % 2 < 1", "B"), goes("if: time % 2 >= 1", "A")),
        PING_PONG.replace("to: B}]}", "to: B}]}  # treeai: ignore[state-loop]"),
    ],
)
def test_a_slow_brief_deliberate_or_ignored_loop_is_silent(watch, text):
    assert watch(text) == []


SLAM = "selector: [{cooldown: 5s, wait: 1s}]"
START = goes("if: time < 1", "B")


@pytest.mark.parametrize(
    "text",
    [
        states(START, f"tasks: [{{repeat: forever, {SLAM}}}]"),
        states(START, f"tasks: [{{sequence: [{{wait: 1s}}, {{repeat: forever, {SLAM}}}]}}]"),
        states(START, "tasks: [{subtree: u}]", top=f"---\nbehavior_tree: u\nroot: {{repeat: forever, {SLAM}}}"),
        states(START, "", top=f"tasks: [{{background: false, repeat: forever, {SLAM}}}]"),
    ],
)
def test_a_failure_that_ends_forever(watch, text):
    [warning] = watch(text)
    assert warning.code == "forever-ended"
    assert text.splitlines()[warning.location.line - 1][warning.location.column - 1 :].startswith("forever")


@pytest.mark.parametrize(
    "text",
    [
        states(START, f"tasks: [{{repeat: forever, attempts: forever, {SLAM}}}]"),
        states(START, f"tasks: [{{repeat: forever, {SLAM}}}], {goes('outcome: failure', 'A')}"),
        states(START, f"tasks: [{{repeat: 5, {SLAM}}}]"),
        states(START, "tasks: [{repeat: forever, while: time < 3, wait: 1s}]"),
        states(START, "tasks: [{repeat: forever, wait: 1s}, {sequence: [{wait: 3s}, Fail]}]"),
        states(START, f"tasks: [{{repeat: forever, background: true, {SLAM}}}, {{sequence: [{{wait: 3s}}, Fail]}}]"),
        states(f"tasks: [{{repeat: forever, {SLAM}}}]"),
    ],
)
def test_forever_that_is_answered_or_not_to_blame_is_silent(watch, text):
    assert watch(text) == []


def tree(node):
    return f"behavior_tree: t\nroot: {node}"


@pytest.fixture(autouse=True)
def tasks(registry):
    @registry.task
    def cast(ctx):
        for _ in range(30):
            yield

    @registry.task
    def walk(ctx):
        while True:
            ctx.actor.position += (1, 0)
            yield


def hit_each_second(world):
    if round(world.time * 10) % 10 == 0:
        world.send("a", "Hit")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (states("tasks: [Cast]", top=goes("event: Hit", "A")), "Cast"),
        (states("tasks: [{name: Swing, wait: 2s}]", top=goes("event: Hit", "A")), "Swing"),
        (tree("{reactive_sequence: [{wait: 1s}, Cast]}"), "Cast"),
        (tree("{while: time % 1 < 0.5, Cast: }"), "Cast"),
        (tree("{reactive_selector: [{condition: round(time * 10) % 2}, Walk]}"), "Walk"),
    ],
)
def test_a_task_that_never_gets_to_finish(watch, text, name):
    [warning] = watch(text, each_tick=hit_each_second)
    assert warning.code == "task-restarts"
    assert warning.message.startswith(f"{name} has been interrupted 10 times")


@pytest.mark.parametrize(
    "text",
    [
        states("tasks: [Cast]", top=goes("event: Hit, reenter: false", "A")),
        states("tasks: [{uninterruptible: true, Cast: }]", top=goes("event: Hit", "A")),
        states("tasks: [KeepRunning, {wait_for: Go}]", top=goes("event: Hit", "A")),
        states("tasks: [{wait: 0.5s}, KeepRunning]", top=goes("event: Hit", "A")),
        states("tasks: [Walk]", top=goes("event: Hit", "A")),
        states(f"tasks: [Cast], {goes('after: 1s', 'A')}"),
        states("tasks: [{wait: 1s}, {background: true, Cast: }]"),
        states(f"tasks: [Cast], {goes('event: Hit', 'B')}", "tasks: [{log: ouch}]"),
        tree("{timeout: 1s, Cast: }"),
        tree("{race: [{wait: 0.1s}, {sequence: [Cast]}]}"),
        tree("{reactive_selector: [{cooldown: 1s, log: shot}, Cast]}"),
        tree("{while: time % 6 < 1, Cast: }"),
    ],
)
def test_an_interruption_that_is_meant_or_harmless_is_silent(watch, text):
    assert watch(text, seconds=70, each_tick=hit_each_second) == []


def test_a_world_that_nobody_watches_has_no_such_warnings():
    world = treeai.World(treeai.load_text({"a.yaml": PING_PONG}))
    world.spawn("a", brain="t")
    for _ in range(100):
        world.tick(0.1)
    assert not world.diagnostics


def test_a_long_task_that_fails_at_once_is_named_as_the_cause(watch):
    text = "{behavior_tree: t, root: {reactive_selector: [{result: failure, wait: 0}, {wait: 9}]}}"
    [warning] = watch(text)
    assert warning.code == "task-restarts"
    assert "A long task in an earlier branch of the reactive_selector" in warning.message
