"""The envelope of a save: its format, its checksum, and its atomic write."""

from __future__ import annotations

import json
import re
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from treeai._core.diagnostics import SaveError, reserve_stack
from treeai._core.digests import digest
from treeai._core.files import replace_file
from treeai._world.saves.values import DEEPEST_VALUE

FORMAT = 1
_MARK = "treeai_save"
_QUOTED = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')


def write_save(world: dict[str, Any], file: str | PathLike[str] | TextIO) -> None:
    try:
        envelope = {_MARK: FORMAT, "sha256": digest(world), "world": world}
        text = json.dumps(envelope, separators=(",", ":"), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise SaveError(f"cannot save the world: {error}") from error
    try:
        if isinstance(file, str | PathLike):
            replace_file(Path(file), text.encode("ascii"))
        else:
            file.write(text)
    except (OSError, ValueError) as error:
        raise SaveError(f"cannot write {file}: {getattr(error, 'strerror', None) or error}") from error


def _depth(text: str | bytes) -> int:
    """How deeply a save's lists are nested."""
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    brackets = re.findall(rb"[][]", _QUOTED.sub(b"", data))
    return max(accumulate(1 if bracket == b"[" else -1 for bracket in brackets), default=0)


def read_save(file: str | PathLike[str] | TextIO) -> tuple[dict[str, Any], str]:
    """The saved world, and what to call the file in messages."""
    name = str(file) if isinstance(file, str | PathLike) else "the save"
    try:
        text = Path(file).read_bytes() if isinstance(file, str | PathLike) else file.read()
        reserve_stack(min(_depth(text), 2 * DEEPEST_VALUE))
        envelope = json.loads(text)
    except OSError as error:
        raise SaveError(f"cannot read {name}: {error.strerror or error}") from error
    except (ValueError, RecursionError) as error:
        raise SaveError(f"{name} is damaged, or is not a save: {error}") from None
    if not isinstance(envelope, dict) or type(envelope.get(_MARK)) is not int:
        raise SaveError(f"{name} is not a treeai save")
    if envelope[_MARK] > FORMAT:
        raise SaveError(f"{name} was made by a newer treeai: its format is {envelope[_MARK]}, and this reads {FORMAT}")
    if envelope[_MARK] < 1 or envelope.get("sha256") != digest(envelope.get("world")):
        raise SaveError(f"{name} is damaged: its contents do not match its checksum")
    return envelope["world"], name
