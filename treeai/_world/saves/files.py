"""The envelope of a save: its format, its checksum, and its atomic write."""

from __future__ import annotations

import hashlib
import json
import re
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from treeai._core.diagnostics import SaveError, reserve_stack
from treeai._core.digests import digest
from treeai._core.files import replace_file
from treeai._world.saves.encoding import DEEPEST_VALUE

FORMAT = 2  # the checksum of format 1 is that of the world with its keys sorted, which takes writing it twice
_MARK = "treeai_save"
_QUOTED = re.compile(rb'"[^"]*"?')
_AS_LISTS = bytes.maketrans(b"{}", b"[]")
_CONTENTS = bytes(set(range(256)).difference(b'[]{}"'))


def _text_of(world: Any) -> bytes:
    return json.dumps(world, separators=(",", ":"), allow_nan=False, check_circular=False).encode("ascii")


def _opening(checksum: object) -> bytes:
    return f'{{"{_MARK}":{FORMAT},"sha256":"{checksum}","world":'.encode(errors="replace")


def write_save(world: dict[str, Any], file: str | PathLike[str] | TextIO) -> None:
    try:
        body = _text_of(world)
    except (TypeError, ValueError, RecursionError) as error:
        raise SaveError(f"cannot save the world: {error}") from error
    text = b"".join((_opening(hashlib.sha256(body).hexdigest()), body, b"}"))
    try:
        if isinstance(file, str | PathLike):
            replace_file(Path(file), text)
        else:
            file.write(text.decode("ascii"))
    except (OSError, ValueError) as error:
        raise SaveError(f"cannot write {file}: {getattr(error, 'strerror', None) or error}") from error


def _depth(text: bytes) -> int:
    """How deeply a save is nested, up to what a value can need."""
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in text else text
    brackets = _QUOTED.sub(b"", marks.translate(_AS_LISTS, _CONTENTS).replace(b'""', b""))
    depth = 0
    while b"[]" in brackets and depth < 2 * DEEPEST_VALUE:
        brackets = brackets.replace(b"[]", b"")
        depth += 1
    return depth


def _is_whole(envelope: dict[str, Any], text: bytes) -> bool:
    checksum = envelope.get("sha256")
    if envelope[_MARK] < FORMAT:
        return envelope[_MARK] == 1 and checksum == digest(envelope.get("world"))
    opening = _opening(checksum)
    if text.startswith(opening) and checksum == hashlib.sha256(text[len(opening) : -1]).hexdigest():
        return True
    try:  # it may have been laid out again, as by a game that keeps it inside its own JSON
        return checksum == hashlib.sha256(_text_of(envelope.get("world"))).hexdigest()
    except ValueError:
        return False


def read_save(file: str | PathLike[str] | TextIO) -> tuple[dict[str, Any], str]:
    """The saved world, and what to call the file in messages."""
    if isinstance(file, str) and _MARK in file and file.lstrip().startswith("{"):
        raise SaveError("this is the text of a save, and not its path. Wrap it in io.StringIO")
    name = str(file) if isinstance(file, str | PathLike) else "the save"
    try:
        text = Path(file).read_bytes() if isinstance(file, str | PathLike) else file.read()
        encoded = text if isinstance(text, bytes) else text.encode(errors="replace")
        reserve_stack(_depth(encoded))
        envelope = json.loads(text)
    except OSError as error:
        raise SaveError(f"cannot read {name}: {error.strerror or error}") from error
    except (ValueError, RecursionError) as error:
        raise SaveError(f"{name} is damaged, or is not a save: {error}") from None
    if not isinstance(envelope, dict) or type(envelope.get(_MARK)) is not int:
        raise SaveError(f"{name} is not a treeai save")
    if envelope[_MARK] > FORMAT:
        raise SaveError(f"{name} was made by a newer treeai: its format is {envelope[_MARK]}, and this reads {FORMAT}")
    if not _is_whole(envelope, encoded):
        raise SaveError(f"{name} is damaged: its contents do not match its checksum")
    return envelope["world"], name
