"""Telling a mistyped name from one that is merely similar. Far stricter than `closest`, since nothing else is wrong."""

from __future__ import annotations

import re
from collections.abc import Iterable
from os.path import commonprefix

from treeai._core.diagnostics.names import loose

_LONGEST = 64  # a longer name is never compared
_MOST_COMPARED = 40  # of the names that are alike in the same way
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")


class Spellings:
    """Finds the known name behind a typo. Names are indexed with each letter left out in turn, to find near ones."""

    def __init__(self, names: Iterable[str]) -> None:
        self._alike: dict[str, list[str]] = {}
        for name in names:
            for key in _keys(name):
                self._alike.setdefault(key, []).append(name)

    def meant(self, name: str) -> str | None:
        """The known name that an unknown one is a typo of."""
        alike = (known for key in _keys(name) for known in self._alike.get(key, ())[:_MOST_COMPARED])
        return next((known for known in alike if is_typo(name, known)), None)


def _letters(name: str) -> str:
    return loose(name).replace(".", "")


def _keys(name: str) -> list[str]:
    if len(name) > _LONGEST:
        return []
    letters = _letters(name)
    return [letters, *(letters[:index] + letters[index + 1 :] for index in range(len(letters)))]


def is_typo(name: str, other: str) -> bool:
    """Whether two names differ only in letter case and separators, or by one slip within one word."""
    if _letters(name) == _letters(other):
        return True
    words, others = (_WORD_BREAK.split(one) for one in (name, other))
    if len(words) != len(others):
        return False
    pairs = ((word.casefold(), twin.casefold()) for word, twin in zip(words, others, strict=True))
    differing = [sorted(pair, key=len) for pair in pairs if pair[0] != pair[1]]
    return len(differing) == 1 and _is_slip(*differing[0])


def _is_slip(short: str, long: str) -> bool:
    """A change to a number, a short word, a first letter or an ending is not a typo: `wood` is not `food`."""
    if long.isdigit() or len(long) < 3:
        return False
    at = len(commonprefix([short, long]))  # noqa: RUF071
    if len(short) == len(long):
        is_swapped = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
        return is_swapped or (at > 0 and len(long) > 4 and short[at + 1 :] == long[at + 1 :])
    is_inflected = short.endswith("e") and long in (f"{short}d", f"{short}r")
    return at > 0 and len(long) > 3 and short[at:] == long[at + 1 :] and not is_inflected
