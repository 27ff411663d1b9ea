"""Renaming an asset, a state or a key with every use of it. This works out the changes, and writes nothing."""

from __future__ import annotations

import inspect
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from treeai._assets.checks.code_words import texts_in
from treeai._assets.index.symbols import Index, Symbol
from treeai._assets.loading.analysis import Analysis
from treeai._assets.loading.entry import Entry
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.collector import collector_paused
from treeai._core.diagnostics import CONTROL, escaped, normal
from treeai._core.reachability import reachable
from treeai._editing.addresses import described, noun, owner
from treeai._editing.respelling import Scalars, revised_texts, scalars_in
from treeai._language.expressions.names import STRING
from treeai._language.expressions.scope import Scope, check_identifier, check_key_name
from treeai._language.schema.catalog import Extension
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.files import shown
from treeai._language.yaml.items import Invalid, Item
from treeai._language.yaml.source import Span
from treeai._systems.senses.definitions import check_level
from treeai._systems.tactics.definitions.commands import code_location


@dataclass(frozen=True)
class Rename:
    """The changes that make a rename.

    Attributes:
        symbols: The symbol that was asked for, then those that share a use with it and so get the name too.
        replacements: What to type in the place of each span, in the order of the files.
        texts: The new text of each file that changes.
        notices: What the person should look at: uses that cannot be known, and what else was renamed.
    """

    symbols: list[Symbol]
    replacements: list[tuple[Span, str]]
    texts: dict[str, str]
    notices: list[str]


@collector_paused()
def rename(analysis: Analysis, symbol: Symbol, name: str) -> Rename:
    """The changes that give a symbol of the analysis a new name, and no name a new meaning. Raises `Refused`."""
    name = normal(name)
    check_renamable(analysis, symbol)
    if name == symbol.name:
        return Rename([symbol], [], {}, [])
    symbols = _tied(analysis.index, symbol)
    for one in symbols:
        check_renamable(analysis, one)
        _check_name(analysis, one, name)
    changes = _replacements(analysis, dict.fromkeys(symbols, name))
    texts = revised_texts(analysis.all_files, changes)
    with analysis.trying(texts) as after:
        _check_result(analysis, after, symbol.name, name)
    return Rename(symbols, changes, texts, notices(analysis, symbols, [span for span, _ in changes]))


def with_names(analysis: Analysis, names: Mapping[Symbol, str]) -> Analysis:
    """The analysis of the same assets after several renames at once, unchecked. Raises `Refused` for some aliases."""
    return analysis.revised(revised_texts(analysis.all_files, _replacements(analysis, names)))


def check_renamable(analysis: Analysis, symbol: Symbol) -> None:
    """Raise `Refused` if a symbol cannot be renamed, whatever the new name."""
    if error := _first_error(analysis):
        raise Refused(f"an error can hide a use of '{symbol.name}', so correct this one first: {error}")
    is_declared_asset = symbol.name_span is not None and symbol.kind != "task"  # it takes a built-in's place
    if symbol.extension and symbol.extension.code is not None and not is_declared_asset:
        raise Refused(f"{described(symbol)} has its name from Python code, which a rename does not change")
    for at, used in analysis.index.unplaced:
        if used is symbol:
            raise Refused(f"the use of '{symbol.name}' at {at} cannot be changed")


def _replacements(analysis: Analysis, names: Mapping[Symbol, str]) -> list[tuple[Span, str]]:
    """The changes that put new names at the symbols' declarations and uses."""
    by_file: dict[str, dict[Span, str]] = {}
    for span, symbol in _occurrences(analysis.index):
        if symbol in names:
            by_file.setdefault(span.file, {})[span] = names[symbol]
    declared = (symbol.name_span for symbol in names if symbol.name_span and not symbol.base)
    readings = analysis.index.readings + Counter(declared)
    changes: list[tuple[Span, str]] = []
    for file, own in sorted(by_file.items()):
        scalars = Scalars(analysis.all_files[file])
        for span in own:
            if scalars.appearances[scalars.around(span).at] > readings[span]:
                raise Refused(
                    f"an alias repeats the name at {_place(analysis, span)} where it means something else, "
                    "which would change too. Write that alias out first"
                )
        changes += scalars.respelled(own)
    return changes


def _occurrences(index: Index) -> list[tuple[Span, Symbol]]:
    return [*((symbol.name_span, symbol) for symbol in index.symbols if symbol.name_span), *index.references]


def _tied(index: Index, symbol: Symbol) -> list[Symbol]:
    """Return the symbol and all that must be renamed with it, because one piece of text names both.

    A base's state or key is tied in the same way to that of each of its variants.
    """
    linked: dict[Span | Symbol, list[Span | Symbol]] = {}
    for span, named in _occurrences(index):
        if named.name == symbol.name:
            linked.setdefault(span, []).append(named)
            linked.setdefault(named, []).append(span)
    for named in index.symbols:
        if named.base and named.name == symbol.name:
            linked.setdefault(named.base, []).append(named)
            linked.setdefault(named, []).append(named.base)
    starts: list[Span | Symbol] = [symbol]
    found = reachable(starts, lambda one: linked.get(one, ()))
    return [symbol, *(other for other in index.symbols if other in found and other is not symbol)]


def _check_name(analysis: Analysis, symbol: Symbol, name: str) -> None:
    if not name or name != " ".join(name.split()) or CONTROL.search(name) or name.startswith(("=", "\\=")):
        raise Refused(f"'{escaped(name)}' is not a valid name. Use words on one line, with no '=' or space in front")
    if symbol.kind == "state" and (name == "next" or "/" in name):
        raise Refused("a state's name cannot contain '/' or be 'next', which are reserved for paths")
    try:
        if symbol.kind == "key":
            check_key_name(name, Scope())
        elif symbol.kind == "shared":
            check_identifier(name)
        elif symbol.kind == "level":
            check_level(name)
    except (Invalid, ValueError) as problem:
        raise Refused(str(problem)) from None
    for other in analysis.index.symbols:
        if (other.kind, other.name, other.parent) == (symbol.kind, name, symbol.parent):
            where = f", at {_place(analysis, other.name_span)}" if other.name_span else ""
            raise Refused(f"the name '{name}' is taken by {described(other)}{where}")
    role = "node" if symbol.kind == "task" else symbol.kind
    if name in analysis.linker.catalog.extensions.get(role, ()):
        raise Refused(f"the name '{name}' is taken by a registered {role.replace('_', ' ')}")


def _check_result(before: Analysis, after: Analysis, old_name: str, name: str) -> None:
    subject = f"the name '{name}'"
    names = {old_name, name}  # no other can gain or lose a use
    if error := _first_error(after):
        raise Refused(f"{subject} would cause an error: {error}")
    after = after.about(names)
    for old, new in zip_longest(_meanings(before.index, names), _meanings(after.index, names)):
        if old is None or new is None or old[0] != new[0]:
            place = _place(before, old[1]) if old and (new is None or old[1] <= new[1]) else _place(after, new[1])
            raise Refused(f"{subject} would change what is meant near {place}")


def _meanings(index: Index, names: set[str]) -> list[tuple[int, Span]]:
    """Pair each reference with its symbol's number. A rename keeps the numbers, so they show what it changed."""
    numbers = {symbol: number for number, symbol in enumerate(one for one in index.symbols if one.name in names)}
    return [(numbers[symbol], span) for span, symbol in index.references if symbol in numbers]


def _first_error(analysis: Analysis) -> str:
    errors = (found for found in analysis.diagnostics if found.severity == "error")
    return next((f"{found.location}: {found.message}" if found.location else found.message for found in errors), "")


def _place(analysis: Analysis, span: Span) -> str:
    return f"{span.file}:{analysis.all_files[span.file].line_of(span.start)}"


def notices(analysis: Analysis, symbols: list[Symbol], changed: list[Span]) -> list[str]:
    """Sentences for the person who renames the symbols, given the spans that change."""
    first, *others = dict.fromkeys(symbol.base or symbol for symbol in symbols)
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
