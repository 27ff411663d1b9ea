"""Running a state tree. This is the reference, and `inlining.py` writes its usual tick out for the compiled engine."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.repeat_and_timeout import run_instant
from treeai._behavior.nodes.services import SAVED_SCHEDULE, Scheduler
from treeai._behavior.nodes.traits import NodeTraits
from treeai._behavior.running.runner import runner_of
from treeai._behavior.saves_and_edits.edits import Moves, Rearrangeable
from treeai._core.actors import matches
from treeai._core.diagnostics import Code
from treeai._core.runtime import EPSILON, BaseContext, Data, Decoder, Encoder, Event, Patch, runtime_of
from treeai._core.status import RUNNING, SUCCESS, Status
from treeai._language.schema.instances import Linked
from treeai._systems.states.chart import ResolvedTransition
from treeai._systems.states.edits import carry_activations, carry_history, keeps_places
from treeai._systems.states.inlining import inline_machine, polls
from treeai._systems.states.selection import Selection
from treeai._systems.states.steps import Activation, Step, after_timer
from treeai._systems.states.trace import Reacted, StateChanged
from treeai._systems.states.verdicts import Verdicts

_MOST_FREE_MOVES = 16  # in one turn
_COMPLETED = (Status.SUCCESS, Status.FAILURE)


@NodeTraits(
    keeps_running=True,
    hears_events=True,
    interrupts_own_children=True,  # leaf first, each task with its own state's event
    saved=SAVED_SCHEDULE | {"_caller_event": None, "_completed": False, "_history": {}},
    ends_last=True,
    inline=inline_machine,
    polls=polls,
    postpone=lambda machine, seconds: machine.postpone(seconds),
)
class Machine(Selection, Scheduler, Linked, Rearrangeable):
    """A state tree, as one control node whose children are all its evaluators, actions and tasks."""

    _has_reacted: ResolvedTransition | None = None  # the last internal transition of this tick
    _is_idle = False  # whether, since it last decided, a state has completed or one without tasks has been entered
    _verdicts: Verdicts | None = None  # while a traced tick decides
    _kept: tuple[Event, ...] = ()  # the events that this tick must not drop

    def enter(self, ctx: BaseContext) -> None:
        self.active = []
        self._history = {}
        self.start_schedule(len(self.chart.periods), ctx.time)
        self._caller_event = ctx.event
        self._completed = False  # whether an active state has completed
        runner_of(ctx).open_inbox().machine = self

    def tick(self, ctx: BaseContext) -> Status:
        if self._due:
            ctx.event = None
            self.run_due(self.chart.periods, ctx)
        status = self.proceed(self.decide(ctx) if self.active else self.start(ctx), ctx)
        return self.think_on(ctx) if status is RUNNING and runtime_of(ctx).turn_based else status

    def think_on(self, ctx: BaseContext) -> Status:
        """In a turn, go on deciding until a state has something to do. The tasks that have ticked are left alone."""
        run = runner_of(ctx).run
        runtime = run.runtime
        status = RUNNING
        while status is RUNNING and self._is_idle and not run.has_acted:
            self._is_idle = False
            run.wake_up()
            if runtime.free_moves >= _MOST_FREE_MOVES:
                self._warn_of_loop(ctx)
                run.end_turn()
            elif step := self.decide(ctx, again=True):
                runtime.free_moves += 1
                status = self.proceed(step, ctx, step.depth)
        self._is_idle = False
        return status

    def _warn_of_loop(self, ctx: BaseContext) -> None:
        runtime = runtime_of(ctx)
        tree = self.chart.tree
        if tree.name not in runtime.looping:
            runtime.looping.add(tree.name)
            message = f"'{tree.name}' made {_MOST_FREE_MOVES} transitions in one turn of '{ctx.actor}', and no action"
            advice = f"The last led to {self.leaf.title}. Give a task on the way 'ends_turn: true'"
            runtime.warn(Code.STATE_LOOP, f"{message}. {advice}", ctx.actor, self.leaf.at)

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        if self.active:
            self.take(Step("interrupted", None), ctx)
        for child in reversed(self.children):  # what an error left running
            child.halt()
        ctx.event = self._caller_event
        runner = runner_of(ctx)
        runner.open_inbox().machine = None
        if not runner.open_inbox().permanent:
            runner.close_inbox()

    def start(self, ctx: BaseContext) -> Step:
        return self._select_afresh(ctx, "start", depth=0)

    def proceed(self, step: Step | None, ctx: BaseContext, depth: int = 0) -> Status:
        """Take this tick's step, if there is one, and tick the tasks of the active states from a depth down."""
        if step is not None:
            self.take(step, ctx)
            if step.leaf is None:
                return step.result
        for activation in self.active[depth:]:
            if activation.unfinished:
                ctx.event = activation.event
                for index in activation.unfinished:
                    status = self.children[index].tick()
                    if status is not RUNNING:
                        self.task_ended(activation, index, status)
        return RUNNING if self.active[0].result is None or self._is_held(0) else self.finish(ctx)

    def finish(self, ctx: BaseContext) -> Status:
        """Leave all states, now that the root has completed."""
        result = self.active[0].result
        assert result is not None
        self.take(Step(f"the root state ended in {result.value}", None), ctx)
        return result

    def task_ended(self, activation: Activation, index: int, status: Status) -> None:
        state = self.chart.states[activation.state]
        activation.unfinished = unfinished = activation.unfinished.copy()
        unfinished.remove(index)
        if activation.result is None and index in state.foreground:
            is_last = state.foreground.isdisjoint(unfinished)
            if is_last or status is not SUCCESS or state.state.complete == "any":
                activation.result = status
                self._completed = self._is_idle = True

    def decide(self, ctx: BaseContext, again: bool = False) -> Step | None:
        """Try the transitions. When that is done `again` in a turn, those that react in every tick are left out."""
        leaf = self.leaf
        runner = runner_of(ctx)
        events = runner.open_inbox().events
        if runner.run.trace is not None and (leaf.triggered or leaf.completions):
            self._verdicts = Verdicts(runner, leaf, self.active, events)
        try:
            for transition in leaf.timed:
                self.watch(transition, ctx)
            for transition in leaf.triggered:
                if again and transition.definition.is_internal and not transition.definition.event:
                    continue
                if step := self.attempt(transition, events, ctx):
                    return step
            return self.conclude(events, ctx)
        finally:
            self.forget_reactions()
            if self._verdicts:
                self._verdicts.close()
                self._verdicts = None

    def forget_reactions(self) -> None:
        self._kept = ()
        self._has_reacted = None

    def conclude(self, events: list[Event], ctx: BaseContext) -> Step | None:
        """No triggered transition has fired: answer a completion, and drop the events that nothing took."""
        step = self._after_completion(events, ctx) if self._completed else None
        if step is None and self.chart.states[self.active[-1].state].rescored:
            step = self._rescore(ctx)
        # A state that merely starts again has refused these events already.
        if events and (step is None or (step.transition is None and step.leaf is self.leaf)):
            events[:] = [one for one in events if one in self._kept or self.leaf.defers(one)]
        return step

    def has_news(self, events: list[Event]) -> bool:
        """Whether a tick may do anything with the queued events. It will not, if they are only being kept."""
        leaf = self.leaf
        wanted = [transition.definition.event for transition in leaf.triggered if transition.definition.event]
        return any(not leaf.defers(event) or any(matches(event.tag, tag) for tag in wanted) for event in events)

    def _after_completion(self, events: list[Event], ctx: BaseContext) -> Step | None:
        for done in self.active:
            if done.result in _COMPLETED:
                break
        state = self.chart.states[done.state]
        outcome = "success" if done.result is SUCCESS else "failure"
        if self._verdicts:
            self._verdicts.outcome = outcome
        for transition in state.completions:
            rule = transition.definition
            if rule.outcome in ("any", outcome):
                if rule.delay is not None and not rule.event:
                    self.watch(transition, ctx)
                waits = self._waits(transition, ctx)
                is_due = waits and self._is_triggered(transition, events, ctx)
                step = None if waits else self.attempt(transition, events, ctx)
                if is_answered := step is not None or self._has_reacted is transition:
                    done.result = RUNNING
                    if step is None:
                        self._forget_completion()
                timer = self.active[transition.source.depth].timers.get(transition.index)
                if is_answered or is_due or (timer and ctx.time < timer[0]):  # the completed state waits out a delay
                    if self._verdicts:
                        self._verdicts.ends_trying(transition)
                    return step
        return None if self._is_held(1) else self._select_afresh(ctx, f"{state.path} ended in {outcome}", depth=1)

    def watch(self, transition: ResolvedTransition, ctx: BaseContext) -> None:
        """Run a delay's timer while its conditions hold, whichever transition this tick goes on to take."""
        source = self.active[transition.source.depth]
        if not self.applies(transition, source.event, ctx):
            source.timers.pop(transition.index, None)
        elif transition.index not in source.timers:
            self.arm(transition, None, ctx)

    def arm(self, transition: ResolvedTransition, event: Event | None, ctx: BaseContext) -> None:
        if (delay := self._time(transition, "delay", ctx)) < math.inf:
            self.active[transition.source.depth].timers[transition.index] = (ctx.time + delay, event)

    def attempt(self, transition: ResolvedTransition, events: list[Event], ctx: BaseContext) -> Step | None:
        """The step that a transition takes, if it fires now."""
        if self._waits(transition, ctx):
            self._is_triggered(transition, events, ctx)
            return None
        for event in self._firings(transition, events, ctx):
            rule = transition.definition
            step = None if rule.is_internal else self.follow(transition, event, ctx)
            if self._verdicts:
                self._verdicts.followed(transition, event, step)
            if rule.is_internal:
                self.react(transition, event, events, ctx)
            elif step or (rule.event and rule.delay is not None):
                self._spend(transition, event, events)  # an event's moment passes, but a condition goes on holding
            if step:
                return step
        return None

    def _firings(self, transition: ResolvedTransition, events: list[Event], ctx: BaseContext) -> Iterator[Event | None]:
        """Yield each event that fires the transition now. A transition that fires without an event yields None."""
        rule = transition.definition
        source = self.active[transition.source.depth]
        if self._verdicts:
            self._verdicts.tried(transition)
        accepted = (event for event in tuple(events) if self._accepts(transition, event, ctx))
        if rule.delay is not None:
            if rule.event and transition.index not in source.timers and (event := next(accepted, None)):
                events.remove(event)
                self.arm(transition, event, ctx)
            if (timer := source.timers.get(transition.index)) and ctx.time >= timer[0]:
                yield timer[1]
        elif rule.event is not None:
            yield from accepted
        elif self.applies(transition, source.event, ctx):
            yield None

    def _spend(self, transition: ResolvedTransition, event: Event | None, events: list[Event]) -> None:
        """Use up the timer or the event that a transition has fired on."""
        if transition.definition.delay is not None:
            del self.active[transition.source.depth].timers[transition.index]
        elif event is not None and event in events:
            events.remove(event)

    def _waits(self, transition: ResolvedTransition, ctx: BaseContext) -> bool:
        """Whether a transition would leave a state in which an uninterruptible node is running."""
        if not runner_of(ctx).program.root.has_holders or transition.definition.is_internal:
            return False
        return self._is_held(transition.first_entered(self.leaf) if transition.target else 0)

    def _is_triggered(self, transition: ResolvedTransition, events: list[Event], ctx: BaseContext) -> bool:
        """Whether a transition would fire, but for an uninterruptible task. Its events are kept for later."""
        firings = list(self._firings(transition, events, ctx))
        self._kept += tuple(filter(None, firings))
        if firings and self._verdicts:
            self._verdicts.note(transition, "held")
        return bool(firings)

    def react(self, transition: ResolvedTransition, event: Event | None, events: list[Event], ctx: BaseContext) -> None:
        """Take a transition that leaves no state. The events that it sends wait for the next tick."""
        self._spend(transition, event, events)
        earlier = len(events)
        self._has_reacted = transition
        runner_of(ctx).run.runtime.probe.emit(Reacted(ctx.actor, transition))
        self._act(transition, event or self.active[transition.source.depth].event, ctx)
        self._kept += tuple(events[earlier:])

    def _accepts(self, transition: ResolvedTransition, event: Event, ctx: BaseContext) -> bool:
        return matches(event.tag, transition.definition.event or "") and self.applies(transition, event, ctx)

    def applies(self, transition: ResolvedTransition, event: Event | None, ctx: BaseContext) -> bool:
        """Whether a transition's `after` and `if` hold."""
        rule = transition.definition
        verdicts = self._verdicts
        if transition.spares_active_target and transition.target in self.leaf.from_root:
            if verdicts:
                verdicts.note(transition, "active")
            return False
        ctx.event = event
        if rule.after is not None and ctx.time < (due := self.after_ends(transition, ctx)):
            if verdicts:
                verdicts.note(transition, "after", round(due - ctx.time, 6))
            return False
        test = None if verdicts is None else partial(verdicts.test, transition)
        return rule.if_ is None or self._is_true(rule.if_, ctx, test)

    def after_ends(self, transition: ResolvedTransition, ctx: BaseContext) -> float:
        """When a transition's `after` is over. A range or an expression is worked out once for each stay."""
        source = self.active[transition.source.depth]
        if timer := source.timers.get(after_timer(transition.index)):
            return timer[0]
        due = source.since + self._time(transition, "after", ctx)
        if type(transition.definition.after) is not float and due < math.inf:
            source.timers[after_timer(transition.index)] = (due, None)
        return due

    def _time(self, transition: ResolvedTransition, key: str, ctx: BaseContext) -> float:
        return self._number(transition.definition, key, math.inf, ctx) - EPSILON

    def follow(self, transition: ResolvedTransition, event: Event | None, ctx: BaseContext) -> Step | None:
        """The step that a transition leads to, if its target can be selected."""
        target = transition.target
        if target is None:
            return Step("", None, 0, transition, event, Status(transition.definition.finish))
        ctx.event = event
        depth = transition.first_entered(self.leaf)
        leaf = self._select(target, ctx) if self._admits(target.from_root[depth:-1], ctx) else None
        return Step("", leaf, depth, transition, event) if leaf else None

    def take(self, step: Step, ctx: BaseContext, old_path: str | None = None) -> None:
        """Leave the old states, leaf first, and make the new ones active. Their tasks enter when they are ticked."""
        runner = runner_of(ctx)
        runtime = runner.run.runtime
        active = self.active
        before = active[-1] if active else None
        if before and self.chart.has_history:
            self._remember()
        for leaving in active[step.depth :][::-1]:
            ctx.event = leaving.event
            for index in leaving.unfinished[::-1]:
                self.children[index].halt()
        del active[step.depth :]  # only now, so that an exit still sees the state that it is leaving
        if self._completed:
            self._forget_completion()
        entered = step.leaf.from_root[step.depth :] if step.leaf else ()
        for state in entered:
            active.append(Activation(state.index, runtime.time, step.event, state.task_list, None, {}))
        if runtime.turn_based and old_path is None:
            self._is_idle = not any(state.tasks for state in entered)
        if runtime.probe.listeners:
            left = self.chart.states[before.state] if before else None
            cause = step.transition.definition.trigger if step.transition else step.cause
            change = (left, step.leaf, list(entered), step.transition, cause, old_path)
            runtime.probe.emit(StateChanged(ctx.actor, runner.call, self.chart.tree, *change))
        if step.transition is not None and step.transition.actions:
            self._act(step.transition, step.event, ctx)

    def _act(self, transition: ResolvedTransition, event: Event | None, ctx: BaseContext) -> None:
        ctx.event = event
        for index in transition.actions:
            run_instant(self.children[index], "do")

    def _forget_completion(self) -> None:
        """Once no active state is complete, cancel the delays of outcome transitions, which have lost their cause."""
        for activation in self.active:
            if activation.result in _COMPLETED:
                return
        self._completed = False
        for activation in self.active:
            for index in tuple(activation.timers):
                if index >= 0 and self.chart.transitions[index].definition.outcome:
                    del activation.timers[index]

    def postpone(self, seconds: float) -> None:
        super().postpone(seconds)
        for activation in self.active:
            activation.since += seconds
            activation.timers = {index: (time + seconds, event) for index, (time, event) in activation.timers.items()}

    def within(self, child: int, action: Callable[[], None], ctx: BaseContext) -> None:
        ctx.event = next((one.event for one in self.active if child in one.unfinished), None)
        action()

    def restart_around(self, child: int, ctx: BaseContext) -> bool:
        activation = next(one for one in self.active if child in one.unfinished)
        ctx.event = activation.event
        for index in activation.unfinished[::-1]:
            self.children[index].halt()
        activation.unfinished = self.chart.states[activation.state].task_list
        activation.result = None
        return True

    def rearrange(self, old: Node, moves: Moves, patch: Patch, ctx: BaseContext) -> None:
        old_chart = old.arguments.given["chart"]
        self.reschedule(moves, self.chart.periods, ctx.time)
        if keeps_places(old_chart, self.chart, moves, patch):
            return
        self._history = carry_history(self._history, old_chart, patch, ctx.actor)
        if not self.active:
            return
        old_leaf = old_chart.states[self.active[-1].state]
        self.active = carry_activations(self.active, old_chart, moves, patch, ctx.actor)
        self._completed = any(activation.result in _COMPLETED for activation in self.active)
        if len(self.active) <= old_leaf.depth or not self.leaf.can_be_leaf:
            patch.later(lambda: self._select_again(old_leaf.path, ctx))

    def _select_again(self, old_path: str, ctx: BaseContext) -> None:
        """After a reload, select a leaf under the deepest active state that has one. If none has, start afresh."""
        with runner_of(ctx).run.acting():
            for state in reversed(self.leaf.from_root if self.active else ()):
                ctx.event = None
                if leaf := self._select_below(state, ctx):
                    self.take(Step("its tree was edited", leaf, state.depth + 1), ctx, old_path)
                    return
            if self.active:
                self.take(Step("its tree was edited", None), ctx, old_path)

    def save_links(self, encode: Encoder, owner: str) -> Data:
        return {"active": [activation.save(encode, owner) for activation in self.active]}

    def restore_links(self, data: Data, decode: Decoder, ctx: BaseContext) -> None:
        self.active = [Activation.restore(saved, decode) for saved in data["active"]]
        runner_of(ctx).open_inbox().machine = self
