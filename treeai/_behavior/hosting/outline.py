"""The rows of a tree of py_trees behaviours, which may be changed while it runs."""

from __future__ import annotations

import inspect
import operator
from enum import Enum
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import ComparisonExpression, ParallelPolicy

from treeai._behavior.hosting.rows import INSIDE, Row
from treeai._behavior.nodes.definitions import step
from treeai._language.schema.recorded_values import text_of
from treeai._language.yaml.files import shown

_LIBRARY = {f"py_trees.{module}" for module in ("behaviours", "composites", "decorators", "timers")}


class Outline:
    """A tree's `behaviours` at one moment, parents first, and their `rows`.

    Ids are paths of names below `host`. A behaviour of an `earlier` outline keeps its number among its namesakes, so
    that its breakpoints stay on it.
    """

    def __init__(self, root: Behaviour, host: str, earlier: Outline | None = None) -> None:
        self.host = host
        self.behaviours: list[Behaviour] = []
        self._steps: dict[tuple[int, str], str] = {}
        rows: list[Row] = []
        waiting: list[tuple[Behaviour, str, int | None]] = [(root, f"{host}{INSIDE}{step(str(root.name))}", None)]
        while waiting:
            one, path, parent = waiting.pop()
            steps = self._steps_of(one.children, earlier._steps if earlier else {})
            waiting += reversed([(child, f"{path}/{own}", len(rows)) for child, own in steps])
            rows.append(Row(path, _name(one), type(one).__name__, _parameters(one), _location(type(one)), parent))
            self.behaviours.append(one)
        self.rows = tuple(rows)
        self.identities = list(map(id, self.behaviours))  # a behaviour that is a dataclass has no hash
        self.indices = {identity: index for index, identity in enumerate(self.identities)}
        # A behaviour that has the plain `tick` never ticks a child.
        self._parents = [one for one in self.behaviours if one.children or type(one).tick is not Behaviour.tick]
        self._children = [one.children[:] for one in self._parents]

    def is_of(self, root: Behaviour, host: str) -> bool:
        """Whether the tree still has this shape."""
        is_same_top = root is self.behaviours[0] and host == self.host
        return is_same_top and [one.children for one in self._parents] == self._children

    def _steps_of(self, children: list[Behaviour], known: dict[tuple[int, str], str]) -> list[tuple[Behaviour, str]]:
        keys = [(id(child), step(str(child.name))) for child in children]
        steps = {known[key]: index for index, key in enumerate(keys) if key in known}
        kept = set(steps.values())
        for index, (_, name) in enumerate(keys):
            if index not in kept:
                numbered = (f"{name}#{number}" if number > 1 else name for number in count(1))
                steps[next(own for own in numbered if own not in steps)] = index
        self._steps |= {keys[index]: own for own, index in steps.items()}
        return [(children[index], own) for own, index in sorted(steps.items(), key=operator.itemgetter(1))]


def _name(behaviour: Behaviour) -> str:
    """On one line, as py_trees prints it. Its idioms, and its users, break names to fit its graphs."""
    return str(behaviour.name).replace("\n", " ")


def _parameters(behaviour: Behaviour) -> tuple[tuple[str, str], ...]:
    """The settings of py_trees' own classes. What another class keeps under an argument's name may be its state."""
    values = ((name, _setting(vars(behaviour).get(name))) for name in _arguments(type(behaviour)))
    return tuple((name, text) for name, text in values if text is not None)


@lru_cache(maxsize=256)
def _arguments(kind: type) -> list[str]:
    stock = next((base for base in kind.__mro__ if base.__module__ in _LIBRARY), None)
    return [name for name in inspect.signature(stock).parameters if name != "name"] if stock else []


def _setting(value: Any) -> str | None:
    match value:
        case bool():
            return str(value).lower()
        case Enum():
            return value.name
        case int() | float() | str():
            return str(value)
        case ParallelPolicy.SuccessOnSelected():
            return f"SuccessOnSelected({', '.join(map(_name, value.children))})"
        case ParallelPolicy.Base():
            return type(value).__name__
        case [ComparisonExpression(), *_]:
            return ", ".join(filter(None, map(_setting, value)))
        case ComparisonExpression():
            return f"{value.variable} {getattr(value.operator, '__name__', '?')} {_compared(value)}"
    return None


def _compared(check: ComparisonExpression) -> str:
    """py_trees keeps a fixed value in a function of its own. The user's may have effects, and is not called."""
    is_fixed = getattr(check.value_generator, "__module__", None) == ComparisonExpression.__module__
    if not is_fixed:
        return "…"
    value = check.value_generator()
    return value.name if isinstance(value, Enum) else text_of(value)


def _location(kind: type[Behaviour]) -> str:
    """Where a class of the user's has its `update`."""
    update = inspect.unwrap(kind.update)
    if not inspect.isfunction(update) or update.__module__ in _LIBRARY:
        return ""
    return f"{_shown(update.__code__.co_filename, Path.cwd())}:{update.__code__.co_firstlineno}"


@lru_cache(maxsize=256)
def _shown(file: str, folder: Path) -> str:
    """A file's name as it is shown from the current `folder`."""
    return shown(Path(file))
