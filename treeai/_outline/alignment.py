"""Giving an old version of some assets the names of a new one, so that a rename is no change between them.

The `renames` assets say what was renamed. The matcher adds the states, and if asked the assets, that it is sure of.
A key's rename is never guessed, since its value would go to a key that means something else.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from treeai._assets.loading.analysis import Analysis
from treeai._assets.renames import Address, Renames, new_names, state_address
from treeai._editing.addresses import addresses_of
from treeai._editing.rename import with_names
from treeai._language.schema.references import Asset
from treeai._language.yaml.edits.splices import Refused
from treeai._outline.matching import Matching, meanings
from treeai._outline.outliner import outline
from treeai._outline.parts import Part
from treeai._systems.states.chart import StateNode
from treeai._systems.states.definitions import StateTree


class Alignment(NamedTuple):
    """What was renamed between two versions.

    Attributes:
        names: By its old address, the new name of each asset, state and key that has one.
        twins: For each old asset, the same asset with the new names in it.
    """

    names: dict[Address, str]
    twins: dict[Asset, Asset]

    def new_address(self, old: Address) -> Address:
        return tuple((kind, self.names.get(old[:depth], name)) for depth, (kind, name) in enumerate(old, 1))


def key_of(asset: Asset) -> tuple[str, str]:
    return asset.family, asset.name


def definitions(asset: Asset) -> list[Any]:
    """An asset, with its nodes, states and transitions. Those of an asset and of its twin correspond one by one."""
    chart = asset.chart if isinstance(asset, StateTree) else None
    return [asset, *asset.nodes(), *(chart.states if chart else ()), *(chart.transitions if chart else ())]


def align(
    olds: Collection[Asset],
    news: Collection[Asset],
    analysis: Callable[[], Analysis],
    *,
    guesses_assets: bool,
    shared: Iterable[str] = (),
) -> Alignment:
    """Find the renames from some old assets to the new ones.

    Args:
        olds: The old assets, with their `renames`.
        news: All the new ones.
        analysis: Gives an analysis of the old assets. That takes time, so it is asked only if something was renamed.
        guesses_assets: Whether `olds` is the whole project, so that an asset that it lacks is known to be new.
        shared: A world's shared keys, which none of the old assets need declare.
    """
    analysis = cache(analysis)
    recorded = (_with_variants(names, olds) for names in new_names(olds, news, shared))
    answers = [Alignment(names, _twins(olds, names, analysis)) for names in recorded]
    names, twins = answers[0] if len(answers) == 1 else max(answers, key=lambda one: _agreement(one.twins, news))
    if found := dict(_found_renames(twins, news, guesses_assets)):
        names = _with_variants(names | found, olds)
        twins = _twins(olds, names, analysis)
    return Alignment(names, twins)


def _with_variants(names: dict[Address, str], olds: Collection[Asset]) -> dict[Address, str]:
    """The names, and the same for each variant's state or key that a base has renamed."""
    inherited: dict[Address, str] = {}
    for asset in olds if names else ():
        base = asset
        while (extends := getattr(base, "extends", None)) and (base := extends.asset):
            own = (address for address in names if len(address) > 1 and address[0] == key_of(base))
            inherited |= {(key_of(asset), *address[1:]): names[address] for address in own}
    return inherited | names


def _agreement(twins: Mapping[Asset, Asset], news: Collection[Asset]) -> int:
    """How many parts of the old assets, with the new names in them, are as they are in the new ones."""

    def parts(assets: Iterable[Asset]) -> Counter[Any]:
        return Counter((key_of(a), *sorted(meanings(part).items())) for a in assets for part in outline(a).walk())

    return (parts(twins.values()) & parts(news)).total()


def _twins(
    olds: Collection[Asset], names: Mapping[Address, str], analysis: Callable[[], Analysis]
) -> dict[Asset, Asset]:
    twins = {asset: asset for asset in olds if not isinstance(asset, Renames)}
    if not names:
        return twins
    before = analysis()
    symbols = {symbol: names[address] for symbol, address in addresses_of(before.index).items() if address in names}
    try:
        after = with_names(before, symbols)
    except Refused:
        return twins
    pairs = zip(before.linker.entries, after.linker.entries, strict=True)
    renamed = {old.asset: new.asset for old, new in pairs}
    visible = before.linker.shared | before.linker.local
    for asset in twins:
        twin = renamed.get(visible.get(key_of(asset)))
        if twin and len(definitions(twin)) == len(definitions(asset)):  # a new name may have made a `to` ambiguous
            twins[asset] = twin
    return twins


def _found_renames(
    twins: Mapping[Asset, Asset], news: Collection[Asset], guesses_assets: bool
) -> Iterator[tuple[Address, str]]:
    """The states and assets that the matcher is sure have another name."""
    by_key = {key_of(asset): asset for asset in news}
    originals = {twin: old for old, twin in twins.items()}
    successors = {twin: by_key[key_of(twin)] for twin in originals if key_of(twin) in by_key}
    if guesses_assets:
        kept = set(successors.values())
        gone = [twin for twin in originals if twin not in successors]
        come = [asset for asset in news if asset not in kept] if gone else []
        for old, new in _renamed_parts(
            *(Part("project", "project", children=list(map(outline, side))) for side in (gone, come))
        ):
            if isinstance(old, Asset) and isinstance(new, Asset) and old.kind == new.kind:
                successors[old] = new
                yield (key_of(originals[old]),), new.name
    for twin, successor in successors.items():
        original = originals[twin]
        if not (isinstance(twin, StateTree) and isinstance(successor, StateTree) and isinstance(original, StateTree)):
            continue
        if twin.chart.by_path.keys() - successor.chart.by_path.keys():
            for old, new in _renamed_parts(outline(twin), outline(successor)):
                if isinstance(old, StateNode) and isinstance(new, StateNode):
                    yield state_address(original.name, original.chart.states[old.index].path), new.state.name


def _renamed_parts(old: Part, new: Part) -> Iterator[tuple[object, object]]:
    matching = Matching(old, new)
    for was, now in matching.new_of.items():
        if was.name != now.name and was not in matching.guessed:
            yield was.source, now.source
