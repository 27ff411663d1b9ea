"""What each Python call in a tick is for, in a user's terms. The profiler asks, so that no engine has to tell it."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType
from typing import Any

from treeai._behavior.hosting.rows import Behaviours
from treeai._behavior.running.generators import WrappedTask
from treeai._behavior.running.ops import Op
from treeai._behavior.running.run import Run
from treeai._behavior.running.runner import Runner
from treeai._core.diagnostics import Location, is_library
from treeai._core.runtime import Probe, System
from treeai._language.expressions.expression import SOURCE, CheckedExpression
from treeai._language.schema.catalog import Catalog, Extension, Use
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.pipeline.compiled_scoring import score_in_loop
from treeai._systems.tactics.pipeline.pairing import Pairing
from treeai._systems.tactics.pipeline.scoring import rules_of
from treeai._systems.tactics.running_session import RunningPlan
from treeai._systems.tactics.sources.source import OpenSource


@dataclass(frozen=True)
class Subject:
    """Something that takes time.

    Attributes:
        kind: A registered role, such as `task` or `source`; or `code`, for the game's other Python; or `node`,
            `expression`, `plan`, `use`, `scoring`, `system`, `stepping` or `listeners`.
        is_python: Whether it is a function that the game or treeai has written out, rather than a part of an asset.
        tree: For a node, its asset, as `tree:guard`.
        rules: The expressions of a scoring. They may run as one function.
    """

    kind: str
    name: str
    at: Location | None = None
    is_python: bool = False
    tree: str = ""
    rules: tuple[CheckedExpression, ...] = ()


Finder = Callable[[FrameType], Subject | None]
LISTENERS = Subject("listeners", "listeners")
_STEPPING = Subject("stepping", "stepping")


def _node(op: Op) -> Subject:
    family = op.node.id.partition(":")[0]
    return Subject("node", op.node.modifiers.get("name") or op.node.label, op.node.at, tree=f"{family}:{op.node.asset}")


def _hosted(task: WrappedTask) -> Subject:
    """py_trees' own work for a task. It is not the game's Python, so the behaviours in it keep their spots."""
    return Subject("task", type(task).__name__, task.node.at)


def _plan(session: RunningPlan) -> Subject:
    return Subject("plan", session.name, getattr(session.setup.plan, "at", session.setup.at))


def _scoring(command: CommandDefinition, adjustment: CheckedExpression | None) -> Subject:
    rules = tuple(rule for rule in rules_of(command, adjustment).values() if isinstance(rule, CheckedExpression))
    return Subject("scoring", command.name, rules[0].location if len(rules) == 1 else command.at, rules=rules)


def _use(use: Use) -> Subject:
    return Subject("use", use.label, use.at)


# A function of treeai's works for its first argument, if that is one of these. Each has a key, and then a subject.
_WORKERS: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Subject]]] = {
    Op: (lambda op: op.node, _node),
    Run: (type, lambda _: _STEPPING),
    Runner: (type, lambda _: _STEPPING),
    RunningPlan: (lambda session: (session.setup.plan, session.setup.at), _plan),
    OpenSource: (lambda source: source.use, lambda source: _use(source.use)),
    Use: (lambda use: use, _use),
    System: (type, lambda system: Subject("system", type(system).__name__)),
    Probe: (type, lambda _: LISTENERS),
    Behaviours: (type, lambda _: LISTENERS),
}


class CallSubjects:
    """Finds the subjects of calls. Equal subjects are one object."""

    def __init__(self, catalog: Catalog) -> None:
        self._subjects: dict[Subject, Subject] = {}
        self._functions: dict[int, Extension] = {}  # by the id of the code, since equal code may be in two files
        self._classes: dict[type, Extension] = {}
        for extension in (one for named in catalog.extensions.values() for one in named.values()):
            if extension.role == "node" and not catalog.own("node", extension.name):
                continue  # a built-in node is part of stepping through a tree
            code = getattr(extension.code, "call", extension.code) if extension.role == "function" else extension.code
            code = code.code if isinstance(code, type) and issubclass(code, WrappedTask) else code
            if isinstance(code, type):
                self._classes[code] = extension
            elif compiled := getattr(inspect.unwrap(code), "__code__", None):
                self._functions[id(compiled)] = extension

    def finder(self, frame: FrameType) -> Finder | None:
        """How to find the subject of each call of this frame's code. None if its time is always its caller's."""
        code = frame.f_code
        module = str(frame.f_globals.get("__name__", ""))
        first = type(_first_argument(frame))
        if code.co_filename.startswith("<expression") and SOURCE in frame.f_globals:
            is_comprehension = code.co_qualname != "<lambda>"
            return None if is_comprehension else self._always(Subject("expression", *frame.f_globals[SOURCE]))
        if extension := self._functions.get(id(code)):
            return self._always(_registered(extension, code))
        if first in self._classes and _is_method(code, first):
            return self._by_argument(type, lambda instance: self._method(type(instance), code), object)
        is_pairing = first is Pairing and "answer" in code.co_varnames[: code.co_argcount]  # however it scores that
        if is_pairing or code is score_in_loop.__code__:
            return self._find_scoring
        if module == "treeai._behavior.hosting.task" and code.co_name == "tick":
            return self._by_argument(lambda task: task.node, _hosted, WrappedTask)
        if module.startswith("treeai._"):
            worker = next((cls for cls in _WORKERS if issubclass(first, cls)), None)
            return worker and self._by_argument(*_WORKERS[worker], worker)
        if not module or code.co_filename.startswith("<string") or is_library(module, code.co_filename):
            return None
        return self._always(Subject("code", code.co_qualname.rpartition("<locals>.")[2], _place(code), True))

    def _method(self, cls: type, code: CodeType) -> Subject:
        """Several tasks may inherit one method, and so may a class that is not registered."""
        extension = self._classes.get(cls)
        return _registered(extension, code) if extension else Subject("code", code.co_qualname, _place(code), True)

    def _find_scoring(self, frame: FrameType) -> Subject:
        given = frame.f_locals
        adjustment = given["self"]._batch.score_adjustment if "self" in given else given["adjustment"]
        subject = _scoring(given["answer"].command, adjustment)
        return self._subjects.setdefault(subject, subject)

    def _always(self, subject: Subject) -> Finder:
        subject = self._subjects.setdefault(subject, subject)
        return lambda _: subject

    def _by_argument(self, key_of: Callable[[Any], Any], make: Callable[[Any], Subject], cls: type) -> Finder:
        known: dict[Any, Subject] = {}

        def find(frame: FrameType) -> Subject | None:
            argument = _first_argument(frame)
            if not issubclass(type(argument), cls):
                return None
            try:
                key = key_of(argument)
            except AttributeError:  # it is still being made
                return None
            if key not in known:
                subject = make(argument)
                known[key] = self._subjects.setdefault(subject, subject)
            return known[key]

        return find


def _first_argument(frame: FrameType) -> Any:
    code = frame.f_code
    return frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None


def _is_method(code: CodeType, cls: type) -> bool:
    """Whether a class has this method from its own author, and not as a default of treeai's or of a library's."""
    for base in cls.__mro__:
        method = vars(base).get(code.co_name)
        if isinstance(method, FunctionType) and getattr(inspect.unwrap(method), "__code__", None) is code:
            is_default = base.__module__.startswith(("treeai._", "py_trees.")) and base is not cls
            return not (is_default or code.co_filename.startswith("<string"))
    return False


def _registered(extension: Extension, code: CodeType) -> Subject:
    return Subject("task" if extension.role == "node" else extension.role, extension.name, _place(code), True)


def _place(code: CodeType) -> Location:
    return Location(code.co_filename, code.co_firstlineno)
