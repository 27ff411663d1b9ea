"""What can be told of a game's Python without running it."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from functools import partial
from types import MethodType
from typing import Any

from treeai._assets.code_words import texts_in
from treeai._core.reachability import reachable
from treeai._schema.catalog import Extension

_DEEPEST = 3  # a hosted behaviour's methods are that far inside its task


def is_games(extension: Extension) -> bool:
    """Whether a game supplies the code, as it does for a task that is only declared."""
    return extension.code is None or not all(map(_is_library, _functions_of(extension.code)))


def uses_blackboard(extension: Extension) -> bool:
    """Whether the code, or a function or a class that it names, has to do with `ctx.blackboard`."""
    functions = reachable(_own_functions_of(extension.code), _called_by)
    return any("blackboard" in texts_in(function, with_attributes=True) for function in functions)


def _is_library(function: Any) -> bool:
    package = (function.__module__ or "").partition(".")[0]
    return package in ("treeai", "py_trees") or package in sys.stdlib_module_names


def _functions_of(code: Any, depth: int = _DEEPEST) -> Iterator[Any]:
    """A function, or those in a class or in an object that wraps one, as a partial or a hosted behaviour does."""
    if inspect.isfunction(code):
        yield from {code, *filter(inspect.isfunction, [inspect.unwrap(code)])}
    elif depth and not inspect.ismodule(code):
        owners = code.__mro__[:-1] if isinstance(code, type) else [code]
        members = [member for owner in owners for member in getattr(owner, "__dict__", {}).values()]
        members += [inspect.getattr_static(code, "__call__", None)]
        members += [code.func] if isinstance(code, partial) else []
        members += [code.__func__] if isinstance(code, staticmethod | classmethod | MethodType) else []
        for member in members:
            yield from _functions_of(member, depth - 1)


def _own_functions_of(code: Any) -> list[Any]:
    return [function for function in _functions_of(code) if not _is_library(function)]


def _called_by(function: Any) -> list[Any]:
    """The game's functions that one names, also as the members of a module."""
    words = set(texts_in(function.__code__, with_attributes=True))
    named = [value for word, value in function.__globals__.items() if word in words]
    named += [vars(module).get(word) for module in filter(inspect.ismodule, named) for word in words]
    return [called for value in filter(callable, named) for called in _own_functions_of(value)]
