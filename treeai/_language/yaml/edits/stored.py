"""A file as it is stored: its text, and the way from a changed text back to bytes."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from treeai._language.yaml.edits.splices import Refused, Splice, spliced
from treeai._language.yaml.edits.writes import Write, bytes_of
from treeai._language.yaml.files import BOM, decode, shown
from treeai._language.yaml.source import Span

_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # UTF-32's mark starts with UTF-16's


@dataclass(frozen=True)
class StoredFile:
    """A file as it was read.

    Attributes:
        data: Its bytes, or None if there is no such file yet.
        text: Its own text, which spans count in: without a BOM, and with the line ends that it has.
    """

    path: Path
    data: bytes | None
    text: str

    @classmethod
    def read(cls, path: Path) -> StoredFile:
        """The file on the disk, which may not exist yet. Raises `Refused`, or `AssetError` if it is no text."""
        return cls.of(path, bytes_of(path))

    @classmethod
    def of(cls, path: Path, data: bytes | None) -> StoredFile:
        return cls(path, data, decode(data or b"", shown(path)))

    def encoded(self, text: str) -> bytes:
        """A text in this file's encoding, and with a BOM if it has one."""
        data = self.data or b""
        marked = next((name for name in _MARKED if data.startswith(BOM.encode(name))), None)
        try:
            return (BOM + text).encode(marked) if marked else text.encode(json.detect_encoding(data))
        except UnicodeEncodeError:
            raise Refused(f"{shown(self.path)} cannot hold this text, which has half of a character") from None

    def replaced(self, replacements: Iterable[tuple[Span, str]]) -> str:
        """The text with each span replaced."""
        return spliced(self.text, (Splice(span.start, span.end, text) for span, text in replacements))

    def changed_to(self, text: str) -> Write:
        """The write that gives the file this text, provided that it is still as it was read."""
        return Write(self.path, self.data, self.encoded(text))
