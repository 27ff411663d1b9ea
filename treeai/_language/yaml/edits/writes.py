"""Writing several files all or nothing.

Each file is replaced whole. While several are, a journal holds the old and new bytes of all, for `recover`.
"""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from treeai._core.files import replace_file
from treeai._language.yaml.edits.splices import Changed, Refused
from treeai._language.yaml.files import LARGEST, real, shown

_JOURNAL = ".treeai-journal-"
_UNREADABLE = (OSError, ValueError, TypeError, AttributeError)


class Write(NamedTuple):
    """A change of a file from the bytes `before` to the bytes `after`. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None


def undoing(writes: Iterable[Write]) -> list[Write]:
    """The writes that take these back."""
    return [Write(path, after, before) for path, before, after in writes][::-1]


def bytes_of(path: Path) -> bytes | None:
    """What a file holds, or None if there is none. Raises `Refused`."""
    try:
        with path.open("rb") as stream:
            return stream.read(LARGEST + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refused(f"cannot read {shown(path)}: {error.strerror}") from None


def write_all(writes: Iterable[Write], folder: Path) -> None:
    """Make all the writes, or none and raise `Refused`. The journal is kept in `folder`, such as the project's."""
    needed = _needed(writes)
    for write in needed:
        _check(write)
    journal = _new_journal(folder) if len(needed) > 1 else None
    if journal:
        _put(journal, json.dumps([_entry(write, real(folder)) for write in needed]).encode())
    started = []
    try:
        for write in needed:
            _check(write)  # again, to leave another editor as little time as can be
            started.append(write)
            _put(write.path, write.after)
        if journal:
            _put(journal, None)  # fails if another process's `recover` has taken it, and is undoing these writes
    except BaseException:
        _undo(started)
        if journal:
            journal.unlink(missing_ok=True)
        raise


def recover(folder: Path) -> list[Path]:
    """Undo the writes that were killed between two files, and give the files that were put back. Raises `Refused`.

    Call it before reading the files. One that was changed again since then is left alone.
    """
    restored = []
    for found in sorted(folder.glob(f"{_JOURNAL}*")):
        try:
            journal = found.rename(_new_journal(folder))
            writes = _writes_in(journal)
        except FileNotFoundError:
            continue  # its writer was alive, and has finished
        except _UNREADABLE:
            raise Refused(f"cannot undo an unfinished write. Delete {shown(folder / _JOURNAL)}* to go on") from None
        if any(bytes_of(write.path) == write.before for write in writes):
            restored += _undo(writes)
        _put(journal, None)
    return restored


def half_written(folder: Path) -> Iterator[tuple[Path, list[Write]]]:
    """The journals whose files are neither all as they were nor all as they should be, each with its writes."""
    for journal in sorted(folder.glob(f"{_JOURNAL}*")):
        with suppress(Refused, *_UNREADABLE):  # its writer may have just finished
            writes = _writes_in(journal)
            found = [bytes_of(write.path) for write in writes]
            if found not in ([write.before for write in writes], [write.after for write in writes]):
                yield journal, writes


def _writes_in(journal: Path) -> list[Write]:
    entries = json.loads(journal.read_bytes())
    return [Write(real(journal.parent) / name, _bytes(before), _bytes(after)) for name, before, after in entries]


def _needed(writes: Iterable[Write]) -> list[Write]:
    """One write for each file that changes. Two paths may lead to one file, and a write may follow on another."""
    by_file: dict[Path, Write] = {}
    for write in writes:
        first = by_file.setdefault(real(write.path), write)
        if write[1:] != first[1:] and write.before != first.after:
            raise Refused(f"{shown(write.path)} would be changed in two different ways")
        by_file[real(write.path)] = first._replace(after=write.after)
    return [write for write in by_file.values() if write.before != write.after]


def _check(write: Write) -> None:
    name = shown(write.path)
    found = bytes_of(write.path)
    if found != write.before:
        raise Changed(f"{name} already exists" if write.before is None else f"{name} has changed since it was read")
    if len(write.after or b"") > LARGEST:
        raise Refused(f"{name} would be too large: the limit is 16 MiB")
    # Replacing a file asks only for its folder's permission.
    if found is not None and not (os.access(write.path, os.W_OK) and write.path.stat().st_mode & stat.S_IWUSR):
        raise Refused(f"{name} is read-only")


def _put(path: Path, data: bytes | None) -> None:
    try:
        if data is None:
            real(path).unlink()
        else:
            with suppress(FileExistsError):
                real(path).parent.mkdir(parents=True)
            replace_file(path, data)
    except OSError as error:
        raise Refused(f"cannot write {shown(path)}: {error.strerror or error}") from None


def _undo(writes: list[Write]) -> list[Path]:
    made = [write for write in reversed(writes) if bytes_of(write.path) == write.after]
    for write in made:
        _put(write.path, write.before)
    return [write.path for write in made]


def _new_journal(folder: Path) -> Path:
    return folder / f"{_JOURNAL}{os.urandom(8).hex()}"


def _entry(write: Write, folder: Path) -> list[str | None]:
    path = real(write.path)
    name = path.relative_to(folder) if path.is_relative_to(folder) else path  # the folder may be moved or copied
    return [str(name), *(None if data is None else data.decode("latin-1") for data in write[1:])]


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode("latin-1")
