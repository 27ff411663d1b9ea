"""How people name a symbol: `tree:guard`, `state:guard/Combat/Attack`, `key:guard.sight`, `actor:duel/hero`."""

from __future__ import annotations

from treeai._assets.assets import KINDS
from treeai._assets.index.symbols import Index, Symbol
from treeai._assets.renames import Address
from treeai._core.diagnostics import listed, normal, unknown
from treeai._language.yaml.edits.splices import Refused

_FAMILIES = {kind: cls.family for kind, cls in KINDS.items()}
_KINDS = (*dict.fromkeys(_FAMILIES.values()), "state", "key", "shared", "level", "actor")


def full_name(symbol: Symbol) -> str:
    """A symbol's name, after those of the asset and the states that it is in."""
    if symbol.parent is None:
        return symbol.name
    return full_name(symbol.parent) + ("." if symbol.kind == "key" else "/") + symbol.name


def owner(symbol: Symbol) -> Symbol:
    """The asset that a state, a key or an actor is in. Any other symbol is its own."""
    return owner(symbol.parent) if symbol.parent else symbol


def addresses_of(index: Index) -> dict[Symbol, Address]:
    """The address of each symbol, by which a `renames` asset knows it."""
    addresses: dict[Symbol, Address] = {}
    seen = set()
    for symbol in index.symbols:  # parents come first, and a blackboard's keys before any local one
        above = addresses[symbol.parent] if symbol.parent else ()
        address = (*above, (symbol.kind, symbol.name))
        if symbol.kind == "key":
            asset = index.assets.get(owner(symbol))
            if address in seen or not (asset and symbol.name in asset.written.entries("blackboard")):
                address = (*above, ("local_key", symbol.name))
        addresses[symbol] = address
        seen.add(address)
    return addresses


def noun(kind: str) -> str:
    return "shared key" if kind == "shared" else kind.replace("_", " ")


def described(symbol: Symbol) -> str:
    return f"the {noun(symbol.kind)} '{full_name(symbol)}'"


def symbol_at(index: Index, address: str) -> Symbol:
    """The symbol that `KIND:NAME` stands for. `#2` after it picks one of several. Raises `Refused`."""
    kind, colon, name = normal(address).partition(":")
    kind = _FAMILIES.get(kind, kind)
    if not colon or kind not in _KINDS:
        advice = "Write KIND:NAME, as in tree:guard, state:guard/Patrol or key:guard.sight"
        raise Refused(unknown("kind", kind, _KINDS) if colon else f"'{address}' has no kind. {advice}")
    if kind == "key" and name.startswith("shared.") and not _matching(index, kind, name):
        kind, name = name.split(".", 1)
    found = _matching(index, kind, name)
    if not found:
        raise Refused(unknown(noun(kind), name, (full_name(one) for one in index.symbols if one.kind == kind)))
    if len(found) > 1:
        raise Refused(f"'{name}' is ambiguous. Write {listed(f'{kind}:{_spelling(one, found)}' for one in found)}")
    return found[0]


def names_at(address: str) -> set[str]:
    """Each name that the symbol at an address may have. A name can itself hold the characters that join names."""
    texts = (normal(address), normal(address).rpartition("#")[0])
    return {text[index + 1 :] for text in texts for index, char in enumerate(text) if char in ":/."}


def _matching(index: Index, kind: str, name: str) -> list[Symbol]:
    """Find the symbols that a name means: by full name, then by `name#2`, then by a state's or actor's short name."""
    symbols = [symbol for symbol in index.symbols if symbol.kind == kind]
    stem, _, number = name.rpartition("#")
    namesakes = [symbol for symbol in symbols if full_name(symbol) == stem]
    return (
        [symbol for symbol in symbols if full_name(symbol) == name]
        or [symbol for count, symbol in enumerate(namesakes, 1) if str(count) == number]
        or [symbol for symbol in symbols if kind == "state" and _ends_so(symbol, name)]
        or [symbol for symbol in symbols if kind == "actor" and symbol.name == name]
    )


def _ends_so(state: Symbol, name: str) -> bool:
    """Whether a name is the state's tree and the end of its path, as `guard/Attack` is for `guard/Combat/Attack`."""
    tree = f"{owner(state).name}/"
    return name.startswith(tree) and full_name(state).endswith(name[len(tree) - 1 :])


def _spelling(symbol: Symbol, among: list[Symbol]) -> str:
    """Return the symbol's full name, with a number such as `#2` if another symbol has the same one."""
    name = full_name(symbol)
    namesakes = [other for other in among if full_name(other) == name]
    return f"{name}#{namesakes.index(symbol) + 1}" if len(namesakes) > 1 else name
