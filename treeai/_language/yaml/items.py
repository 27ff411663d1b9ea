"""YAML values that remember where they were written."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

from treeai._core.actors import Actor
from treeai._core.diagnostics import Location, normal

_WORDS: Mapping[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **{f"{sign}.{word}": float(f"{sign}inf") for sign in ("", "+", "-") for word in ("inf", "Inf", "INF")},
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
}
_NUMBER = re.compile(
    r"(?P<int>[-+]?[0-9]{1,300})|(?P<based>0x[0-9a-fA-F]{1,200}|0o[0-7]{1,200})"
    r"|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)
_LONGEST_SHOWN = 60
_COLLECTIONS = (dict, list)


def resolve_scalar(text: str) -> Any:
    """What unquoted text means in YAML 1.2."""
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return text
    return int(text) if number["int"] else int(text, 0) if number["based"] else float(text)


class Item:
    """A scalar, a list of items, or a mapping from text to items.

    `text` is a scalar as it was typed, and `key` is the key that this item is the value of. `member` is the enum
    that Python gave in its place, if it did.
    """

    __slots__ = ("at", "key", "member", "quoted", "text", "value")

    def __init__(self, value: Any, at: Location, text: str = "", quoted: bool = False) -> None:
        self.value = value
        self.at = at
        self.text = text
        self.quoted = quoted
        self.key: Item | None = None
        self.member: Enum | None = None

    @classmethod
    def of(cls, data: Any, at: Location) -> Item:
        """Python data, as if it had been written at `at`."""
        if isinstance(data, Item):
            return data
        if isinstance(data, Mapping):
            return cls({str(key): cls.of(value, at).under(cls.of(key, at)) for key, value in data.items()}, at)
        if isinstance(data, list | tuple):
            return cls([cls.of(value, at) for value in data], at)
        scalar = data.id if isinstance(data, Actor) else data.value if isinstance(data, Enum) else data
        if isinstance(scalar, str):
            item = cls(normal(scalar), at, normal(scalar), quoted=True)
        else:
            item = cls(scalar, at, "" if scalar is None else str(scalar))
        item.member = data if isinstance(data, Enum) else None
        return item

    def under(self, key: Item | None) -> Item:
        """The same value, under another key."""
        twin = Item(self.value, self.at, self.text, self.quoted)
        twin.key = key
        twin.member = self.member
        return twin

    @property
    def is_scalar(self) -> bool:
        return not isinstance(self.value, _COLLECTIONS)

    @property
    def is_expression(self) -> bool:
        return self.text.startswith("=")

    @property
    def key_at(self) -> Location:
        return (self.key or self).at

    def get(self, key: str) -> Item | None:
        return self.value.get(key) if isinstance(self.value, dict) else None

    def where(self, key: str) -> Location:
        """Where one of this mapping's values is, or else the mapping."""
        return (self.get(key) or self).at

    def plain(self) -> Any:
        """The item as ordinary Python data."""
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        return self.value

    def content(self) -> Any:
        """What the item says, without where it says it, as JSON's values."""
        if isinstance(self.value, dict):
            return {"entries": [[key, item.content()] for key, item in self.value.items()]}
        if isinstance(self.value, list):
            return [item.content() for item in self.value]
        return f"{type(self.value).__name__} {self.text}"

    def inline(self) -> str:
        """The item on one line, much as it was typed."""
        if isinstance(self.value, dict):
            return "{" + ", ".join(f"{key}: {item.inline()}" for key, item in self.value.items()) + "}"
        if isinstance(self.value, list):
            return "[" + ", ".join(item.inline() for item in self.value) + "]"
        return " ".join(self.text.splitlines()) or json.dumps(self.value)

    def words(self) -> list[str]:
        """All that could be a name in the item."""
        return re.findall(r"\w+", self.inline())

    def scalars(self) -> Iterator[Item]:
        """The scalar values in and below the item, without the keys."""
        if self.is_scalar:
            yield self
        else:
            for item in self.value.values() if isinstance(self.value, dict) else self.value:
                yield from item.scalars()

    def entries(self, key: str) -> dict[str, Item]:
        """The mapping under one of this mapping's keys, or an empty one if that is anything else."""
        item = self.get(key)
        return item.value if item and isinstance(item.value, dict) else {}

    def elements(self, key: str) -> list[Item]:
        """The list under one of this mapping's keys, or an empty one if that is anything else."""
        item = self.get(key)
        return item.value if item and isinstance(item.value, list) else []

    def describe(self) -> str:
        """Describe the item for an error message, as in "must be a number, not a list"."""
        if not self.is_scalar:
            return "a mapping" if isinstance(self.value, dict) else "a list"
        if self.value is None:
            return "nothing"
        return f"'{self.text[:_LONGEST_SHOWN]}{'...' if len(self.text) > _LONGEST_SHOWN else ''}'"


class Invalid(Exception):
    """What is wrong with the item being read, and what to do about it. `at` overrides the item's location."""

    def __init__(
        self, message: str, at: Location | None = None, advice: str = "", *, about_invisible: bool = False
    ) -> None:
        super().__init__(f"{message}. {advice}" if advice else message)
        self.message = message
        self.at = at
        self.advice = advice
        self.about_invisible = about_invisible


class Mismatch(Invalid):
    """An item is not of the expected type at all. `guess` is the advice, if it rests on what was typed."""

    guess = ""


def expected(item: Item, what: str, guess: str = "", *, general_advice: str = "") -> Mismatch:
    subject = f"'{item.key.text}' must be" if item.key else "expected"
    problem = Mismatch(f"{subject} {what}, not {item.describe()}", advice=guess or general_advice)
    problem.guess = guess
    return problem
