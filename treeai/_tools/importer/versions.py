"""The releases of BehaviorTree.CPP, and how their meanings differ."""

from __future__ import annotations

import re
from typing import NamedTuple


class Version(NamedTuple):
    """The release of BehaviorTree.CPP that a file was written for."""

    major: int
    minor: int

    @property
    def groups_from_left(self) -> bool:
        """Whether scripts group their operators as C does."""
        return self >= (4, 9)

    @property
    def has_numeric_literals(self) -> bool:
        """Whether a subtree that is given a number gets a number, and not its text."""
        return self >= (4, 9)

    @property
    def has_try_catch(self) -> bool:
        return self >= (4, 9)

    @property
    def matches_prefixes(self) -> bool:
        """Whether a Switch compares only the numbers that its texts start with."""
        return (4, 0) <= self < (4, 10)


LATEST = Version(4, 10)
_LAST_MINORS = {3: 8, LATEST.major: LATEST.minor}


def parse_version(text: str) -> Version:
    """Read a version such as `3`, `4.8` or `4.10.0`. A major version alone is its last release. Raises `ValueError`."""
    if found := re.fullmatch(r"([34])(?:\.([0-9]{1,2})(?:\.[0-9]+)?)?", text):
        last = _LAST_MINORS[int(found[1])]
        if (minor := int(found[2] or last)) <= last:
            return Version(int(found[1]), minor)
    raise ValueError(f"expected a version from 3 to {LATEST.major}.{LATEST.minor}, such as 3 or 4.8, not {text!r}")
