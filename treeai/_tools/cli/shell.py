"""Writing a command so that the user can paste it into their shell."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable

_BARE = re.compile(r"[\w./:=+-]+")
# Between double quotes, some shell gives each of these a meaning. PowerShell takes curly quotes for straight ones.
_SPECIAL_IN_QUOTES = re.compile(r'["$`\\!%“”„]')


def command_line(words: Iterable[str]) -> str:
    """The words as one command, each quoted as far as the user's shell needs."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _BARE.fullmatch(word):
        return word
    if word and not _SPECIAL_IN_QUOTES.search(word):
        return f'"{word}"'  # the same in every shell
    return _shells_quoting()(word)


def _shells_quoting() -> Callable[[str], str]:
    """The quoting of the user's shell. On Windows, only Git Bash exports MSYSTEM, and only cmd exports PROMPT."""
    if sys.platform != "win32" or "MSYSTEM" in os.environ:
        return shlex.quote
    return _for_cmd if "PROMPT" in os.environ else _for_powershell


def _for_cmd(word: str) -> str:
    """A word quoted for cmd, where `%` can be escaped only outside quotes, and backslashes double before a quote."""
    parts = (re.sub(r'(\\+)("|\Z)', r"\1\1\2", part).replace('"', '""') for part in word.split("%"))
    return "^%".join(f'"{part}"' if part else "" for part in parts) or '""'


def _for_powershell(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
