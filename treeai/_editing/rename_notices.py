"""What a rename cannot be sure of: names that are worked out at run time, and Python code."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

from treeai._assets.analysis import Analysis
from treeai._assets.code_words import texts_in
from treeai._assets.entry import Entry
from treeai._assets.scenario import Scenario
from treeai._assets.symbols import Symbol
from treeai._editing.addresses import described, noun, owner
from treeai._editing.respelling import scalars_in
from treeai._expressions.names import STRING
from treeai._schema.catalog import Extension
from treeai._tactics.definitions.commands import code_location
from treeai._yaml.files import shown
from treeai._yaml.items import Item
from treeai._yaml.source import Span


def notices(analysis: Analysis, symbols: list[Symbol], changed: list[Span]) -> list[str]:
    """Sentences for the person who renames the symbols, given the spans that change."""
    first, *others = symbols
    found = [f"{described(other)} is renamed too, since one piece of text names both" for other in others]
    entries = analysis.linker.entries
    extensions = [one for named in analysis.linker.catalog.extensions.values() for one in named.values()]
    if first.kind == "key":  # only what runs in its own asset can read it
        owners = {(owner(symbol).kind, owner(symbol).name) for symbol in symbols}
        entries = [entry for entry in entries if entry.asset and (entry.asset.family, entry.asset.name) in owners]
        used = {node.extension for entry in entries for node in entry.reader.nodes}
        used |= {extension for entry in entries for extension in entry.reader.extensions}
        extensions = [one for one in extensions if one in used or one.role == "function"]
    computed = [str(at) for at, kind in analysis.index.computed if kind == first.kind]
    if computed:
        found.append(f"a {noun(first.kind)}'s name is worked out at {', '.join(computed)}. Check what that can give")
    suspects = (item for entry in entries for item in _free_texts(entry, bool(computed) or first.kind == "actor"))
    left = (item for item in suspects if _has_name(item, first) and not _is_changed(item, analysis, changed))
    found += [f"{item.at}: this '{first.name}' is left as it is, since it may be plain text" for item in left]
    saved = (entry for entry in entries if first.kind == "actor" and not isinstance(entry.asset, Scenario))
    if any(_is_changed(item, analysis, changed) for entry in saved for item in entry.reader.document.scalars()):
        found.append(f"an actor keeps the id '{first.name}' in a save, where these assets will no longer find it")
    presets = (one for entry in analysis.linker.entries for one in entry.reader.document.entries("presets").values())
    for item in (item for preset in presets for item in scalars_in(preset) if item is not preset.key):
        if re.search(rf"(?<!\w){re.escape(first.name)}(?!\w)", item.text) and not _is_changed(item, analysis, changed):
            found.append(f"{item.at}: this '{first.name}' in a preset is left as it is. Check what it means")
    for extension in extensions:
        if _is_users(extension) and any(first.name in text.split("/") for text in texts_in(extension.code)):
            at = code_location(extension.code)
            where = f"{shown(Path(at.file))}:{at.line}" if at.line else at.file
            found.append(f"{where}: the Python code of '{extension.name}' has the text '{first.name}'")
    return list(dict.fromkeys(found))


def _is_users(extension: Extension) -> bool:
    """Whether it is a game's own code, which may take any text for a name."""
    module = inspect.getmodule(extension.code)
    return extension.code is not None and not (module and module.__name__.startswith("treeai."))


def _free_texts(entry: Entry, everywhere: bool) -> Iterator[Item]:
    """Yield the values that might be names: the arguments of the game's own tasks, or with `everywhere` all."""
    document = entry.reader.document
    if everywhere:
        kind = entry.asset.kind if entry.asset else ""
        yield from (scalar for key, item in document.value.items() if key != kind for scalar in item.scalars())
    for node in entry.reader.nodes:
        is_own = not node.extension or node.extension.code is None or _is_users(node.extension)
        if is_own and node.parameters:
            yield from node.parameters.scalars()


def _has_name(item: Item, symbol: Symbol) -> bool:
    texts = [item.text, *(string[1:-1] for string in STRING.findall(item.text))]
    spellings = (symbol.name, f"shared.{symbol.name}")
    return any(text in spellings or symbol.name in text.split("/") for text in texts)


def _is_changed(item: Item, analysis: Analysis, changed: list[Span]) -> bool:
    file = analysis.all_files.get(item.at.file)
    whole = file.span(item) if file else Span("", 0, 0)
    return any(span.file == whole.file and whole.start <= span.start < whole.end for span in changed)
