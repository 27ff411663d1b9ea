"""What can be drawn: an asset, several, or the dependencies of them all."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from treeai._assets.assets import KINDS, Assets, library_of
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import listed, normal, unknown
from treeai._language.schema.references import Asset
from treeai._outline.outliner import Outliner, heading
from treeai._outline.parts import arrow
from treeai._systems.tactics.definitions.plans import Plan
from treeai._tools.graphs.model import model
from treeai._tools.graphs.notation import states_alone
from treeai._tools.graphs.plan_flow import plan_flow

if TYPE_CHECKING:
    from treeai._tools.graphs.model import Graph

_READING_ORDER = ["project", *reversed(KINDS)]


def graph(assets: Assets, name: str | None = None, *, expand: bool = False, states_only: bool = False) -> Graph:
    """Turn an asset into a `networkx.MultiDiGraph`, for `draw` or for analysis. A wrong name raises `LookupError`.

    Args:
        assets: What `load` gave.
        name: The asset, as NAME or KIND:NAME. Without it, the graph shows which assets use which.
        expand: Whether to draw the subtrees and plans that it names too, and the commands of a plan.
        states_only: Whether to leave out all but states and transitions.
    """
    if name is None:
        whole = dependencies(assets, (one for one in library_of(assets).by_name.values() if one.kind != "renames"))
    else:
        whole = graph_of(assets, named(library_of(assets).by_name.values(), name), expand)
    return states_alone(whole) if states_only else whole


def graph_of(assets: Assets, asset: Asset, expand: bool = False) -> Graph:
    return graph_of_several(assets, [asset], expand)


def graph_of_several(assets: Assets, chosen: list[Asset], expand: bool) -> Graph:
    outliner = Outliner(expand)
    flows = (plan_flow(assets, a, outliner) if isinstance(a, Plan) else [outliner.shared(a)] for a in chosen)
    return model([part for parts in flows for part in parts], ", ".join(asset.name for asset in chosen))


def foremost(assets: Iterable[Asset]) -> list[Asset]:
    """The trees and plans among some assets, which are what people come to see; or all, if there are none."""
    assets = list(assets)
    return [asset for asset in assets if asset.family in ("tree", "plan")] or assets


def all_named(assets: Iterable[Asset], name: str) -> list[Asset]:
    return [asset for asset in assets if normal(name) in (asset.name, f"{asset.kind}:{asset.name}")]


def named(assets: Iterable[Asset], name: str) -> Asset:
    assets = list(assets)
    found = foremost(all_named(assets, name))
    if not found:
        raise LookupError(unknown("asset", name, {asset.name for asset in assets}))
    if len(found) > 1:
        raise LookupError(f"'{name}' is ambiguous. Write {listed(f'{asset.kind}:{asset.name}' for asset in found)}")
    return found[0]


def reading_order(asset: Asset) -> tuple[int, str]:
    """A sort key that puts the assets which use others first, whichever files they are in."""
    return _READING_ORDER.index(asset.kind), asset.name


def dependencies(assets: Assets, chosen: Iterable[Asset]) -> Graph:
    """Some assets, all that they use, and an arrow for each use."""
    uses: dict[Asset, list[Asset]] = {}
    waiting = list(chosen)
    while waiting:
        if (asset := waiting.pop()) not in uses:
            implied = filter(None, map(library_of(assets).by_name.get, _implied_uses(assets, asset)))
            uses[asset] = sorted({*library_of(assets).uses.get(asset, ()), *implied}, key=reading_order)
            waiting += uses[asset]
    parts = {asset: heading(asset) for asset in sorted(uses, key=reading_order)}
    for asset, part in parts.items():
        part.children = [arrow("uses", parts[other]) for other in uses[asset]]
    return model(parts.values(), "dependencies")


def _implied_uses(assets: Assets, asset: Asset) -> Iterator[tuple[str, str]]:
    """The assets that one uses although loading does not resolve them: the project's policy, and declared tasks."""
    if isinstance(asset, Scenario) and asset.policy is None and (policy := library_of(assets).default_policy):
        yield "capacity_policy", policy
    for node in asset.nodes():
        yield "task", node.kind
