"""The brain system: it starts, ticks and stops the trees of all the actors of a world."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any

from treeai._behavior.engines.engine import Engine
from treeai._behavior.nodes.definitions import Tree
from treeai._behavior.running.run import Run
from treeai._behavior.running.ticking import resume_runs, tick_run
from treeai._behavior.saves_and_edits.patching import carry_over, stop_lost
from treeai._behavior.saves_and_edits.saving import restore_run, save_run
from treeai._core.actors import Actor, Brain, attach_brain
from treeai._core.diagnostics import asset_error, describe, normal
from treeai._core.runtime import Data, Decoder, Encoder, Patch, Phase, Reload, Runtime, System
from treeai._language.schema.references import AssetTable
from treeai._language.schema.values import copied, resolve
from treeai._systems.brains.brain import RunningBrain, Throttle
from treeai._systems.brains.stray_keys import StrayKeys

_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly over an interval, however many there are
_TIMING = ("interval", "offset", "due", "last")


class Brains(System):
    """The brains of a world.

    Attributes:
        of: Each actor's brain, in spawn order.
        ticked: The runs of this tick, while a listener wants their visits.
    """

    phase = Phase.THINK
    takes_turns = True

    def __init__(self, runtime: Runtime, engine: Engine) -> None:
        self.runtime = runtime
        self.engine = engine
        self.of: dict[Actor, RunningBrain] = {}
        self.ticked: list[Run] = []
        self._is_sorted = True
        self._stray_keys = StrayKeys(runtime)
        self._throttled = 0
        self._spare_throttles: dict[Actor, Throttle] = {}  # of the actors that have a tick interval and no brain
        runtime.roster.replace_brain = self.replace
        runtime.roster.pacing = self

    def runs(self) -> list[Run]:
        return [brain.run for brain in self._in_spawn_order()]

    def _in_spawn_order(self) -> tuple[RunningBrain, ...]:
        if not self._is_sorted:
            self.of = {actor: self.of[actor] for actor in self.runtime.roster.in_spawn_order(self.of)}
            self._is_sorted = True
        return tuple(self.of.values())

    def defaults(self, actor: Actor, tree: Tree, without: Container[str]) -> dict[str, Any]:
        """The starting values of a tree's keys, after getting the tree ready to run."""
        self.engine.compile(self.engine.program_of(tree))  # first, because the defaults may read its shared keys
        ctx = self.runtime.context(actor, {})
        return {key: resolve(default, ctx) for key, default in tree.blackboard.given.items() if key not in without}

    def give(self, actor: Actor, tree: Tree, values: Mapping[str, Any], tick_interval: float) -> None:
        """Give a new actor its brain. If that fails, nothing has changed."""
        given = {normal(key): copied(value) for key, value in values.items()}
        blackboard = {**tree.blackboard.given, **self.defaults(actor, tree, without=given), **given}
        self._add(actor, tree, blackboard, self._new_throttle(tick_interval))

    def _new_throttle(self, interval: float) -> Throttle | None:
        if not interval:
            return None
        offset = self._throttled * _GOLDEN % 1 * float(interval)
        self._throttled += 1
        return Throttle(float(interval), offset, None, self.runtime.time)

    def interval_of(self, actor: Actor) -> float:
        throttle = self.of[actor].throttle if actor in self.of else self._spare_throttles.get(actor)
        return throttle.interval if throttle else 0.0

    def set_interval(self, actor: Actor, seconds: float) -> None:
        """Have an actor think at another interval. It gets a new place in the stagger, within one such interval."""
        if isinstance(seconds, bool) or not isinstance(seconds, Real) or not 0 <= float(seconds) < math.inf:
            raise ValueError(f"tick_interval is a plain number of seconds, at least 0, not {seconds!r}")
        if actor.removed or seconds == self.interval_of(actor):
            return
        self.runtime.catch_up_timers(actor)
        throttle = self._new_throttle(seconds)
        if actor in self.of:
            self.of[actor].change_throttle(throttle)
        elif throttle:
            self._spare_throttles[actor] = throttle
        else:
            del self._spare_throttles[actor]

    def _add(self, actor: Actor, tree: Tree, blackboard: dict[str, Any], throttle: Throttle | None) -> RunningBrain:
        run = self.engine.start(self.engine.program_of(tree), actor, blackboard)
        brain = self.of[actor] = RunningBrain(tree, run, throttle, self._stray_keys.handed_out)
        attach_brain(actor, brain)
        return brain

    def replace(self, actor: Actor, name: Brain | str | None) -> None:
        """Exit an actor's tasks, and have another tree or none start in the next tick, with its queued events."""
        old = self.of.get(actor)
        if name is old or actor.removed:
            return
        if not isinstance(name, str | None):
            raise TypeError(f"a brain is given as the name of a tree, or None, not {name!r}")
        with self.runtime.deferred_errors():
            self.runtime.catch_up_timers(actor)
            earlier = old.throttle if old else self._spare_throttles.get(actor)
            throttle = earlier and earlier.successor(self.runtime.time)
            if name is None:
                del self.of[actor]
                attach_brain(actor, None)
                self._spare_throttles.update({actor: throttle} if throttle else {})
            else:
                tree = self.runtime.get(AssetTable).find("tree", name)
                new = self._add(actor, tree, self.defaults(actor, tree, without=()), throttle)
                self._spare_throttles.pop(actor, None)
                self._is_sorted &= old is not None
                if old and old.run.runner.inbox and new.run.runner.inbox:
                    new.run.runner.inbox.events += old.run.runner.inbox.events
            if old is not None:
                old.run.on_close(lambda: old.run.runner.close_inbox())
                old.run.close()
            for system in self.runtime.systems:
                system.interrupt(actor)

    def postpone(self, actor: Actor, seconds: float) -> None:
        if brain := self.of.get(actor):
            brain.run.postpone(seconds)
            if brain.throttle is not None:
                brain.throttle.postpone(seconds)

    def restart(self, actor: Actor) -> None:
        """Give a brain whose run has been closed a new one, with the same blackboard and queued events."""
        brain = self.of[actor]
        tree = brain.tree
        old = brain.run.runner
        events = old.inbox.events if old.inbox else []
        old.close_inbox()
        brain.start(tree, self.engine.start(self.engine.program_of(tree), actor, old.ctx.blackboard))
        if inbox := brain.run.runner.inbox:
            inbox.events = events

    def begin_tick(self) -> None:
        self.ticked.clear()

    def tick(self) -> None:
        self._tick(self._in_spawn_order())

    def take_turn(self, actor: Actor) -> None:
        if actor in self.of:
            self._tick([self.of[actor]])

    def _tick(self, brains: Sequence[RunningBrain]) -> None:
        probe = self.runtime.probe
        if probe.detail or probe.followed:
            self.ticked += [brain.run for brain in brains if brain.run.trace is not None]
        for _, run in resume_runs(brains, self.runtime):
            tick_run(run)
        self._stray_keys.check(self.of)

    def interrupt(self, actor: Actor) -> None:
        if actor in self.of:
            self.of[actor].run.wake_up()

    def resume(self, actor: Actor) -> None:
        self.interrupt(actor)

    def forget(self, actor: Actor) -> None:
        self._spare_throttles.pop(actor, None)
        if actor in self.of:
            self.of[actor].run.close()
            del self.of[actor]
        if not self.of:
            self.of.clear()  # a dictionary keeps its size until it is cleared
            self._stray_keys.forget_all()

    def save(self, encode: Encoder) -> Data:
        return {"paced": self._throttled}

    def save_actor(self, actor: Actor, encode: Encoder) -> Data:
        brain = self.of.get(actor)
        throttle = brain.throttle if brain else self._spare_throttles.get(actor)
        data: Data = {"pace": {key: getattr(throttle, key) for key in _TIMING}} if throttle else {}
        if brain:
            data["brain"] = save_run(brain.run, encode)
            data["brain"]["tree"] = brain.tree.name
        return data

    def restore_actor(self, actor: Actor, data: Data, decode: Decoder) -> None:
        throttle = Throttle(**data["pace"]) if data.get("pace") else None
        if saved := data.get("brain"):
            tree = self.runtime.get(AssetTable).find("tree", saved["tree"])
            brain = self._add(actor, tree, {}, throttle)
            restore_run(brain.run, saved, decode)
        elif throttle:
            self._spare_throttles[actor] = throttle

    def restore(self, decode: Decoder) -> None:
        self._throttled = decode.world["paced"]

    def prepare_reload(self, patch: Patch) -> Reload:
        return BrainsReload(self, patch)


class BrainsReload(Reload):
    """Each brain goes on in its tree's successor. One whose tree is gone is taken away."""

    def __init__(self, brains: Brains, patch: Patch) -> None:
        self._brains = brains
        self._patch = patch
        self._trees: dict[RunningBrain, Tree | None] = {
            brain: patch.needed(brain.tree, actor) for actor, brain in brains.of.items()
        }
        for used in filter(None, dict.fromkeys(self._trees.values())):
            brains.engine.compile(brains.engine.program_of(used))
        state = brains.runtime.random.getstate()
        for brain, tree in self._trees.items() if patch.can_refuse else ():
            if tree is not None and patch.is_stale(brain.tree):
                self._try_defaults(brain, tree)
        brains.runtime.random.setstate(state)

    def _try_defaults(self, brain: RunningBrain, tree: Tree) -> None:
        """Refuse an edit that adds a key whose default fails."""
        actor = brain.run.actor
        kept = set(self._patch.new_keys(brain.tree).values())
        if kept.issuperset(tree.blackboard.given):
            return
        try:
            self._brains.defaults(actor, tree, without=kept)
        except Exception as error:
            message = f"a default failed for '{actor}': {describe(error)}"
            raise asset_error(message, tree.written.where("blackboard")) from error

    def stop(self) -> None:
        for brain, tree in self._trees.items():
            if brain.run.closed:  # by another's exit
                continue
            if tree is None:
                self._brains.replace(brain.run.actor, None)
            else:
                stop_lost(brain.run, self._brains.engine.program_of(tree), self._patch)

    def apply(self) -> None:
        for brain, tree in self._trees.items():
            if tree is not None and not brain.run.closed:
                if self._patch.restarts and self._patch.is_stale(brain.tree):
                    self._patch.later(partial(self._restart, brain))
                carry_over(brain.run, self._brains.engine.program_of(tree), self._patch)
                brain.follow_edit(tree)

    def _restart(self, brain: RunningBrain) -> None:
        actor = brain.run.actor
        brain.run.close()
        if self._brains.of.get(actor) is brain:  # an exit may remove the actor, or give it another brain
            self._brains.restart(actor)
            self._patch.restarted.append(actor)
