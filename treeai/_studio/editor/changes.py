"""The requests that change files. Each names the revision that the page saw, and answers with the row to select."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from treeai._assets.assets import KINDS
from treeai._editing.rename import Rename
from treeai._studio.editor import naming, rearranging
from treeai._studio.editor.extracting import extracted
from treeai._studio.editor.files import AssetFile, AssetFiles
from treeai._studio.editor.snapshot import Snapshot
from treeai._studio.editor.texts import value_of
from treeai._studio.editor.writing import flow, insert, put, remove
from treeai._yaml.edits.paths import Address
from treeai._yaml.edits.refusal import Refused
from treeai._yaml.edits.text import YamlText
from treeai._yaml.edits.typed import Typed

Answer = dict[str, Any]


class Changes:
    """The changes that can be made to some files. `snapshot` gives what is known of them now."""

    def __init__(self, files: AssetFiles, snapshot: Callable[[], Snapshot]) -> None:
        self._files = files
        self._snapshot = snapshot

    @property
    def _now(self) -> Snapshot:
        return self._snapshot()

    def create(self, kind: str, name: str, file: str) -> Answer:
        """Add an asset to a file, which is given from the project's folder and may be new."""
        naming.check_new(self._now, kind, name)
        named, stored = self._files.to_add_to(file)
        return self._write(named, stored, stored.text.append_document({kind: name}), (len(stored.text.data),))

    def set(self, file: str, revision: str, path: list[str | int], text: str) -> Answer:
        """Give a field the value that a text means. No text removes its key, unless that is the designer's own."""
        stored = self._to_edit(file, revision)
        place = self._now.place(file, path)
        if place.parent is None:
            raise Refused("an asset as a whole is no field")
        if not text.strip():
            if place.parent.is_mapping:
                return self._write(file, stored, put(stored.text, place, None))
            if naming.is_name(place) and place.parent.parent is None:
                raise Refused("an asset needs a name")
            return self._write(file, stored, remove(stored.text, place))
        if naming.is_name(place) and place.item and (result := naming.renamed(self._now, place.item, text.strip())):
            return self._write_rename(result)
        value = value_of(text, place.form)
        is_new_list = isinstance(value, list) and not (place.item and isinstance(place.item.value, list))
        return self._write(file, stored, put(stored.text, place, flow(value) if is_new_list else value))

    def name_key(self, file: str, revision: str, path: list[str | int], old: str | None, new: str) -> Answer:
        """Add a key to a mapping, or rename its key `old`."""
        stored = self._to_edit(file, revision)
        mapping = self._now.place(file, path)
        if not mapping.is_mapping or not new.strip():
            raise Refused("a key needs a name, and a mapping to be in")
        if new in mapping.entries:
            raise Refused(f"there is a '{new}' already")
        if old is None:
            return self._write(file, stored, put(stored.text, mapping.child(new), None))
        entry = mapping.child(old)
        if entry.item and entry.item.key and (result := naming.renamed(self._now, entry.item.key, new)):
            return self._write_rename(result)
        return self._write(file, stored, stored.text.rename_key(entry.address, new))

    def add(
        self, file: str, revision: str, path: list[str | int], choice: str = "", index: int | None = None
    ) -> Answer:
        stored = self._to_edit(file, revision)
        return self._write(file, stored, *rearranging.added(stored.text, self._now.place(file, path), index, choice))

    def append(self, file: str, revision: str, path: list[str | int], value: dict[str, Any]) -> Answer:
        """Add a row that is given whole, such as an expectation, at the end of a slot."""
        stored = self._to_edit(file, revision)
        slot = self._now.place(file, path)
        row = value if slot.parts else flow(value)  # the first on one line, and later ones like their neighbours
        return self._write(file, stored, insert(stored.text, slot, len(slot.parts), row))

    def delete(self, file: str, revision: str, path: list[str | int]) -> Answer:
        stored = self._to_edit(file, revision)
        return self._write(file, stored, remove(stored.text, self._now.place(file, path)))

    def move(self, file: str, revision: str, path: list[str | int], target: list[str | int], where: str) -> Answer:
        stored = self._to_edit(file, revision)
        part = self._now.row(file, path)
        return self._write(file, stored, *rearranging.moved(stored.text, part, self._now.row(file, target), where))

    def wrap(self, file: str, revision: str, path: list[str | int], choice: str) -> Answer:
        stored = self._to_edit(file, revision)
        return self._write(file, stored, *rearranging.wrapped(stored.text, self._now.row(file, path), choice))

    def replace(self, file: str, revision: str, path: list[str | int], choice: str) -> Answer:
        stored = self._to_edit(file, revision)
        return self._write(file, stored, *rearranging.replaced(stored.text, self._now.row(file, path), choice))

    def extract(self, file: str, revision: str, path: list[str | int], name: str) -> Answer:
        stored = self._to_edit(file, revision)
        naming.check_new(self._now, "behavior_tree", name)
        node = self._now.row(file, path)
        return self._write(file, stored, extracted(stored.text, self._now.analysis, node, name), node.path)

    def paste(self, file: str, revision: str, path: list[str | int], text: str, where: str = "") -> Answer:
        """Add YAML text at a row. A whole asset goes at the end of the file, under a name that is free."""
        stored = self._to_edit(file, revision)
        copied = rearranging.copied_text(text)
        data = copied.data[0]
        target = self._now.row(file, path)
        kind = next(iter(data), "") if isinstance(data, dict) else ""
        if kind not in KINDS or not isinstance(data[kind], str):
            return self._write(file, stored, *rearranging.pasted(stored.text, target, copied, where))
        named = copied.set((0, kind), naming.free_name(self._now, kind, data[kind]))
        return self._write(file, stored, stored.text.append_document(Typed(named.text)), (len(stored.text.data),))

    def revert(self, change: int) -> Answer:
        return {"change": self._files.revert(change)}

    def _to_edit(self, file: str, revision: str) -> AssetFile:
        stored = self._files.to_edit(file, revision)
        if len(stored.text.data) != len(self._now.documents(file)):
            raise Refused("this file cannot be edited until its YAML is mended")
        return stored

    def _write(self, file: str, stored: AssetFile, text: YamlText, path: Address | None = None) -> Answer:
        return {"change": self._files.write({file: (stored, text)}), "file": file, "path": path}

    def _write_rename(self, result: Rename) -> Answer:
        files = (self._files.to_add_to(self._files.label(Path(name)))[1] for name in result.texts)  # one may be new
        texts = {name: (file, YamlText(text)) for file, (name, text) in zip(files, result.texts.items(), strict=True)}
        return {"change": self._files.write(texts), "renamed": len(result.replacements), "notices": result.notices}
