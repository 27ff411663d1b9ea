"""What BehaviorTree.CPP makes of text, where it needs a key, a number or a boolean."""

from __future__ import annotations

import re

BOOLEANS = {spell(str(value)): value for value in (True, False) for spell in (str.lower, str.upper, str.title)}

_NUMBER = re.compile(r"(?P<whole>[-+]?[0-9]{1,30})|[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


class Text(str):
    """A literal of py_trees' XML that BehaviorTree.CPP would take for a key."""


def key_in(value: str, port: str) -> str | None:
    """Return the key that a port's value points at, if it is no literal."""
    if isinstance(value, Text):
        return None
    if value in ("=", "{=}"):
        return port
    bare = value.strip(" ")
    return bare[1:-1] if len(bare) > 2 and bare[0] + bare[-1] == "{}" else None


def number_in(text: str) -> int | float | None:
    found = _NUMBER.fullmatch(text.strip())
    return None if found is None else int(found[0]) if found["whole"] else float(found[0])


def exact_number(text: str) -> int | float | None:
    """Return the number that a text is, as C++'s `from_chars` reads it: with no spaces around it and no `+`."""
    return number_in(text) if text == text.strip() and not text.startswith("+") else None


def boolean_in(text: str) -> bool | None:
    return {**BOOLEANS, "1": True, "0": False}.get(text.strip())


def starts_with_number(text: str) -> bool:
    return bool(_NUMBER.match(text.strip()))


def is_inexact(text: str) -> bool:
    """Whether a text could equal a differently spelled number. That is true of 0.3, 01 and 1st, but not of 1."""
    return starts_with_number(text) and not re.fullmatch(r"0|-?[1-9][0-9]*", text)
