"""The names that a project's assets have made up: assets, states, keys, actors, events, tags and properties."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from treeai._assets.assets import KINDS, kinds_among
from treeai._assets.loading.analysis import Analysis
from treeai._assets.loading.entry import Entry
from treeai._assets.scenarios.timeline import brains_by_actor
from treeai._core.actors import BUILT_IN_ATTRIBUTES, HIDDEN_ATTRIBUTES, SENSED_ATTRIBUTES
from treeai._editing.completion.options import Option, key_option, plain_option, written_option
from treeai._editing.completion.places import Place
from treeai._language.yaml.items import Item

# Plans and units agree on these by name alone.
_KEYS_OF_TAGS = {"intent": ("intent", "intents"), "source_tag": ("source_tag", "allowed", "blocked")}
_READABLE = (BUILT_IN_ATTRIBUTES - HIDDEN_ATTRIBUTES).union(SENSED_ATTRIBUTES, ["tick_interval"])


class Names:
    """The names in an analysis, as one document sees them. That document stands in for its earlier self."""

    def __init__(self, analysis: Analysis, own: Entry) -> None:
        self._linker = analysis.linker
        self._document = own.reader.document
        others = (entry for entry in self._linker.entries if not _is_version_of(entry.reader.document, self._document))
        self._entries = [own, *others]

    def assets(self, family: str) -> Iterator[Option]:
        yield from (written_option(name, family, written) for name, written in self._assets(family))
        registered = self._linker.catalog.extensions.get(family, {})
        yield from (
            plain_option(name, family, one.description)._replace(extension=one) for name, one in registered.items()
        )
        yield from (plain_option(name, family) for its, name in sorted(self._linker.unreadable) if its == family)

    def keys(self, trees: Iterable[str]) -> Iterator[Option]:
        for written in self._trees(trees):
            yield from (key_option(key, "key", default) for key, default in written.entries("blackboard").items())

    def shared_keys(self) -> Iterator[Option]:
        for document in self._documents():
            yield from (key_option(key, "shared", default) for key, default in document.entries("shared").items())

    def levels(self) -> Iterator[Option]:
        for _, senses in self._assets("senses"):
            yield from (plain_option(name, "level")._replace(kind="tag") for name in senses.entries("levels"))

    def states(self, trees: Iterable[str] | None, whole_paths: bool = False) -> Iterator[Option]:
        """The states of some trees, or of all. Each goes by its name if that is enough, and by its path."""
        for written in self._documents() if trees is None else self._trees(trees):
            yield from states_of(written, whole_paths)

    def actors(self) -> Iterator[Option]:
        """The actors of this document if it is a scenario, or else of all scenarios."""
        for entry in self._entries[:1] if self._document.get("scenario") else self._entries:
            for name, brains in brains_by_actor(entry.reader).items():
                yield plain_option(name, "actor", f"Runs {', '.join(brains)}." if brains else "")

    def labels(self, kind: str) -> Iterator[Option]:
        """The events, tags, teams, properties, intents or source tags that any asset mentions."""
        if kind in _KEYS_OF_TAGS:
            names = {name for document in self._documents() for name in _under(document, _KEYS_OF_TAGS[kind])}
            yield from (plain_option(name, kind)._replace(kind="tag") for name in sorted(names))
            return
        roles = (labels for entry in self._entries for labels in entry.labels.by_role.values())
        names = {label.name for labels in roles for label in labels if label.kind == kind}
        yield from (
            plain_option(name, kind) for name in sorted(names - BUILT_IN_ATTRIBUTES if kind == "property" else names)
        )

    def attributes(self) -> Iterator[Option]:
        """What an expression can read of an actor or a target."""
        yield from self.labels("property")
        yield from (plain_option(name, "property", "Built in.") for name in sorted(_READABLE))

    def _documents(self) -> Iterator[Item]:
        return (entry.reader.whole for entry in self._entries)

    def _assets(self, family: str) -> Iterator[tuple[str, Item]]:
        for entry in self._entries:
            if any(KINDS[kind].family == family for kind in _kinds_of(entry.reader.document)):
                yield entry.reader.asset, entry.reader.whole

    def _trees(self, names: Iterable[str]) -> Iterator[Item]:
        wanted = set(names)
        return (written for name, written in self._assets("tree") if name in wanted)


def states_of(tree: Item, whole_paths: bool = False) -> Iterator[Option]:
    """The states of a state tree as it was written, however broken it is."""
    states = list(_states_below(tree, ""))
    counts = Counter(name for name, _, _ in states)
    for name, path, written in states:
        option = written_option(path, "state", written)
        yield from [option._replace(name=name)] if counts[name] == 1 and not whole_paths else []
        yield option


def inherited_states(whole: Item, place: Place) -> Iterator[Option]:
    """Where a variant names a state: those of its base at that level which it does not change yet."""
    levels = range(len(place.steps) - 2, 1, -2)
    above = "".join(f"{named.text.strip()}/" for up in levels if (named := place.above(up).get("name")))
    own = {path for _, path, _ in _states_below(place.document, "")}
    for name, path, written in _states_below(whole, ""):
        yield from [written_option(name, "state", written)] if path == above + name and path not in own else []


def _states_below(parent: Item, above: str) -> Iterator[tuple[str, str, Item]]:
    for state in parent.elements("states"):
        if (named := state.get("name")) and (name := named.text.strip()):
            yield name, above + name, state
            yield from _states_below(state, f"{above}{name}/")


def _kinds_of(document: Item) -> list[str]:
    return kinds_among(document.value if isinstance(document.value, dict) else ())


def _is_version_of(old: Item, new: Item) -> bool:
    names = ((old.get(kind), new.get(kind)) for kind in _kinds_of(old) if kind in _kinds_of(new))
    return old.at.file == new.at.file and any(one and other and one.text == other.text for one, other in names)


def _under(item: Item, keys: tuple[str, ...]) -> Iterator[str]:
    """The words under those keys at any depth: scalars, or the keys of a mapping."""
    if item.key and item.key.text in keys:
        words = item.value if isinstance(item.value, dict) else (scalar.text for scalar in item.scalars())
        yield from (word for word in words if word and not word.startswith("="))
    if not item.is_scalar:
        for part in item.value.values() if isinstance(item.value, dict) else item.value:
            yield from _under(part, keys)
