"""Finding the symbols of assets that have been read, and tying each use of a name to its symbol."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache

from treeai._assets.assets import KINDS, kinds_among
from treeai._assets.index.call_graph import Company
from treeai._assets.index.presets import PresetIndexer
from treeai._assets.index.symbols import Index, Reference, Symbol
from treeai._assets.loading.entry import Entry
from treeai._assets.loading.linking import Linker
from treeai._assets.scenarios.scenario import Scenario
from treeai._assets.scenarios.timeline import actor_items, brain_named, brains_by_actor, entry_items
from treeai._behavior.nodes.definitions import Node
from treeai._core.actors import fold
from treeai._core.diagnostics import Location
from treeai._language.expressions.names import names_in
from treeai._language.expressions.scope import Scope
from treeai._language.expressions.texts import NamingText, naming_texts
from treeai._language.schema.catalog import Catalog
from treeai._language.schema.reader import Reader
from treeai._language.schema.references import Asset
from treeai._language.yaml.items import Item
from treeai._language.yaml.source import SourceFile, Span
from treeai._systems.senses.definitions import Senses
from treeai._systems.states.chart import StateNode
from treeai._systems.states.definitions import StateTree
from treeai._systems.tactics.tasks import RunTacticalAssignmentPlan

_ROLES = {"task": "node", "function": "function", "command": "command", "capacity_policy": "capacity_policy"}
_STEP = re.compile(r"[^/]+")
_NUMBERED = re.compile(r"(.+)_[0-9]+")  # the id of an actor that is spawned without one
_NAMING_FUNCTIONS = {"in_state": "state", "unit_type": "unit", "actor": "actor", "room": "pool", "holders": "pool"}


def index_of(
    linker: Linker, leftovers: list[Item], files: Mapping[str, SourceFile], names: Collection[str] | None = None
) -> Index:
    """The index of a linker's assets, and of the `leftovers`: documents that were too broken for it.

    With `names`, only the symbols of those names get spans and references, which is several times quicker.
    """
    spare = Linker(linker.catalog, linker.local_file)  # whose diagnostics nobody sees
    spare.add([_with_one_kind(document) for document in leftovers if isinstance(document.value, dict)])
    entries = [entry for entry in (*linker.entries, *spare.entries) if entry.reader.document.at.file in files]
    indexer = Indexer(spare.catalog, linker.local_file, files, Company(entries), names)
    for entry in entries:
        indexer.declare(entry)
    for entry in entries:
        for name, mock in entry.reader.document.entries("mocks").items():
            indexer.find("task", name, mock.at, implied=True)
    for reference in linker.project_references:
        indexer.use(reference.at, reference.name, indexer.find(reference.family, reference.name, reference.at))
    declaring = indexer.readings
    most = Counter[Span]()  # in any one asset, since a variant reads its base's text again
    for entry in entries:
        indexer.readings = Counter()
        indexer.refer(entry)
        most.update({span: max(0, count - most[span]) for span, count in indexer.readings.items()})
    indexer.readings = declaring + most
    if with_presets := [entry for entry in entries if entry.reader.document.entries("presets")]:
        presets = PresetIndexer(indexer, entries)
        for entry in with_presets:
            presets.refer(entry)
    references = sorted(indexer.references, key=lambda reference: reference.span)
    return Index(
        indexer.symbols,
        references,
        indexer.assets,
        indexer.readings,
        indexer.unplaced,
        list(indexer.computed),
        indexer.overridden,
    )


def _with_one_kind(document: Item) -> Item:
    surplus = kinds_among(document.value)[1:]
    return Item({key: item for key, item in document.value.items() if key not in surplus}, document.at)


def _runs_plan(node: Node) -> bool:
    return node.extension is not None and node.extension.code is RunTacticalAssignmentPlan


def _inline_keys(node: Node) -> dict[str, Item]:
    """The blackboard of a node's inline plan."""
    body = node.written.get(node.kind) if _runs_plan(node) else None
    plan = body and body.get("inline_plan")
    return plan.entries("blackboard") if plan else {}


def _is_scenario(entry: Entry) -> bool:
    return entry.reader.document.get(Scenario.kind) is not None


def _spawns(nodes: Iterable[Node]) -> Iterator[Item]:
    """The parameters of the tasks that add actors. Such a task takes a unit type or a brain."""
    for node in nodes:
        if node.extension and not {"unit", "brain"}.isdisjoint(node.extension.parameters.by_key):
            yield from filter(None, [node.written.get(node.kind)])


def _actors_named(scenario: Item) -> Iterator[Item]:
    """The ids in a scenario's timeline, expectations and metrics."""
    for record in (*entry_items(scenario), *scenario.elements("expect"), *scenario.entries("metrics").values()):
        yield from actor.scalars() if (actor := record.get("actor")) else ()
        yield from (
            item.key for key in ("orders", "records", "why") for item in record.entries(key).values() if item.key
        )
        yield from (target for order in record.entries("orders").values() for target in list(order.scalars())[1:])


class Indexer:
    """Gathers symbols and references."""

    def __init__(
        self,
        catalog: Catalog,
        local_file: str | None,
        files: Mapping[str, SourceFile],
        company: Company,
        names: Collection[str] | None,
    ) -> None:
        self.catalog = catalog
        self.local_file = local_file
        self.files = files
        self.names = names
        self.symbols: list[Symbol] = []
        self.references: dict[Reference, None] = {}  # once each, although an alias repeats its anchor's
        self.named: dict[tuple[bool, str, str], Symbol] = {}  # by whether it is local, its kind and its name
        self.keys: dict[tuple[Symbol | None, str], Symbol] = {}  # by tree and name
        self.declared: dict[Item | StateNode, Symbol] = {}  # the keys and states, by their declarations
        self.levels: dict[str, Symbol] = {}  # by their folded names
        self.assets: dict[Symbol, Asset] = {}
        self.meant: dict[Location, dict[Symbol, None]] = {}  # what each scalar declares or uses
        self.company = company
        self.readings = Counter[Span]()
        self.unplaced: list[tuple[Location, Symbol]] = []
        self.overridden: dict[str, list[Item]] = {}
        self.computed: dict[tuple[Location, str], None] = {}
        # A game's own function of such a name may take anything.
        naming = {name: kind for name, kind in _NAMING_FUNCTIONS.items() if not catalog.own("function", name)}
        self.naming_texts = cache(lambda text, family: list(naming_texts(text, naming, family)))
        self.actors: dict[str, dict[Entry, Symbol]] = {}  # by id, and by each asset that gives it to an actor

    def declare(self, entry: Entry) -> None:
        """Make the symbols of an asset and of all that it declares."""
        reader = entry.reader
        kind = kinds_among(reader.document.value)[0]
        asset = self.symbol(KINDS[kind].family, reader.document.value[kind], reader.document)
        asset.extension = self.catalog.extensions.get(_ROLES.get(asset.kind, ""), {}).get(asset.name)
        self.named.setdefault((reader.document.at.file == self.local_file, asset.kind, asset.name), asset)
        for name, item in reader.scope.keys.items():
            base_key = entry.base and entry.base.reader.scope.keys.get(name)
            if item and base_key and base_key in self.declared:  # a variant's key is its base's, whatever its value
                self.declared[item] = self.keys[asset, name] = self.declared[base_key]
                self.inherit(self.declared[item], asset, item if item is not base_key else None, item.key)
            elif item and item.key and item.key.text == name:
                self.declared[item] = self.symbol("key", item.key, item, asset)
                self.keys[asset, name] = self.declared[item]
        for name, item in (reader.scope.shared or {}).items():
            if entry.base and name not in reader.document.entries("shared"):
                continue
            if (False, "shared", name) in self.named:
                self.use(item.key_at, name, self.named[False, "shared", name])
            elif item.key and item.key.text == name:
                self.named[False, "shared", name] = self.symbol("shared", item.key, item)
        for name, item in reader.document.entries("levels").items() if kind == Senses.kind else ():
            if fold(name) in self.levels:  # one event stands for it in all senses
                self.use(item.key_at, name, self.levels[fold(name)])
            elif item.key and item.key.text == name:
                self.levels[fold(name)] = self.symbol("level", item.key, item)
        inherited = {node.written for node in entry.base.reader.nodes} if entry.base else set()
        for node in reader.nodes:
            bound = node.written.entries(node.kind).get(node.traits.binds or "")
            if node.written in inherited:
                for local in filter(
                    None, map(self.declared.get, [*filter(None, [bound]), *_inline_keys(node).values()])
                ):
                    self.inherit(local, asset)
                continue
            if bound and bound not in self.declared:
                self.declared[bound] = self.symbol("key", bound, bound, asset)
            elif bound:  # an alias repeats the loop
                self.use(bound.at, bound.text, self.declared[bound])
            for item in _inline_keys(node).values():
                if item in self.declared:
                    self.use(item.key_at, self.declared[item].name, self.declared[item])
                elif item.key:
                    self.declared[item] = self.symbol("key", item.key, item, asset)
        for spec in (*actor_items(reader.document), *_spawns(reader.nodes)):
            if (id := spec.get("id")) and id.is_scalar and id.text and not id.is_expression:
                givers = self.actors.setdefault(id.text, {})
                if entry in givers:  # it is spawned again
                    self.use(id.at, id.text, givers[entry])
                elif entry.base in givers and id.at in self.meant:  # by a node that it inherits
                    givers[entry] = givers[entry.base]
                else:
                    givers[entry] = self.symbol("actor", id, spec, asset)
        if entry.asset:
            self.assets[asset] = entry.asset
        if isinstance(entry.asset, StateTree):
            self.declare_states(entry.asset, entry.base and entry.base.asset, asset)

    def declare_states(self, tree: StateTree, base: object, asset: Symbol) -> None:
        inherited = base.chart.by_path if isinstance(base, StateTree) else {}
        own = {tree.chart.root: asset}
        for state in tree.chart.states[1:]:
            written = state.state.written
            name = written.value["name"]
            parent = own[state.from_root[-2]]
            if (old := inherited.get(state.path)) in self.declared:
                self.declared[state] = self.declared[old]
                own[state] = self.inherit(self.declared[old], parent, written if name.at != old.at else None, name)
            else:
                own[state] = self.declared[state] = self.symbol("state", name, written, parent)

    def inherit(self, base: Symbol, parent: Symbol, whole: Item | None = None, name: Item | None = None) -> Symbol:
        """The symbol in a variant for a base's state or key. It has a `whole` if the variant gives it again."""
        if whole and name:
            self.use(name.at, name.text, base)
            symbol = self.symbol(base.kind, name, whole, parent)
        else:
            self.symbols.append(symbol := Symbol(base.kind, base.name, parent))
        symbol.base = base
        return symbol

    def wants(self, symbol: Symbol) -> bool:
        return self.names is None or symbol.name in self.names

    def symbol(self, kind: str, name: Item, whole: Item, parent: Symbol | None = None) -> Symbol:
        """A new symbol. The span of a key is its whole entry, from its name to the end of its value."""
        symbol = Symbol(kind, name.text.strip(), parent)
        if self.wants(symbol) and (file := self.files.get(name.at.file)) and whole.at.file == name.at.file:
            own = file.span(name)
            span = file.span(whole)
            symbol.name_span = file.part(name.at, name.text, 0, len(name.text))
            start = own.start if whole.key is name else min(own.start, span.start)
            symbol.span = Span(file.name, start, max(own.end, span.end))
        self.symbols.append(symbol)
        self.meant.setdefault(name.at, {})[symbol] = None
        return symbol

    def find(self, kind: str, name: str, at: Location, implied: bool = False) -> Symbol | None:
        """What a name means in a file. One that is registered or `implied` needs no declaration."""
        symbol = self.named.get((at.file == self.local_file, kind, name)) or self.named.get((False, kind, name))
        if symbol is None and kind == "task":
            symbol = self.named.get((True, kind, name))  # a declared task joins the one catalog
        extension = self.catalog.extensions.get(_ROLES.get(kind, ""), {}).get(name)
        if symbol is None and (extension or implied):
            symbol = Symbol(kind, name, extension=extension)
            self.named[False, kind, name] = symbol
            self.symbols.append(symbol)
        return symbol

    def use(self, at: Location, text: str, symbol: Symbol | None, start: int = 0, end: int | None = None) -> None:
        """Note that the scalar at a location names a symbol, in all of its text or from `start` to `end`."""
        file = self.files.get(at.file)
        end = len(text) if end is None else end
        if symbol is None:
            return
        if not self.wants(symbol):
            self.meant.setdefault(at, {})[symbol] = None  # a preset may put a wanted name in its place
        elif file and symbol.name == text[start:end].strip() and (span := file.part(at, text, start, end)):
            self.references[Reference(span, symbol)] = None
            self.readings[span] += 1
            self.meant.setdefault(at, {})[symbol] = None
        else:
            self.unplaced.append((at, symbol))

    def refer(self, entry: Entry) -> None:
        """Note the references in an asset."""
        reader = entry.reader
        for reference in reader.references:
            self.use(reference.at, reference.name, self.find(reference.family, reference.name, reference.at))
        for item, scope, sees in reader.mentions:
            self.refer_in_expression(item, scope, sees, entry)
        for node in reader.nodes:
            self.refer_in_node(node)
        for item in (*reader.actor_ids, *_actors_named(reader.document)):
            self.refer_in_id(item, item.text, 0, entry)
        for key, item in reader.scope.written:
            if key.endswith(".senses") and not key.startswith("shared."):
                written = [NamingText(Senses.family, item.text)]
                for text in naming_texts(item.text, {}, Senses.family) if item.is_expression else written:
                    if text.kind == Senses.family:
                        self.refer_in_text(item, text, reader.scope, entry)
        for item, name, start, _ in entry.levels if self.levels else ():
            self.use(item.at, item.text, self.levels.get(fold(name)), start, start + len(name))
        if isinstance(entry.asset, StateTree):
            for transition in entry.asset.chart.transitions:
                if transition.target and transition.definition.to != "next":
                    self.refer_in_path(transition.definition.written.value["to"], transition.target)
        if reader.document.get("scenario"):
            self.refer_in_scenario(reader)

    def refer_in_expression(self, item: Item, scope: Scope, sees: tuple[str, ...], entry: Entry) -> None:
        for text in self.naming_texts(item.text, entry.reader.computed_names.get(item, "")):
            self.refer_in_text(item, text, scope, entry)
        if self.names is not None and not any(name in item.text for name in self.names):
            return
        for role, name, start in names_in(item.text):
            if role != "value":
                meanings = [self.find(role, name, item.at, implied=role == "shared" and scope.shared is None)]
            elif scope.provides(scope.aliases.get(name, name), sees):
                meanings = []
            elif scope.brains:
                meanings = [self.keys.get((self.find("tree", brain, item.at), name)) for brain in scope.brains]
            else:
                meanings = [self.declared.get(declaration)] if (declaration := scope.keys.get(name)) else []
            for symbol in meanings:
                self.use(item.at, item.text, symbol, start, start + len(name))

    def refer_in_text(self, item: Item, found: NamingText, scope: Scope, entry: Entry) -> None:
        """Note the use of a name in one of an expression's strings."""
        kind, text, start = found
        asset = entry.asset
        if text is None:
            self.computed[item.at, kind] = None
        elif kind == "actor":
            self.refer_in_id(item, text, start, entry)
        elif kind == "level":
            pass  # the entry's `levels` has these
        elif kind != "state":
            self.use(item.at, item.text, self.find(kind, text, item.at), start, start + len(text))
        else:
            trees = self.company.of(asset) if asset and not scope.brains else self.run_by(scope.brains, item.at)
            for tree in self.state_trees(trees):
                for state in tree.chart.named(text):
                    self.refer_in_path(item, state, start, start + len(text))

    def refer_in_id(self, item: Item, id: str, start: int, entry: Entry) -> None:
        """Note the actors that an id may mean. If no asset gives it, note the unit type or brain in `ghoul_2`."""
        givers = self.actors.get(id, {})
        meant = [
            actor for one, actor in givers.items() if one is entry or not (_is_scenario(one) and _is_scenario(entry))
        ]
        for actor in meant:
            self.use(item.at, item.text, actor, start, start + len(id))
        if not meant and (numbered := _NUMBERED.fullmatch(id)):
            stem = self.find("unit", numbered[1], item.at) or self.find("tree", numbered[1], item.at)
            self.use(item.at, item.text, stem, start, start + numbered.end(1))

    def run_by(self, brains: Iterable[str], at: Location) -> set[Asset]:
        """The trees that an actor with one of those brains may be running. With no known brain, that is any."""
        known = [
            self.assets[tree] for brain in brains if (tree := self.find("tree", brain, at)) and tree in self.assets
        ]
        return self.company.of_brains(known) if known else self.company.trees

    def state_trees(self, trees: set[Asset]) -> list[StateTree]:
        return sorted((tree for tree in trees if isinstance(tree, StateTree)), key=lambda tree: tree.at)

    def refer_in_node(self, node: Node) -> None:
        self.use(node.at, node.kind, self.find("task", node.kind, node.at))
        parameter, family = ("plan", "plan") if _runs_plan(node) else (node.traits.calls, "tree")
        body = node.written.get(node.kind)
        if not (parameter and body and (body.entries("with") or body.entries("link"))):
            return
        for name, item in body.entries("with").items():
            if declaration := _inline_keys(node).get(name):
                self.use(item.key_at, name, self.declared.get(declaration))
        if callee := body.get(parameter):
            for asset in self.possible(callee, family):
                self.refer_to_keys(body.entries("with"), asset)
                self.refer_to_keys(body.entries("link"), asset)

    def possible(self, name: Item, family: str) -> list[Symbol | None]:
        """The assets that a value may name. For an expression, those in its strings, or else all of the family."""
        if not name.is_expression:
            return [self.find(family, name.text.strip(), name.at)]
        texts = [found.text for found in naming_texts(name.text, {}, family) if found.kind == family]
        if None not in texts:
            return [self.find(family, text, name.at) for text in dict.fromkeys(texts) if text]
        return [symbol for symbol in self.assets if symbol.kind == family]

    def refer_to_keys(self, entries: dict[str, Item], tree: Symbol | None) -> None:
        for name, item in entries.items():
            self.use(item.key_at, name, self.keys.get((tree, name)))

    def refer_in_path(self, path: Item, target: StateNode, start: int = 0, end: int | None = None) -> None:
        """Note the parts of a path, which name its target and the states above that."""
        parts = [part for part in _STEP.finditer(path.text, start, end or len(path.text)) if part[0].strip()]
        for part, state in zip(reversed(parts), reversed(target.from_root), strict=False):
            self.use(path.at, path.text, self.declared.get(state), *part.span())

    def refer_in_scenario(self, reader: Reader) -> None:
        scenario = reader.document
        at = scenario.at
        for name, item in scenario.entries("shared").items():
            self.use(item.key_at, name, self.find("shared", name, at, implied=True))
        further = explore.entries("mocks") if (explore := scenario.get("explore")) else {}
        for name, item in (*scenario.entries("mocks").items(), *further.items()):
            self.use(item.key_at, name, self.find("task", name, at))
        for actor in actor_items(scenario):
            if brain := brain_named(actor, reader):
                self.refer_to_keys(actor.entries("blackboard"), self.find("tree", brain, at))
        brains = brains_by_actor(reader)
        for expectation in scenario.elements("expect"):
            for call in expectation.elements("calls"):
                if task := re.search(r"\s(\S+)\s*$", call.text):
                    self.use(call.at, call.text, self.find("task", task[1], at), *task.span(1))
            path = expectation.get("state") or expectation.get("can_return_to")
            actor_id = expectation.get("actor")
            if path and actor_id:
                for tree in self.state_trees(self.run_by(brains.get(actor_id.text, ()), at)):
                    with suppress(LookupError):
                        self.refer_in_path(path, tree.chart.find(f"/{path.text}"))
