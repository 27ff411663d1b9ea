"""Comparing names, and guessing which one was meant."""

import bisect
import difflib
import unicodedata
from collections.abc import Iterable
from itertools import takewhile
from operator import eq

_MOST_LISTED = 8
_MOST_COMPARED = 400


def normal(name: str) -> str:
    """Normalize a name's Unicode, so that names which look the same compare equal."""
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def loose(word: str) -> str:
    """A word without its letter case and separators."""
    return word.casefold().replace("_", "").replace("-", "").replace(" ", "")


def closest(word: str, options: Iterable[str]) -> str | None:
    """The option that `word` is most likely a misspelling of."""
    by_spelling = {loose(option): option for option in options}
    spelling = loose(word)[:100]
    known = sorted(by_spelling)
    # Comparing is slow, and a file may have as many mistakes as names. Among many, try only alphabetical neighbours.
    start = max(0, min(bisect.bisect(known, spelling) - _MOST_COMPARED // 2, len(known) - _MOST_COMPARED))
    matches = difflib.get_close_matches(spelling, known[start : start + _MOST_COMPARED], n=1, cutoff=0.7)
    return by_spelling[matches[0]] if matches else None


def unknown(what: str, word: str, options: Iterable[str], advice: str = "") -> str:
    """The message for a name that is not among `options`."""
    known = sorted(filter(None, options))
    if advice:
        return f"unknown {what} '{word}'. {advice}"
    if match := closest(word, known):
        return f"unknown {what} '{word}'. Did you mean '{match}'?"
    if 0 < len(known) <= _MOST_LISTED:
        return f"unknown {what} '{word}'. Expected {listed(known)}"
    return f"unknown {what} '{word}'"


def listed(words: Iterable[str], last: str = "or") -> str:
    """Quoted words in a row: 'a', 'b' or 'c'."""
    *rest, final = (f"'{word}'" for word in words)
    return f"{', '.join(rest)} {last} {final}" if rest else final


def some(items: Iterable[str], separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    every = list(items)
    rest = len(every) - _MOST_LISTED
    return separator.join(every[:_MOST_LISTED]) + (f" and {rest} more" if rest > 0 else "")


def common_start(first: Iterable[object], second: Iterable[object]) -> int:
    """How many items at the start of two sequences are equal."""
    return sum(takewhile(bool, map(eq, first, second)))


def printable(text: str) -> str:
    """With control characters, which terminals obey and XML cannot hold, as escapes."""
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
