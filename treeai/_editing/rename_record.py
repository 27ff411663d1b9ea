"""Writing a rename into the project's `renames` asset, so that saves and running worlds can follow it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from treeai._assets.assets import Sources
from treeai._assets.loading.analysis import Analysis
from treeai._assets.renames import OWNERS, RECORD_FILE, Rename, RenameEntry, Renames, entries_in
from treeai._core.diagnostics import normal
from treeai._editing import rename as renaming
from treeai._editing.addresses import addresses_of
from treeai._language.yaml.edits.scalars import spelled
from treeai._language.yaml.edits.text import YamlText
from treeai._language.yaml.edits.typed import Typed
from treeai._language.yaml.files import shown

_NEW_RECORD = """\
renames: renames
description: Older saves follow these renames. Ship this with the other assets.
entries:
  - {entry}"""


def record_file(sources: Sources) -> str | None:
    """The name of a file in which a first `renames` asset would be loaded. None if there is no folder of assets."""
    folder = next(filter(Path.is_dir, sources.disk_paths), None)
    return shown(folder / RECORD_FILE) if folder else None


def recorded(analysis: Analysis, result: renaming.Rename, name: str, file: str | None) -> dict[str, str]:
    """The new text of each file that changes when a rename is recorded. One that is left blank can be deleted.

    A rename that takes back an earlier one removes that one's entry.

    Args:
        analysis: The assets before the rename.
        result: The rename. The texts that are returned include its changes.
        name: The new name.
        file: Where to start a `renames` asset if there is none. With None, in the first file that the rename changes.
    """
    addresses = addresses_of(analysis.index)
    followed = (symbol for symbol in result.symbols if result.texts and symbol.kind != "actor")  # a save keeps its ids
    # The deepest first, so that each address is still true when its turn comes.
    renamed = sorted(map(addresses.__getitem__, followed), key=len, reverse=True)
    records = sorted((one for one in analysis.linker.shared.values() if isinstance(one, Renames)), key=lambda r: r.name)
    entries = entries_in(records)
    new = []
    for rename in (Rename(address, normal(name)) for address in renamed if address[0][0] in OWNERS):
        if earlier := _taken_back(entries, rename):
            entries.remove(earlier)
        else:
            new.append(_entry(rename))
    changed: dict[str, YamlText] = {}

    def text_of(file: str) -> YamlText:
        own = analysis.files[file].text if file in analysis.files else ""
        return changed.get(file) or YamlText(result.texts.get(file, own))

    for record in records:
        gone = [number for number, entry in enumerate(record.entries) if entry not in entries]
        if (added := new if record is records[-1] else []) or gone:
            changed[record.at.file] = _updated(text_of(record.at.file), record, added, gone)
    if new and not records:
        file = file or next(filter(analysis.files.__contains__, result.texts))
        changed[file] = text_of(file).append_document(Typed(_NEW_RECORD.format(entry="\n  - ".join(new))))
    return {file: text.text for file, text in changed.items()}


def _updated(text: YamlText, record: Renames, added: Sequence[str], gone: Sequence[int]) -> YamlText:
    name = record.written.value[record.kind].value
    document = next(n for n, data in enumerate(text.data) if isinstance(data, dict) and data.get(record.kind) == name)
    entries = (document, "entries")
    for count, entry in enumerate(added, len(record.entries)):
        text = text.insert((*entries, count), Typed(entry)) if count else text.set(entries, Typed(f"- {entry}"))
    for number in reversed(gone):
        text = text.delete((*entries, number))
    return text if text.data[document]["entries"] else text.delete((document,))


def _entry(rename: Rename) -> str:
    keys = {kind: "/".join(name for other, name in rename.address if other == kind) for kind, _ in rename.address}
    values = {key: spelled(value, "'", in_flow=True) for key, value in (keys | {"to": rename.name}).items()}
    return "{" + ", ".join(f"{key}: {value}" for key, value in values.items()) + "}"


def _taken_back(entries: Sequence[RenameEntry], rename: Rename) -> RenameEntry | None:
    """Find the recorded rename that this one undoes. Returns None if another entry depends on that one."""
    undoing = rename
    for count, entry in reversed(list(enumerate(entries))):
        earlier = entry.rename
        if earlier == undoing.inverse:
            # If it took a name that another had given up, a save from then could not tell the two apart.
            return None if any(first.rename.address == undoing.address for first in entries[:count]) else entry
        names = (undoing.address, undoing.inverse.address)
        if any(used[: len(name)] == name for name in names for used in (earlier.address, earlier.inverse.address)):
            return None
        undoing = Rename(earlier.inverse.applied_to(undoing.address), undoing.name)
    return None
