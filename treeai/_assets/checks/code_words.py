"""The words that stand in a game's Python, which may read or write what the assets seem to leave alone."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any


def texts_in(code: Any, with_attributes: bool = False) -> Iterator[str]:
    """The texts in a function or a class, and if asked the names of the attributes that it uses."""
    if isinstance(code, str):
        yield code
    elif isinstance(code, CodeType):
        yield from code.co_names if with_attributes else ()
        yield from texts_in(code.co_consts, with_attributes)
    elif isinstance(code, tuple | frozenset):
        for constant in code:
            yield from texts_in(constant, with_attributes)
    elif isinstance(code, type):
        members = (member for base in code.__mro__[:-1] for member in vars(base).values())
        yield from texts_in(tuple(member for member in members if not isinstance(member, type)), with_attributes)
    elif inspect.isfunction(function := getattr(code, "__func__", code)):
        yield from texts_in(inspect.unwrap(function).__code__, with_attributes)
