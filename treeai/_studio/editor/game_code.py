"""What can be told of a game's Python without running it."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

from treeai._assets.code_words import texts_in
from treeai._core.reachability import reachable
from treeai._schema.catalog import Extension


def is_games(extension: Extension) -> bool:
    """Whether a game supplies the code, as it does for a task that is only declared."""
    return extension.code is None or not all(map(_is_ours, _functions_of(extension.code)))


def uses_blackboard(extension: Extension) -> bool:
    """Whether the code, or a function or a class that it names, has to do with `ctx.blackboard`."""
    functions = reachable(_own_functions_of(extension.code), _called_by)
    return any("blackboard" in texts_in(function, with_attributes=True) for function in functions)


def _is_ours(function: Any) -> bool:
    return (function.__module__ or "").partition(".")[0] in ("treeai", "py_trees")


def _functions_of(code: Any) -> Iterator[Any]:
    """A function, or the methods of a class."""
    members = [one for base in code.__mro__ for one in vars(base).values()] if isinstance(code, type) else [code]
    for member in members:
        function = getattr(member, "__func__", member)
        if inspect.isfunction(function):
            yield from {function, *filter(inspect.isfunction, [inspect.unwrap(function)])}


def _own_functions_of(code: Any) -> list[Any]:
    return [function for function in _functions_of(code) if not _is_ours(function)]


def _called_by(function: Any) -> list[Any]:
    """The game's functions that one names, also as the members of a module."""
    words = set(texts_in(function.__code__, with_attributes=True))
    named = [value for word, value in function.__globals__.items() if word in words]
    named += [vars(module).get(word) for module in filter(inspect.ismodule, named) for word in words]
    return [called for value in named for called in _own_functions_of(value)]
