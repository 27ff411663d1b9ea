"""A file's lines as the parser has repaired them, and the way back to the lines as they were."""

from __future__ import annotations

from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache

from treeai._core.diagnostics import Location

_LONGEST_MATCHED = 400


@dataclass
class Lines:
    """The lines of a file, counted from 0. `originals` has those that were repaired, as they were before."""

    file: str
    repaired: list[str]
    originals: dict[int, str] = field(default_factory=dict)

    def repair(self, line: int, text: str) -> None:
        self.originals.setdefault(line, self.repaired[line])
        self.repaired[line] = text

    def before(self, end: int) -> Lines:
        """A copy of the lines above `end`."""
        originals = {line: text for line, text in self.originals.items() if line < end}
        return Lines(self.file, self.repaired[:end], originals)

    def place(self, line: int, column: int) -> Location:
        """Where something starts in the file, which has none of the repairs."""
        if line in self.originals:
            column = _origin(self.originals[line], self.repaired[line], column)[0]
        return tuple.__new__(Location, (self.file, line + 1, column + 1))  # the constructor is slow enough to show

    def end(self, line: int, column: int) -> Location:
        """Where something ends in the file, given the column after its last character."""
        if line in self.originals and column:
            column = _origin(self.originals[line], self.repaired[line], column - 1)[1]
        return Location(self.file, line + 1, column + 1)


def _origin(original: str, repaired: str, column: int) -> tuple[int, int]:
    """The start and end, in the original line, of what became one character of the repaired line."""
    same, changes = _changes(original, repaired)
    if column < same:
        return column, column + 1
    for change, old, old_end, new, new_end in changes:
        if new <= column - same < new_end:
            start = old + column - new
            return (start, start + 1) if change == "equal" else (same + old, same + old_end)
    start = max(0, column + len(original) - len(repaired))
    return start, start + 1


@lru_cache(maxsize=8)
def _changes(original: str, repaired: str) -> tuple[int, list[tuple[str, int, int, int, int]]]:
    """Return the length of two lines' common start, and the differences that follow it, as difflib's opcodes."""
    same = _in_common(original, repaired)
    ending = _in_common(original[same:][::-1], repaired[same:][::-1])
    old = original[same : len(original) - ending][:_LONGEST_MATCHED]
    new = repaired[same : len(repaired) - ending][:_LONGEST_MATCHED]
    return same, list(SequenceMatcher(None, old, new, False).get_opcodes())


def _in_common(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
