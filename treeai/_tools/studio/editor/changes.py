"""The requests that change files. Each names the revision that the page saw, and answers with the row to select."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from treeai._assets.assets import KINDS, kinds_among
from treeai._core.diagnostics import listed
from treeai._editing.rename import Rename
from treeai._language.yaml.edits.paths import Address
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.text import YamlText
from treeai._language.yaml.edits.typed import Typed
from treeai._language.yaml.edits.writes import Write
from treeai._tools.studio.editor import naming, rearranging
from treeai._tools.studio.editor.extracting import extracted
from treeai._tools.studio.editor.field_texts import value_of
from treeai._tools.studio.editor.files import AssetFile, AssetFiles, revision_of
from treeai._tools.studio.editor.places import Place
from treeai._tools.studio.editor.project_state import ProjectState
from treeai._tools.studio.editor.row_ids import RowIds
from treeai._tools.studio.editor.side_effects import SideEffects
from treeai._tools.studio.editor.undoing import Step, Steps
from treeai._tools.studio.editor.writing import flow, insert, keeping_comments, place_in, put, remove

Answer = dict[str, Any]


class Changes:
    """The changes that can be made to some files.

    `snapshot` gives what is known of them now, and `trial` what would be if one had another text.
    """

    def __init__(
        self,
        files: AssetFiles,
        steps: Steps,
        row_ids: RowIds,
        snapshot: Callable[[], ProjectState],
        trial: Callable[[str, YamlText], ProjectState],
    ) -> None:
        self._files = files
        self._steps = steps
        self._row_ids = row_ids
        self._snapshot = snapshot
        self._trial = trial

    @property
    def _now(self) -> ProjectState:
        return self._snapshot()

    def create(self, kind: str, name: str, file: str) -> Answer:
        """Add an asset to a file, which is given from the project's folder and may be new."""
        naming.check_new(self._now, kind, name)
        named, stored = self._files.to_add_to(file)
        path = (len(stored.text.data),)
        return self._write(named, stored, path, stored.text.append_document({kind: name}), path)

    def add_asset(self, kind: str, name: str, file: str, text: str) -> Answer:
        """Add a whole asset, as YAML, to the end of a file that is loaded."""
        naming.check_new(self._now, kind, name)
        stored = self._files.named(file)
        path = (len(stored.text.data),)
        return self._write(file, stored, path, stored.text.append_document(Typed(text)), path)

    def set(self, file: str, revision: str, path: list[str | int], text: str) -> Answer:
        """Give a field the value that a text means. No text removes its key, unless that is the designer's own."""
        stored = self._to_edit(file, revision)
        place = self._now.place(file, path)
        if place.parent is None:
            raise Refused("an asset as a whole is no field")
        name = place.item if naming.is_name(place) else None
        if not text.strip():
            if place.parent.is_mapping:
                return self._write_field(file, stored, place, put(stored.text, place, None))
            if name and place.parent.parent is None:
                raise Refused("an asset needs a name")
            if name:
                naming.check_unused(self._now, name)
            return self._write_field(file, stored, place, remove(stored.text, place))
        if name and (result := naming.renamed(self._now, name, text.strip())):
            return self._write_rename(file, place, result)
        value = value_of(text, place.form)
        is_new_list = isinstance(value, list) and not (place.item and isinstance(place.item.value, list))
        return self._write_field(file, stored, place, put(stored.text, place, flow(value) if is_new_list else value))

    def name_key(self, file: str, revision: str, path: list[str | int], old: str | None, new: str) -> Answer:
        """Add a key to a mapping, or rename its key `old`."""
        stored = self._to_edit(file, revision)
        mapping = self._now.place(file, path)
        if not mapping.is_mapping or not new.strip():
            raise Refused("a key needs a name, and a mapping to be in")
        if new in mapping.entries:
            raise Refused(f"there is a '{new}' already")
        if old is None:
            return self._write_field(file, stored, mapping, put(stored.text, mapping.child(new), None))
        entry = mapping.child(old)
        if entry.item and entry.item.key and (result := naming.renamed(self._now, entry.item.key, new)):
            return self._write_rename(file, mapping, result)
        return self._write_field(file, stored, mapping, stored.text.rename_key(entry.address, new))

    def add(
        self, file: str, revision: str, path: list[str | int], choice: str = "", index: int | None = None
    ) -> Answer:
        stored = self._to_edit(file, revision)
        slot = self._now.place(file, path)
        return self._write_keeping(file, stored, slot, *rearranging.added(stored.text, slot, index, choice))

    def append(self, file: str, revision: str, path: list[str | int], value: dict[str, Any]) -> Answer:
        """Add a row that is given whole, such as an expectation, at the end of a slot."""
        stored = self._to_edit(file, revision)
        slot = self._now.place(file, path)
        row = value if slot.parts else flow(value)  # the first on one line, and later ones like their neighbours
        return self._write_keeping(file, stored, slot, insert(stored.text, slot, len(slot.parts), row))

    def delete(self, file: str, revision: str, path: list[str | int]) -> Answer:
        """Remove a row or a key with its own comments. Those of a list that goes with its last item stay."""
        stored = self._to_edit(file, revision)
        place = self._now.place(file, path)
        text = remove(stored.text, place)
        if place.parent and place.item:
            text = keeping_comments(stored.text.delete(place.address), text, place.parent)
        answer = self._write(file, stored, place.path, text, keeps_rows=not place.is_part)
        return answer | {"near": place.path}

    def move(self, file: str, revision: str, path: list[str | int], target: list[str | int], where: str) -> Answer:
        stored = self._to_edit(file, revision)
        part = self._now.row(file, path)
        text, move = rearranging.moved(stored.text, part, self._now.row(file, target), where)
        left = place_in(text, part.forms, move.new_path(move.source[:-1]))
        text = keeping_comments(stored.text, text, left)
        is_reordering = part.form.role and move.source[:-1] == move.target[:-1]  # which changes no name's meaning
        effects = SideEffects(self._now, file, path[0], with_names=not is_reordering)
        if not effects.own_errors:  # or else the move may be what mends them
            trial = self._trial(file, text)
            effects.refuse_breakage(trial, "this move", unfinished=move.new_path(part.holder.path))
            effects.refuse_new_meanings(trial, move.new_path)
        return self._write(file, stored, part.path, text, move.new_path(part.path))

    def wrap(self, file: str, revision: str, path: list[str | int], choice: str) -> Answer:
        stored = self._to_edit(file, revision)
        node = self._now.row(file, path)
        return self._write_keeping(file, stored, node, *rearranging.wrapped(stored.text, node, choice))

    def replace(self, file: str, revision: str, path: list[str | int], choice: str) -> Answer:
        stored = self._to_edit(file, revision)
        part = self._now.row(file, path)
        text, _ = rearranging.replaced(stored.text, part, choice)
        lost = [str(place.step) for place in rearranging.dropped(part, choice)]
        effects = SideEffects(self._now, file, path[0])
        if not effects.own_errors:
            effects.refuse_breakage(self._trial(file, text), f"'{choice}'", unfinished=part.path)
        notices = [f"'{choice}' does not take {listed(lost)}. Undo brings that back."] if lost else []
        return self._write_keeping(file, stored, part, text, part.path) | {"notices": notices}

    def extract(self, file: str, revision: str, path: list[str | int], name: str) -> Answer:
        stored = self._to_edit(file, revision)
        now = self._now
        naming.check_new(now, "behavior_tree", name)
        node = now.row(file, path)
        if node.form.role != "node":
            raise Refused("only a node can become a subtree")
        effects = SideEffects(now, file, path[0])
        for error in effects.own_errors:
            raise Refused(f"an error can hide a key that the node uses, so correct this one first: {error.message}")
        entry = now.entry(now.documents(file)[int(path[0])])
        assert entry
        text = keeping_comments(stored.text, extracted(stored.text, now, entry, node, name), node)
        effects.refuse_breakage(self._trial(file, text), "a behavior tree of its own")
        return self._write(file, stored, node.path, text, node.path)

    def paste(self, file: str, revision: str, path: list[str | int], text: str, where: str = "") -> Answer:
        """Add YAML text at a row. A whole asset goes at the end of the file, under a name that is free."""
        stored = self._to_edit(file, revision)
        copied = rearranging.copied_text(text)
        data = copied.data[0]
        target = self._now.row(file, path)
        kinds = kinds_among(data) if isinstance(data, dict) else []
        kind = kinds[0] if kinds and next(iter(data)) in KINDS else ""
        if not kind or not isinstance(data[kind], str):
            return self._write_keeping(file, stored, target, *rearranging.pasted(stored.text, target, copied, where))
        named = copied.set((0, kind), naming.free_name(self._now, kind, data[kind]))
        edited = stored.text.append_document(Typed(named.text))
        return self._write(file, stored, target.path, edited, (len(stored.text.data),))

    def undo(self) -> Answer:
        return self._revert(self._steps.next_in(self._steps.done, "undo"))

    def redo(self) -> Answer:
        return self._revert(self._steps.next_in(self._steps.undone, "redo"))

    def revert(self, change: int) -> Answer:
        """Undo one change in particular, or redo it if it is undone."""
        return self._revert(self._steps.numbered(change))

    def _revert(self, step: Step) -> Answer:
        self._steps.revert(step)
        return {"change": step.number, "file": step.file, "near": step.before}

    def _to_edit(self, file: str, revision: str) -> AssetFile:
        stored = self._files.to_edit(file, revision)
        if len(stored.text.data) != len(self._now.documents(file)):
            raise Refused("this file cannot be edited until its YAML is mended")
        return stored

    def _write_field(self, file: str, stored: AssetFile, place: Place, text: YamlText) -> Answer:
        return self._write(file, stored, place.path, keeping_comments(stored.text, text, place), keeps_rows=True)

    def _write_keeping(
        self, file: str, stored: AssetFile, place: Place, text: YamlText, path: Address | None = None
    ) -> Answer:
        return self._write(file, stored, place.path, keeping_comments(stored.text, text, place), path)

    def _write(
        self,
        file: str,
        stored: AssetFile,
        start: Address,
        text: YamlText,
        path: Address | None = None,
        keeps_rows: bool = False,
    ) -> Answer:
        """Write a change that was made at `start`. `path` is the row to select."""
        writes = self._files.write({file: (stored, text)})
        return {"change": self._step(writes, file, start, path or start, keeps_rows), "file": file, "path": path}

    def _write_rename(self, file: str, place: Place, result: Rename) -> Answer:
        files = (self._files.to_add_to(self._files.label(Path(name)))[1] for name in result.texts)  # one may be new
        texts = {name: (one, YamlText(text)) for one, (name, text) in zip(files, result.texts.items(), strict=True)}
        change = self._step(self._files.write(texts), file, place.path, place.path, keeps_rows=True)
        return {"change": change, "renamed": len(result.replacements), "notices": result.notices}

    def _step(self, writes: list[Write], file: str, before: Address, after: Address, keeps_rows: bool) -> int | None:
        for write in writes if keeps_rows else ():
            self._row_ids.keep_places(revision_of(write.before), revision_of(write.after))
        return self._steps.add(writes, file, before, after) if writes else None
