"""Unchanged py_trees behaviours and subtrees, as tasks."""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status as TheirStatus
from py_trees.ports import PortsMixin

from treeai._behavior.hosting.blackboard import connect_ports, port_fields, release_clients, set_up_ports
from treeai._behavior.hosting.builders import Builder, shared_behaviours
from treeai._behavior.hosting.rows import BehavioursTicked
from treeai._behavior.hosting.tracing import Tracer
from treeai._behavior.nodes.definitions import Node
from treeai._behavior.nodes.traits import NodeTraits
from treeai._behavior.running.generators import SetupKeywords, WrappedTask
from treeai._behavior.running.runner import runner_of
from treeai._behavior.running.trace import Feedback
from treeai._core.actors import Actor, Position, Target
from treeai._core.runtime import BaseContext, runtime_of
from treeai._core.status import Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.annotations import signature_of
from treeai._language.schema.catalog import Extension
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.fields import Fields
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.values import Output, copied, is_equal

_PY_TREES_OWN = ("status", "iterator", "current_child", "feedback_message")
_SCALARS = (type(None), bool, int, float, str, Position)


def adopt(extension: Extension, instant: bool, codecs: Codecs) -> Extension:
    """Make a task of a py_trees behaviour. Its constructor's arguments and its ports become the parameters."""
    code = extension.code
    if not isinstance(code, type) and (shared := shared_behaviours(code)):
        raise TypeError(
            f"{extension.name}: all actors would share the behaviour in '{shared[0]}'. Make it inside the function"
        )
    builder = Builder(code, codecs)
    extension = replace(extension, traits=replace(NodeTraits.of(code), may_be_check=True))
    ports = {}
    if lacking := _lacking(code):
        extension = replace(extension, traits=replace(extension.traits, check=partial(_refuse, lacking)))
    elif isinstance(code, type) and issubclass(code, PortsMixin):
        ports = {name: field for name, field in port_fields(code, codecs).items() if name not in builder.fields}
    members = {"code": staticmethod(code), "_builder": builder, "_ports": frozenset(ports)}
    task = type(extension.name, (BehaviourTask,), members)
    return replace(extension, code=task, parameters=Fields((ports | builder.fields).values()), instant=instant)


def _lacking(code: Any) -> list[str]:
    """List the abstract methods and the port declarations that a class still lacks."""
    has_ports = isinstance(code, type) and issubclass(code, PortsMixin)
    undeclared = [name for name in ("INPUT_PORTS", "OUTPUT_PORTS") if has_ports and not hasattr(code, name)]
    return [*sorted(getattr(code, "__abstractmethods__", ())), *undeclared]


def _refuse(lacking: list[str], node: Node, reader: Reader) -> None:
    # At load, since a plugin may register a whole module's classes, and use only some.
    reader.error(node.at, f"{node.kind} is an abstract py_trees behaviour: it lacks '{lacking[0]}'")


class BehaviourTask(WrappedTask):
    """One behaviour for each node and actor, as in py_trees: set up once, initialised on each entry."""

    remembers = True
    _builder: ClassVar[Builder]
    _ports: ClassVar[frozenset[str]]
    _behaviour: Behaviour | None = None
    _made_with: _Snapshot | None = None
    _terminated = True
    _traced = ""
    _tracer: Tracer | None = None
    _traced_tick = -1
    _memory: Memory | None = None
    _saved: Any = None  # what the behaviour remembered in a save, until it is made again

    @property
    def feedback(self) -> str:
        """The behaviour's `feedback_message`. For a subtree whose root has none, that of its tip."""
        if self._behaviour is None:
            return ""
        return str(
            self._behaviour.feedback_message or (self._behaviour.tip() or self._behaviour).feedback_message or ""
        )

    @property
    def _arguments(self) -> dict[str, Any]:
        return {name: value for name, value in self.parameters.items() if name in self._builder.fields}

    def enter(self, ctx: BaseContext) -> None:
        arguments = self._arguments
        if self._made_with is None:
            runner_of(ctx).run.on_close(self._dispose)
        is_same = self._made_with is not None and self._made_with.matches(arguments)
        if self._behaviour is None or not is_same:
            saved = self._saved if is_same else None
            self._made_with = _Snapshot(arguments)
            self._dispose()
            self._behaviour = self._builder.build(self.node.name, ctx, arguments)
            self._behaviour.stop = partial(self._stop, self._behaviour.stop)  # type: ignore[method-assign]
            try:
                _set_up(self._behaviour, runtime_of(ctx).get(SetupKeywords))
            except BaseException:
                self._dispose()  # so that the next entry sets one up afresh
                raise
            self._memory = Memory(self._behaviour, saved)
        if self._ports and isinstance(self._behaviour, PortsMixin):
            connect_ports(self._behaviour, {name: v for name, v in self.parameters.items() if name in self._ports})

    def tick(self, ctx: BaseContext) -> Status:
        if self._behaviour is None:  # a save has dropped it
            self.enter(ctx)
        assert self._behaviour is not None
        self._terminated = False
        if runner_of(ctx).run.trace is None:
            self._tracer = None
            self._behaviour.tick_once()
        else:
            with self._tracing(ctx, self._behaviour) as tracer:
                for visited in self._behaviour.tick():
                    tracer.run(visited)
        status = self._behaviour.status
        self._terminated = status is not TheirStatus.RUNNING
        self._trace(ctx)
        if status is TheirStatus.INVALID:
            raise TypeError("update() must return SUCCESS, FAILURE or RUNNING")
        return Status[status.name]

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        # py_trees terminates a behaviour that finishes, but not one that raises.
        if self._behaviour is not None and not self._terminated:
            is_traced = runner_of(ctx).run.trace is not None
            with self._tracing(ctx, self._behaviour) if is_traced else nullcontext():
                self._behaviour.stop(TheirStatus.INVALID)
                for node in self._behaviour.iterate():
                    if node.status is TheirStatus.RUNNING:  # its parent's first tick raised
                        node.stop(TheirStatus.INVALID)
            self._trace(ctx)

    def rewind(self, ctx: BaseContext) -> bool:
        has_begun = not self._terminated
        self.exit(ctx, Status.INTERRUPTED)
        return has_begun

    def drop_unsavable(self) -> str | None:
        if name := self._memory and self._memory.unsavable():
            self._dispose()
        return name or None

    def save_state(self) -> Any:
        return self._memory.save() if self._memory else self._saved

    def restore_state(self, ctx: BaseContext, state: Any) -> None:
        runner_of(ctx).run.on_close(self._dispose)
        self._made_with = _Snapshot(self._arguments)
        self._saved = state

    @contextmanager
    def _tracing(self, ctx: BaseContext, root: Behaviour) -> Iterator[Tracer]:
        runner = runner_of(ctx)
        runtime = runtime_of(ctx)
        host = self.node.id
        tracer = self._tracer = self._tracer or Tracer(root, host, ctx.actor, runtime.probe)
        call = f"{runner.call}>{host}" if runner.caller else host
        tracer.begin(root, host, call, is_same_tick=self._traced_tick == runtime.ticks)
        self._traced_tick = runtime.ticks
        try:
            yield tracer
        except Exception as error:
            tracer.blame(error)
            raise
        finally:
            tracer.end()
            runtime.probe.emit(BehavioursTicked(ctx.actor, call, tracer))

    def _trace(self, ctx: BaseContext) -> None:
        probe = runtime_of(ctx).probe
        if probe.listeners and (message := self.feedback) != self._traced:
            self._traced = message
            probe.emit(Feedback(ctx.actor, runner_of(ctx).call, self.node, message))

    def _stop(self, stop: Callable[[TheirStatus], None], new_status: TheirStatus = TheirStatus.INVALID) -> None:
        """Wrap the behaviour's `stop`, so that the behaviour counts as stopped even if its `terminate` raises."""
        behaviour = self._behaviour
        self._terminated = True
        try:
            stop(new_status)
        finally:
            if behaviour is not None:
                behaviour.status = new_status

    def _dispose(self) -> None:
        behaviour = self._behaviour
        self._behaviour = self._memory = self._saved = self._tracer = None
        with ExitStack() as steps:  # in reverse, and all of them even if one raises
            for node in reversed(list(behaviour.iterate())) if behaviour else ():
                steps.callback(release_clients, node)
                steps.callback(node.shutdown)


def _set_up(behaviour: Behaviour, keywords: Mapping[str, Any]) -> None:
    """Call each behaviour's `setup`, with the keywords that it takes."""
    for node in behaviour.iterate():
        set_up_ports(node)
    if not keywords:
        behaviour.setup_with_descendants()
        return
    for node in behaviour.iterate():
        taken = signature_of(node.setup).parameters
        takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values())
        node.setup(**{name: value for name, value in keywords.items() if takes_all or name in taken})


class _Snapshot:
    """A value as it was when a behaviour got it, which may since have used it up."""

    _DEEPEST = 8  # a game's own objects may hold one another

    def __init__(self, value: Any, depth: int = 0) -> None:
        self._value = value
        self._content = _content(value) if depth < self._DEEPEST else value
        self._parts = None
        if type(self._content) is list and depth < self._DEEPEST:
            self._parts = [_Snapshot(part, depth + 1) for part in self._content]

    def matches(self, value: Any) -> bool:
        if value is self._value:
            return True
        content = _content(value)
        if self._parts is None:
            with suppress(ValueError):  # arrays do not say
                return bool(content == self._content or (content != content and self._content != self._content))
            return False
        is_alike = type(value) is type(self._value) and len(content) == len(self._parts)
        return is_alike and all(map(_Snapshot.matches, self._parts, content))


def _content(value: Any) -> Any:
    """What makes two parameters the same: a list of their parts, or else a value to compare."""
    match value:
        case dict():
            return [part for key in sorted(value, key=str) for part in (key, value[key])]
        case list() | tuple() | deque():
            return list(value)
        case set():
            return frozenset(value)
        case Output():
            return (Output, value.key)
        case Ref() | CheckedExpression():  # a reload reads these anew
            return (type(value), str(value))
    if dataclasses.is_dataclass(value) and type(value).__eq__ is not object.__eq__:
        return [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    return value


class Memory:
    """Tracks the attributes that a behaviour and its descendants change after `setup`. Only those are saved."""

    def __init__(self, behaviour: Behaviour, saved: list[Any] | None) -> None:
        self._nodes = list(behaviour.iterate())
        self._start = [
            {name: (value, copied(value) if _is_plain(value) else value) for name, value in vars(node).items()}
            for node in self._nodes
        ]
        for number, kind, name, value, is_status in saved or ():
            if number < len(self._nodes) and type(self._nodes[number]).__name__ == kind:
                setattr(self._nodes[number], name, TheirStatus[value] if is_status else value)

    def _changes(self) -> Iterator[tuple[int, str, Any, bool]]:
        """Yield each changed attribute: its behaviour's number, its name, its value, and whether it was assigned."""
        for number, (node, start) in enumerate(zip(self._nodes, self._start, strict=True)):
            for name, value in vars(node).items():
                is_assigned = name not in start or value is not start[name][0]
                if name not in _PY_TREES_OWN and (
                    is_assigned or not (value is start[name][1] or is_equal(value, start[name][1]))
                ):
                    yield number, name, value, is_assigned

    def unsavable(self) -> str | None:
        """An attribute that cannot be saved. That includes a list that was changed in place: it may be the game's."""
        changes = self._changes()
        return next(
            (
                name
                for _, name, value, is_assigned in changes
                if not (is_assigned and (isinstance(value, TheirStatus) or _is_plain(value)))
            ),
            None,
        )

    def save(self) -> list[Any] | None:
        return [
            [
                number,
                type(self._nodes[number]).__name__,
                name,
                value.name if isinstance(value, TheirStatus) else value,
                isinstance(value, TheirStatus),
            ]
            for number, name, value, _ in self._changes()
        ] or None


def _is_plain(value: Any, depth: int = 8) -> bool:
    if type(value) in (list, tuple, dict):
        parts = (*value, *value.values()) if isinstance(value, dict) else value
        return depth > 0 and all(_is_plain(part, depth - 1) for part in parts)
    return type(value) in _SCALARS or isinstance(value, Actor | Target)
