"""Replacing stretches of a text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from treeai._core.diagnostics import Error

LINE_END = re.compile(r"\r\n?|\n")


class Refused(Error):
    """An edit or a write was not made. The message gives the reason, for the person who asked for it."""


class Changed(Refused):
    """A file is not what a write expected, since something else has changed it."""


class Splice(NamedTuple):
    """Puts `text` in the place of what is from `start` to `end`."""

    start: int
    end: int
    text: str = ""


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """The text after all the splices. Their new lines end as the line that they start on does."""
    pieces = []
    reached = 0
    for start, end, new in sorted(dict.fromkeys(splices), key=lambda splice: splice[:2]):
        if not reached <= start <= end <= len(text):
            raise Refused("two changes overlap, or one is outside the file")
        pieces += [text[reached:start], LINE_END.sub(_line_end(text, start), new) if LINE_END.search(new) else new]
        reached = end
    return "".join([*pieces, text[reached:]])


def _line_end(text: str, offset: int) -> str:
    found = LINE_END.search(text, offset) or LINE_END.search(text)
    return found[0] if found else "\n"
