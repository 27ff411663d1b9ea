"""The codes of warnings. Users write them in comments, so a released one never changes.

The reference is made of the docstrings below. Each comment there starts a section, and gives its title and its text.
"""

from enum import StrEnum, auto


class Code(StrEnum):
    """What kind of mistake a warning is about. Its value is its name in kebab case."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name.lower().replace("_", "-")

    # While loading: Most of these wait until their asset has no errors. Those that compare assets wait until the whole
    # project has none.
    BAD_IGNORE = auto()
    """An ignore comment has no code or an unknown one, or stands on a line of its own.

    Cure: Copy the code from the warning, to the end of its line.
    """

    PLAIN_TEXT = auto()
    """Text stands where something else was meant: `ammo - 1` without its `=`, `-= 1`, `no` or `"false"` for a
    condition, `"3"` or `2s` for a number, or `None`.

    Cure: Write what the message says. If the text is meant, write `="ammo"`.
    """

    UNUSED_KEY = auto()
    """No expression, output or link names a key, and neither does the code of the tree's tasks. A shared key that a
    plan, a command or a policy reads is used.

    Cure: Remove it.
    """

    CONFLICTING_DEFAULT = auto()
    """Two top-level trees give one shared key different defaults, so the first to be spawned decides.

    Cure: Make them agree.
    """

    UNDECLARED_SHARED_KEY = auto()
    """A plan, a command or a policy reads a shared key that no tree or scenario declares or writes.

    Cure: Declare it under `shared:`.
    """

    NO_EFFECT = auto()
    """A key does nothing where it stands: `margin` without `rescore`; `rescore`, `score` or `weight` without their
    `select`; `history` on a state without children; `room(...) > 0` before a claim of that pool, which then never
    gets in line.

    Cure: Add the other key, or remove this one.
    """

    DEAD_BRANCH = auto()
    """A node's `if` is `false`, or the sibling before it never lets it run, or an `ObeyOrders` is inside an action.

    Cure: Remove it, or reorder the siblings. For orders, put `ends_turn` in their commands.
    """

    DEAD_TRANSITION = auto()
    """A transition has an `outcome` but no state under it can complete, or it leads to its own state without `reenter`.

    Cure: Add a foreground task, or `reenter: true`.
    """

    UNREACHABLE_STATE = auto()
    """No transition leads to a state, and selection never picks it.

    Cure: Add a transition, or an `if` on the states before it.
    """

    AMBIGUOUS_STATE = auto()
    """`to: Idle` leads to the one at the top, from within a state that has an `Idle` too.

    Cure: Write `/Idle`, or the other's path.
    """

    OUTCOME_AS_EVENT = auto()
    """A transition's `event` is `success` or `failure`.

    Cure: Write `outcome`.
    """

    UNLISTED_COMMAND = auto()
    """A unit type maps a command that its `commands` leave out.

    Cure: List it.
    """

    UNMAPPED_INTENT = auto()
    """No unit type maps a batch's intent. Checked if there are unit types, and none has `resolvers`.

    Cure: Add it to a unit type's `intents`.
    """

    UNKNOWN_SOURCE_TAG = auto()
    """A `SourceTag` filter allows a tag that no source emits, or filters units. Checked if the plan's sources are all
    built in.

    Cure: Give a source that `source_tag`, or use `Tags`.
    """

    UNKNOWN_ACTOR = auto()
    """A scenario names an actor that it does not have, and has one with a similar id.

    Cure: Correct the id.
    """

    UNKNOWN_STATE = auto()
    """An `in_state` names a state that no state tree has.

    Cure: Correct the name.
    """

    UNKNOWN_LEVEL = auto()
    """An event such as `Sense.Level.Alert`, a contact's `level` or a `Contacts` source names a level that no senses
    define.

    Cure: Correct the name, or add it under `levels`.
    """

    UNUSED_MOCK = auto()
    """No loaded tree or command has a task of the mock's name.

    Cure: Correct the name.
    """

    MOCK_ONLY = auto()
    """A node has the name of a built-in task that a scenario mocks, but not its parameters, so only the mock can run
    it.

    Cure: Correct the parameters. If the task is your own, register it or declare it in a `task` asset.
    """

    AFTER_THE_END = auto()
    """A timeline entry comes after the last tick.

    Cure: Move it, or lengthen `duration`.
    """

    MISSPELLED_EVENT = auto()
    """An event is waited for and never sent, and is a typo of one that is sent. A typo differs in letter case or
    separators, or in one letter that is added, lost, changed or swapped with the next. Digits, first letters and very
    short words do not count, so `Phase2` is no typo of `Phase3`, nor `wood` of `food`. A name that stands in registered
    Python code, or as data in an asset, counts as sent.

    Cure: Correct either spelling.
    """

    MISSPELLED_TAG = auto()
    """An actor's or a target's tag is read and never written, and is a typo of one that is written.

    Cure: Correct either spelling.
    """

    MISSPELLED_TEAM = auto()
    """A team's name is a typo of a team that actors have, or of `same` or `other`.

    Cure: Correct either spelling.
    """

    MISSPELLED_PROPERTY = auto()
    """An actor's property is read and never written, and is a typo of one that is written.

    Cure: Correct either spelling.
    """

    INSTANT_STATE = auto()
    """A state's foreground tasks are instant, so it completes before its `after` or `delay` can fire. Times up to 0.1 s
    are not checked.

    Cure: Give the tasks `background: true`.
    """

    NOT_CANCELABLE = auto()
    """A plan's intent leads only to commands with `cancelable: false`, which plans never give.

    Cure: Remove `cancelable: false`, and give the node that must finish `uninterruptible: true`.
    """

    # While running: Every world gives these, to `world.diagnostics` and the `treeai` logger.
    NO_RECIPIENT = auto()
    """`send`, `Notice` or a `claim` named an actor that does not exist, or null.

    Cure: Guard it with `if`.
    """

    EVENT_OVERFLOW = auto()
    """More than 1,024 events wait for one actor.

    Cure: Send fewer, or `defer` fewer.
    """

    PLAN_FAULT = auto()
    """A source, filter, rule or allocator raised, and the evaluation went on without it.

    Cure: Mend it. For a missing property, ask `has_property` first.
    """

    ORDER_REFUSED = auto()
    """A unit refused an order of a scenario's timeline, or a direct order's `valid_target` raised when it was asked
    again.

    Cure: Ignore the line if the refusal is what is tested.
    """

    UNKNOWN_KEY = auto()
    """Your code has written a blackboard key that the tree does not declare, or a shared key that is one slip away from
    a declared one.

    Cure: Correct it or declare it. Start a key of your own with `_`.
    """

    NO_SENSES = auto()
    """An actor without senses called `contact()` or `contacts()`, although the assets define some. It is given once in
    a world.

    Cure: Give `senses` to the actor or its unit type. One that learns only from `Notice` needs no `sight` in them.
    """

    INVALID_BODY = auto()
    """A body's position, team, squad, side or tags are invalid, or it refused a reloaded property.

    Cure: Mend the body or its binding.
    """

    UNBOUND_POSITION = auto()
    """A body seems to keep its place under another name than `position`.

    Cure: Give a `Binding(position=...)`.
    """

    UNINDEXED_BODIES = auto()
    """Each spatial query reads very many bodies. This one is only logged.

    Cure: Pass `index_bodies=True`.
    """

    STATE_LOST = auto()
    """A reload or a restore could not keep some state through an edit.

    Cure: Nothing, if the edit was meant to do that. For a rename by hand, add it to the `renames` asset.
    """

    TASK_NOT_SAVED = auto()
    """A save has interrupted a generator or a py_trees behaviour, which starts over.

    Cure: Make it a class.
    """

    DRAW_FAILED = auto()
    """A game's `draw` raised during a recording.

    Cure: Mend `draw`.
    """

    NO_BOUNDS = auto()
    """A tree uses the lanes of a world that has the default `bounds`, and a unit is far outside them.

    Cure: Give the world or the scenario your field's `bounds`.
    """

    UNREPEATABLE_RUN = auto()
    """A scenario went differently when `treeai test` or `treeai explore` played it again.

    Cure: Keep no state in plugins, and use `ctx.random` and `ctx.time`.
    """

    SHADOWED_PROPERTY = auto()
    """In a whole run of a scenario, every body of a unit type had its own value for a property, so the type's was never
    used.

    Cure: Delete it from the unit type, or from the bodies.
    """

    # Traps in a run: `treeai run`, `treeai test` and the studio watch for these. Sweeps, `run_scenario` and a game
    # without an open studio page do not. Each is given once, with the time and the first actor that it happened to.
    # For a brain with a `tick_interval`, ticks are its own. In a turn-based world, ticks and seconds are its turns.
    STATE_LOOP = auto()
    """A state tree has gone round the same states on every tick, for 8 ticks and 3 rounds after the first. The message
    gives each transition's line and trigger. Loops with `after` or `delay`, instant tasks that take turns by their
    outcomes, and one state that is selected again or answers events are left alone.

    Cure: Make the conditions exclude each other, as `health <= 600 and health > 300`.
    """

    FOREVER_ENDED = auto()
    """A failure ended a `repeat: forever` and its state, no transition answered, and the tree fell back to another
    state.

    Cure: Add `attempts: forever` beside it, or a transition with `outcome: failure`.
    """

    TASK_RESTARTS = auto()
    """A long task was interrupted 10 times in a row without finishing, or 50 if the actor has finished it before.
    Interruptions that look intended do not count, such as those by a `timeout`, a `race`, a plan or a
    `reactive_selector`. Nor do those that come more than 5 s apart.

    Cure: Use `uninterruptible: true`, `reenter: false`, or a `sequence` in place of a `reactive_sequence`.
    """

    ORDER_FLIPS = auto()
    """A plan cut a unit's order short 8 times in about 12 evaluations, among three pairings at most; or gave and
    withdrew one order in turn.

    Cure: Give the batch `commit_for`.
    """

    ORDER_RESTARTS = auto()
    """A plan restarted a unit's command at 8 evaluations in a row, because its place moved.

    Cure: Give the source `follow: true`, or aim at an actor.
    """
