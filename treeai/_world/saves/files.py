"""The envelope of a save: its format, its checksum, and its atomic write."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from treeai._core.errors import SaveError

FORMAT = 1
_MARK = "treeai_save"


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, separators=(",", ":"), sort_keys=True).encode()).hexdigest()


def write_save(world: dict[str, Any], file: str | PathLike[str] | TextIO) -> None:
    text = json.dumps({_MARK: FORMAT, "sha256": digest(world), "world": world}, separators=(",", ":"), allow_nan=False)
    try:
        if isinstance(file, str | PathLike):
            _replace(Path(file).resolve(), text)
        else:
            file.write(text)
    except OSError as error:
        raise SaveError(f"cannot write {file}: {error.strerror or error}") from error


def _replace(path: Path, text: str) -> None:
    # A folder and not a bare temporary file, so that the new file gets ordinary permissions.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        draft = Path(folder, path.name)
        with draft.open("w", encoding="utf-8") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)


def read_save(file: str | PathLike[str] | TextIO) -> tuple[dict[str, Any], str]:
    """The saved world, and what to call the file in messages."""
    name = str(file) if isinstance(file, str | PathLike) else "the save"
    try:
        envelope = json.loads(Path(file).read_bytes() if isinstance(file, str | PathLike) else file.read())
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
