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
_FOR = re.compile(rf"\bfor\s+({WORD.pattern})\s+in\b")
_BRACKET_OR_IF = re.compile(r"[()\[\]]|\bif\b")


class Name(NamedTuple):
    """A name in an expression, and the offset at which it starts."""

    role: Literal["value", "shared", "function"]
    text: str
    start: int


class Variable(NamedTuple):
    """The name after the `for` of a comprehension, with the offsets of the comprehension and of what follows `in`."""

    name: str
    whole: range
    items: range

    def is_seen_at(self, offset: int) -> bool:
        return offset in self.whole and offset not in self.items


def variables_in(text: str) -> Iterator[Variable]:
    """The variables of an expression's comprehensions, whose brackets need not be closed yet."""
    if "for" not in text:
        return
    bare = STRING.sub(lambda string: " " * len(string[0]), text)
    for clause in _FOR.finditer(bare):
        opened = [0]
        for mark in _BRACKET_OR_IF.finditer(bare, 0, clause.start()):
            opened = [*opened, mark.start()] if mark[0] in "([" else opened if mark[0] == "if" else opened[:-1] or [0]
        depth, ends = 0, []
        for mark in _BRACKET_OR_IF.finditer(bare, clause.end()):
            ends += [mark.start()] if depth == 0 and mark[0] not in "([" else []
            depth += (mark[0] in "([") - (mark[0] in ")]")
            if depth < 0:
                break
        else:
            ends.append(len(text))
        yield Variable(clause[1], range(opened[-1], ends[-1]), range(clause.end(), ends[0]))


def names_in(text: str) -> Iterator[Name]:
    """The words of an expression that are outside its strings, and are no attributes except of `shared`.

    The variable of a comprehension is left out, since it stands for nothing outside.
    """
    variables = list(variables_in(text))
    for token in _TOKEN.finditer(text):
        if token["name"] and not token["owner"]:
            name, start = token["name"], token.start("name")
            if token["call"] or not any(one.name == name and one.is_seen_at(start) for one in variables):
                yield Name("function" if token["call"] else "value", name, start)
        elif token["name"] and token["owner"].startswith("shared"):
            yield Name("shared", token["name"], token.start("name"))
