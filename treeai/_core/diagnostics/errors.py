"""Errors, and the places in assets that they point at."""

from __future__ import annotations

import sys
import traceback
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from treeai._core.diagnostics.warning_codes import Code

_EXCERPT_WIDTH = 160
_OWN_MODULES = ("treeai._", "py_trees.")  # compiled trees and expressions are in no module


class Location(NamedTuple):
    """A location has a `file`, a `line` and a `column`. They count from 1, and line 0 means the whole file."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Ignore(NamedTuple):
    """A line on which a comment silences the warnings of one code."""

    file: str
    line: int
    code: str | None


@dataclass(frozen=True)
class Diagnostic:
    """A diagnostic is one error or warning, with its location.

    Attributes:
        severity: "error" or "warning".
        message: What is wrong, and how to mend it.
        location: Where, or None.
        source_line: The text of that line.
        code: A warning's code, such as "unused-key", or None. `==` ignores it.
    """

    severity: Literal["error", "warning"]
    message: str
    location: Location | None = None
    source_line: str = ""
    code: str | None = field(default=None, compare=False, kw_only=True)

    def __str__(self) -> str:
        at = self.location
        words = f"{self.severity}: {self.message}{f' [{self.code}]' if self.code else ''}"
        if at is None:
            return words
        headline = f"{at}{f':{at.column}' if at.column else ''}: {words}"
        return f"{headline}\n{_excerpt(self.source_line, at.column)}" if self.source_line.strip() else headline

    def to_dict(self) -> dict[str, Any]:
        """Return the diagnostic as plain data, for JSON."""
        file, line, column = self.location or (None, None, None)
        data = {"severity": self.severity, "message": self.message, "file": file, "line": line, "column": column}
        return {**data, "code": self.code} if self.code else data


def warning(code: Code, message: str, at: Location | None = None) -> Diagnostic:
    return Diagnostic("warning", message, at, code=code.value)


def is_ignored(diagnostic: Diagnostic, ignored: Container[Ignore]) -> bool:
    at = diagnostic.location
    return at is not None and Ignore(at.file, at.line, diagnostic.code) in ignored


def _excerpt(line: str, column: int) -> str:
    start = max(0, column - _EXCERPT_WIDTH // 2) if len(line) > _EXCERPT_WIDTH else 0
    shown = "".join(char if char.isprintable() else " " for char in line[start : start + _EXCERPT_WIDTH])
    indent = sum(map(_width, shown[: max(0, column - 1 - start)]))
    return f"    {shown.rstrip()}\n    {' ' * indent}^"


def _width(char: str) -> int:
    if unicodedata.combining(char):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


class Error(Exception):
    """All of treeai's own exceptions derive from this one."""


class AssetError(Error):
    """Assets could not be loaded. `diagnostics` has every problem that was found, warnings included."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def asset_error(message: str, at: Location | None = None) -> AssetError:
    return AssetError([Diagnostic("error", message, at)])


class RunError(Error):
    """A node raised an exception, which is kept as `__cause__`.

    Attributes:
        asset: The name of the asset that the node is in.
        location: Where the node is written.
        node: The node, in words.
        actor: The id of the actor that ran it, or None.
        reason: What went wrong.
    """

    def __init__(self, reason: str, location: Location | None, asset: str, node: str, actor: str | None) -> None:
        super().__init__(reason, location, asset, node, actor)
        self.reason = reason
        self.location = location
        self.asset = asset
        self.node = node
        self.actor = actor

    @property
    def message(self) -> str:
        """The whole message, without the location."""
        whose = f", for actor '{self.actor}'" if self.actor else ""
        return f"{self.reason} (in {self.node} of '{self.asset}'{whose})"

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


class SaveError(Error):
    """A world could not be saved, or a save could not be restored. Nothing was changed."""


class OrderError(Error):
    """A unit refused an order. The message says why."""


class HasProperties:
    """The base of actors and targets, whose attributes are a game's own properties."""

    __slots__ = ()


def describe(error: BaseException) -> str:
    """An exception in one line, in a designer's words where it is a common mistake."""
    if isinstance(error, AttributeError) and error.name:
        if error.obj is None:
            return f"null has no '{error.name}'"
        if isinstance(error.obj, HasProperties):
            return f"{error.obj} has no property '{error.name}'"
    if type(error) is KeyError and len(error.args) == 1 and " " not in str(error):  # or else it is a message
        return f"there is no key {error}"
    return str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"


def python_line(error: BaseException | None) -> Location | None:
    """Find the last line of the game's own code in an exception's traceback. Libraries are skipped."""
    lines = [
        (str(frame.f_globals.get("__name__", "")), Location(frame.f_code.co_filename, line))
        for frame, line in traceback.walk_tb(error.__traceback__ if error else None)
    ]
    outside = [(module, at) for module, at in lines if module and not module.startswith(_OWN_MODULES)]
    own = [at for module, at in outside if not is_library(module, at.file)]
    return own[-1] if own else outside[0][1] if outside else None


def is_library(module: str, file: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names or "site-packages" in file or "dist-packages" in file
