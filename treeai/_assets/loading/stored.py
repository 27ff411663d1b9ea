"""Assets as text that a save can carry, and loading that text again with whatever the game's code has become."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from treeai._assets.assets import Assets, Library
from treeai._assets.loading.analysis import Analysis, analyze
from treeai._assets.registry import Registry, catalog_of, with_extensions
from treeai._core.diagnostics import Code, Location
from treeai._core.reachability import reachable
from treeai._core.runtime import BaseContext, BaseControl, BaseTask, Data, runtime_of
from treeai._core.status import SUCCESS, Status
from treeai._language.expressions.names import STRING
from treeai._language.schema.catalog import Extension
from treeai._language.schema.references import Asset
from treeai._language.yaml.edits.scalars import quoted
from treeai._language.yaml.items import Item
from treeai._systems.tactics.definitions.capacity import CapacityPolicy
from treeai._systems.tactics.definitions.commands import CommandDefinition

_ALWAYS_NEEDED = ("task", "renames")  # which no other asset names


def needed_for(assets: Iterable[Asset], library: Library) -> list[Asset]:
    """Some assets, all that loading them needs, and all that their expressions name, in the library's order."""
    namesakes: defaultdict[str, list[Asset]] = defaultdict(list)
    for asset in library.by_name.values():
        namesakes[asset.name] += [asset] if asset.family != "scenario" else []

    def uses(asset: Asset) -> list[Asset]:
        base = getattr(asset, "extends", None)
        named = (one for name in _stored(asset, library).strings for one in namesakes.get(name, ()))
        return [*library.uses.get(asset, ()), *named, *([base.asset] if base and base.asset else ())]

    needed = reachable(assets, uses)
    return [asset for asset in library.by_name.values() if asset in needed or asset.family in _ALWAYS_NEEDED]


class _Stored(NamedTuple):
    """An asset as text, and the strings in its expressions."""

    text: str
    strings: set[str]


def _stored(asset: Asset, library: Library) -> _Stored:
    if asset not in library.stored:
        strings = {found[1:-1] for item in asset.written.scalars() for found in STRING.findall(item.text)}
        library.stored[asset] = _Stored(text_of(asset.written), strings)
    stored: _Stored = library.stored[asset]
    return stored


def text_of(item: Item) -> str:
    """An item as one line of YAML that reads back the same."""
    if isinstance(item.value, dict):
        keys = (text_of(entry.key or Item.of(key, item.at)) for key, entry in item.value.items())
        return "{" + ", ".join(map("{}: {}".format, keys, map(text_of, item.value.values()))) + "}"
    if isinstance(item.value, list):
        return "[" + ", ".join(text_of(entry) or "null" for entry in item.value) + "]"
    return quoted(item.text, "") if isinstance(item.value, str) else item.text


def file_name(family: str, name: str) -> str:
    """What locations call the stored text of an asset."""
    return f"the saved {family.replace('_', ' ')} '{name}'"


def texts_of(assets: Iterable[Asset], library: Library) -> dict[str, str]:
    """The text of each asset that is written in YAML, by its `file_name`."""
    written = (asset for asset in assets if not asset.written.is_scalar)
    return {file_name(asset.family, asset.name): _stored(asset, library).text for asset in written}


def store(assets: Collection[Asset], library: Library) -> Data:
    """Assets as plain data: their texts, and the names of the registered code that they cannot be read without."""
    kinds = {node.kind: bool(node.children) for asset in assets for node in asset.nodes() if node.kind != asset.kind}
    return {
        "texts": texts_of(assets, library),
        "nodes": kinds,
        "in_python": [[asset.family, asset.name] for asset in assets if asset.written.is_scalar],
        "policy": library.default_policy,
    }


def load_stored(data: Data, today: Library) -> tuple[Assets, list[Asset]] | None:
    """Today's assets with the stored ones in their places, and those stored ones. None if nothing differs.

    The game's code may have changed too. So errors are passed over: the reader leaves out what it cannot read, and
    code that is gone gets a stand-in. That is enough to exit what was running, which is all that these assets are for.
    """
    same = [asset for asset in today.by_name.values() if file_name(asset.family, asset.name) in data["texts"]]
    in_python = [(family, name) for family, name in data["in_python"]]
    is_same = texts_of(needed_for(same, today), today) == data["texts"] and data["policy"] == today.default_policy
    if is_same and all(key in today.by_name for key in in_python):
        return None
    registry = with_extensions(today.sources.registry, _stand_ins(data["nodes"], in_python, today.sources.registry))
    linker = analyze(data["texts"], registry).linker
    stored = [entry.asset for entry in linker.entries if entry.asset]
    stored += [linker.shared[key] for key in in_python]
    newer = {key: asset for key, asset in today.by_name.items() if asset.family not in _ALWAYS_NEEDED}
    library = replace(
        today,
        by_name=newer | {(asset.family, asset.name): asset for asset in stored},
        uses={**today.uses, **{entry.asset: entry.runs_with for entry in linker.entries if entry.asset}},
        default_policy=data["policy"],
        sources=replace(today.sources, registry=registry),
    )
    return Assets(library, ()), stored


def analysis_of(assets: Iterable[Asset], library: Library) -> Analysis:
    """An analysis of some loaded assets, whose files may have changed or gone since."""
    return analyze(texts_of(assets, library), library.sources.registry)


class _Gone(BaseTask):
    """Stands for a task whose code is gone. Only an `on_exit` can still tick it."""

    def tick(self, ctx: BaseContext) -> Status:
        message = f"a step of an 'on_exit' is left out for '{ctx.actor}', since its task is gone"
        runtime_of(ctx).warn(Code.STATE_LOST, message, ctx.actor)
        return SUCCESS


class _GoneControl(_Gone, BaseControl):
    pass


def _stand_ins(nodes: Mapping[str, bool], in_python: list[tuple[str, str]], registry: Registry) -> Iterable[Extension]:
    known = catalog_of(registry).extensions
    for kind, has_children in nodes.items():
        if kind not in known["node"] or known["node"][kind].has_children != has_children:
            yield Extension("node", kind, _GoneControl if has_children else _Gone, has_children=has_children)
    for family, name in in_python:
        if name not in known[family]:
            keys: dict[str, Any] = {"name": name, "written": Item(name, Location(file_name(family, name)), name)}
            code = CommandDefinition(target="any", **keys) if family == "command" else CapacityPolicy(**keys)
            yield Extension(family, name, code)
