"""Text and docstrings as Markdown."""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

_SECTIONS = {"Args": "Argument", "Attributes": "Attribute"}


def prose(text: str) -> str:
    """Text on one line, in which only backticks are markup."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = [re.sub(r"[*<\\]", r"\\\g<0>", part) for part in parts[::2]]
    return "`".join(parts)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table, without the columns that are empty. Without rows, it is no text."""
    columns = [column for column in zip(headings, *rows, strict=True) if any(column[1:])]
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in zip(*columns, strict=True)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]]) if lines else ""


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text}\n```"


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def docstring(text: str | None) -> Iterator[str]:
    """A docstring's paragraphs, examples and lists of names."""
    for block in inspect.cleandoc(text or "").split("\n\n"):
        title, _, body = block.partition(":\n")
        if block.startswith(">>>"):
            yield fenced("pycon", block)
        elif title in _SECTIONS:
            yield table([_SECTIONS[title], "Meaning"], [(f"`{name}`", text) for name, text in entries(body).items()])
        else:
            yield prose(block)


def entries(section: str) -> dict[str, str]:
    """What a docstring's indented list says of each name."""
    return {name: prose(text) for name, text in re.findall(r"^    (\w+): (.*(?:\n     .*)*)", section, re.MULTILINE)}


def texts_after_assignments(statements: list[ast.stmt]) -> dict[str, str]:
    """The docstrings of constants and type aliases, which Python itself does not keep."""
    return {
        ast.unparse(first.targets[0]): inspect.cleandoc(second.value.value)
        for first, second in pairwise(statements)
        if isinstance(first, ast.Assign) and isinstance(second, ast.Expr) and isinstance(second.value, ast.Constant)
    }
