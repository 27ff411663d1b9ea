"""Finding the names in an expression's text, which need not parse."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
WORD = re.compile(r"[^\s!-/:-@\[-^`{-~]+")

_TOKEN = re.compile(
    rf"[rRuU]?(?:{STRING.pattern})|(?P<owner>shared[\s)]*\.\s*|\.\s*)?(?P<name>{WORD.pattern})(?P<call>\s*\()?",
    re.DOTALL,
)


class Name(NamedTuple):
    """A name in an expression, and the offset at which it starts."""

    role: Literal["value", "shared", "function"]
    text: str
    start: int


def names_in(text: str) -> Iterator[Name]:
    """The words of an expression that are outside its strings, and are no attributes except of `shared`."""
    for token in _TOKEN.finditer(text):
        if token["name"] and not token["owner"]:
            yield Name("function" if token["call"] else "value", token["name"], token.start("name"))
        elif token["name"] and token["owner"].startswith("shared"):
            yield Name("shared", token["name"], token.start("name"))
