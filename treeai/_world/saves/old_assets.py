"""The migration that gives a save of revision 0 or 1 the assets that it was made with, as nearly as can be told.

Those saves have only the *shape* of each tree. It lists the nodes in file order, and after a state tree's root its
states and transitions. Each has a *form*, such as `wait timeout gates`, and a *mark*, which is a checksum of its name
or else of its parameters and conditions. From revision 1, a node also has its name and checksums of its parameters
and its timeout. So a part that today's assets still have is taken from them, and any other is made up.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Container, Iterator, Mapping
from typing import Any

from treeai._assets.assets import Library
from treeai._assets.loading.stored import analysis_of, file_name, text_of
from treeai._assets.renames import followed, history_in
from treeai._behavior.nodes.definitions import GATES, GUARDS, Node
from treeai._core.diagnostics import Location
from treeai._core.digests import digest
from treeai._core.runtime import Data, Losses
from treeai._editing.addresses import addresses_of
from treeai._editing.rename import with_names
from treeai._language.yaml.items import Item
from treeai._systems.states.chart import Chart
from treeai._systems.states.definitions import StateTree

_WRAPPERS = {"timeout": 1, "attempts": 1, "repeat": 1}  # each with a value that will do
_BODIES: dict[str, Any] = {"condition": True, "subtree": "=null"}  # without which these are no nodes
_UNKNOWN = "Forgotten"  # the kind of a step under `on_exit` that cannot be told, and so must not run
_COMPUTED = "=time"  # stands for a default that was no constant
_STATE_PARTS = ("tasks", "transitions", "states", "evaluators")


def stored_assets(world: Data, today: Library, losses: Losses) -> Data:
    """What a save of today would have under `assets`. Running tasks that cannot be told are taken out of the save."""
    base = _before_renames(today)
    documents: dict[tuple[str, str], Any] = {key: one.written for key, one in base.items() if not one.written.is_scalar}
    in_python = {key: None for key, one in base.items() if one.written.is_scalar}
    kinds = {node.kind: bool(node.children) for one in base.values() for node in one.nodes() if node.kind != one.kind}
    builders: dict[tuple[str, str], _Builder] = {}
    for key, runner in runners_in(world):
        if key not in documents and key[0] == "command":
            in_python[key] = None
            continue
        if key not in builders:
            builders[key] = _Builder(world["shapes"][runner["shape"]], base.get(key), kinds)
            documents[key] = builders[key].document(*key, _defaults(world, runner, base.get(key), key))
        for number, kind in builders[key].edited.items():
            if runner["nodes"].pop(str(number), {}).get("running"):
                losses.note(
                    f"a running {kind} in '{key[1]}' has changed since the save, so it stops without an exit",
                    None,
                    None,
                )
    for name, saved in world["unit_types"].items():
        own = [one for one in world["actors"] if one["type"] == name and not one["removed"]]
        orders = (
            world["orders"][n]["command"]
            for one in own
            for n in (one["unit"]["order"], *one["unit"]["queue"])
            if n is not None
        )
        commands = list(dict.fromkeys([*orders, *(command for one in own for command in one["unit"]["runs"])]))
        in_python |= {("command", one): None for one in commands if ("command", one) not in documents}
        properties = {key: _plain(value) for key, value in saved["properties"].items()}
        documents["unit", name] = {"unit": name, "tags": saved["tags"], "properties": properties, "commands": commands}
    for tree, own in world["shared_defaults"].items():
        world["declared"].setdefault(tree, list(own))
    policy = today.default_policy and _first_name(("capacity_policy", today.default_policy), today)
    if world["policy"] and ("capacity_policy", world["policy"]) not in documents:
        in_python["capacity_policy", world["policy"]] = None
    texts = {file_name(*key): text_of(Item.of(document, Location(""))) for key, document in documents.items()}
    return {"texts": texts, "nodes": kinds, "in_python": list(in_python), "policy": policy}


def _first_name(key: tuple[str, str], today: Library) -> str:
    return followed((key,), (rename.inverse for rename in reversed(history_in(today.by_name.values()))))[0][1]


def _before_renames(today: Library) -> dict[tuple[str, str], Any]:
    """Today's assets with their first names, since these saves are older than any record of a rename."""
    assets = {key: one for key, one in today.by_name.items() if one.family not in ("scenario", "renames")}
    undoing = [rename.inverse for rename in reversed(history_in(today.by_name.values()))]
    if not undoing:
        return assets
    analysis = analysis_of(assets.values(), today)
    firsts = {symbol: followed(address, undoing) for symbol, address in addresses_of(analysis.index).items()}
    names = {symbol: first[-1][1] for symbol, first in firsts.items() if first[-1][1] != symbol.name}
    taken = {firsts[symbol] for symbol in names}
    names |= {
        symbol: f"{symbol.name}_later" for symbol, first in firsts.items() if symbol not in names and first in taken
    }
    return {key: one for key, one in with_names(analysis, names).linker.shared.items() if one}


def runners_in(world: Data) -> Iterator[tuple[tuple[str, str], Data]]:
    """Each saved call of a tree or a command, with that asset's family and name."""
    waiting = deque[tuple[tuple[str, str], Data]]()
    for actor in world["actors"]:
        waiting += [(("tree", actor["brain"]["tree"]), actor["brain"])] if actor.get("brain") else []
        waiting += [(("command", name), run) for name, run in (actor.get("unit") or {"runs": {}})["runs"].items()]
    while waiting:
        key, runner = waiting.popleft()
        forms = [form for form, *_ in world["shapes"][runner["shape"]] if not _is_part(form)]
        for name, state in runner["nodes"].items():
            if "subtree" in state:
                waiting.append((("tree", _callee(forms[int(name)])), state["subtree"]))
            waiting += [(("tree", tree), call) for tree, call in state.get("subtrees", {}).items()]
        yield key, runner


def _is_part(form: str) -> bool:
    return form == "transition" or form.startswith("state /")


def _callee(form: str) -> str:
    return " ".join(word for word in form.split(" ")[1:] if word not in (*_WRAPPERS, "gates") and "=" not in word)


def _defaults(world: Data, runner: Data, today: Any, key: tuple[str, str]) -> Data:
    """The keys that a tree declared. A saved key without a default was computed, or else was only the game's code's."""
    constants = world["defaults"][runner["defaults"]] if "defaults" in runner else {}
    held = {
        name
        for one, call in runners_in(world)
        if one == key
        for name in (*call["blackboard"], *call.get("lacking", ()))
    }
    declared = today.blackboard.given if today else ()
    return {name: _COMPUTED for name in declared if name in held} | {
        name: _plain(value) for name, value in constants.items()
    }


def _plain(value: Any) -> Any:
    """A saved constant as an asset would give it."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        if "float" in value:
            return Item(
                float(value["float"]), Location(""), value["float"].replace("inf", ".inf").replace("nan", ".nan")
            )
        return {key: _plain(entry) for key, entry in value["dict"]}
    return f"\\{value}" if isinstance(value, str) and value.startswith("=") else value


def _mark(form: str, identity: object) -> str:
    return digest([form, identity])[:8]


def _checksum(item: Item | None) -> str:
    return digest(item and item.content())[:8]


class _Builder:
    """Makes a document from one shape.

    Attributes:
        edited: The kinds of the tasks whose parameters cannot be told, by their numbers.
    """

    def __init__(self, shape: list[list[str]], today: Any, kinds: dict[str, bool]) -> None:
        self.edited: dict[int, str] = {}
        self._today = today
        self._kinds = kinds
        self._parts = [element for element in shape if _is_part(element[0])]
        self._nodes = deque(enumerate(element for element in shape if not _is_part(element[0])))
        self._unused: defaultdict[str, list[Node]] = defaultdict(list)  # today's nodes, by kind
        for node in today.nodes() if today else ():
            self._unused[node.kind].append(node)
        self._donors: dict[int, Node] = {}
        for fits in (self._has_mark, self._has_parameters, self._has_kind):
            for number, element in self._nodes:
                unused = self._unused[element[0].split(" ")[0]]
                if number not in self._donors and (node := next((one for one in unused if fits(one, *element)), None)):
                    unused.remove(node)
                    self._donors[number] = node

    @staticmethod
    def _has_mark(node: Node, form: str, mark: str, *details: str) -> bool:
        conditions = [str(node.modifiers.get(key)) for key in GUARDS]
        return mark == _mark(form, node.modifiers.get("name") or [node.label, *conditions])

    @staticmethod
    def _has_parameters(node: Node, form: str, mark: str, *details: str) -> bool:
        return bool(details) and details[1] == _checksum(node.parameters)

    @staticmethod
    def _has_kind(node: Node, form: str, mark: str, *details: str) -> bool:
        return _callee(form) == (node.callee.name if node.callee else "")

    def document(self, family: str, name: str, defaults: Data) -> Data:
        own = _without(self._today.written.value if self._today else {}, ["extends"]) | {"blackboard": defaults}
        if family == "command":
            return own | {"run": self._node()}
        if not self._parts:
            return {"behavior_tree": name, "blackboard": defaults, "shared": own.get("shared"), "root": self._node()}
        return {**self._states(), "state_tree": name, "blackboard": defaults, "shared": own.get("shared")}

    def _node(self, is_exit: bool = False) -> Data:
        number, element = self._nodes.popleft()
        form, mark, *details = element
        kind, *words = form.split(" ")
        counts = {key: int(count) for key, _, count in (word.partition("=") for word in words) if count.isdecimal()}
        donor = self._donors.get(number)
        is_same = donor is not None and (self._has_parameters if details else self._has_mark)(donor, *element)
        given = {key: donor.written.value[key] for key in donor.modifiers} if donor else {}
        node = _without(given, (*_WRAPPERS, *GATES, "name"))
        node |= {key: given.get(key, value) for key, value in _WRAPPERS.items() if key in words}
        if "gates" in words:
            node |= {key: given[key] for key in GATES if key in given and key != "claim"} or {"cooldown": 0}
        if name := details[0] if details else is_same and given.get("name"):
            node["name"] = name
        if not (donor and is_same and self._has_mark(donor, *element)):
            node["description"] = f"saved as {mark}"  # so that the matcher sees an edit
        for key in ("services", "on_exit"):
            node |= (
                {key: [self._node(is_exit or key == "on_exit") for _ in range(counts[key])]} if key in counts else {}
            )
        children = [self._node(is_exit) for _ in range(counts.get("children", 0))]
        body: Any = donor.parameters if donor else None
        if not (is_same or children or _callee(form)):
            self.edited[number] = kind
            kind, body = (_UNKNOWN, None) if is_exit else (kind, body)
        if children:
            options = body.value if body else {}
            body = options | ({"do": children[0]} if kind == "for_each" else {"children": children})
        self._kinds[kind] = bool(children)
        return node | {kind: body if body is not None else _callee(form) or _BODIES.get(kind)}

    def _states(self) -> Data:
        """The root state. Its nodes come as the evaluators, then each transition's actions, then each state's tasks."""
        chart = self._today.chart if isinstance(self._today, StateTree) else None
        states: dict[str, Data] = {}
        task_counts: dict[str, int] = {}
        action_counts: list[tuple[Data, int]] = []
        path = ""
        for form, mark in self._parts:
            if form == "transition":
                action_counts.append(_transition(mark, path, chart))
                states[path]["transitions"].append(action_counts[-1][0])
                continue
            path, _, tasks = form.removeprefix("state /").rpartition(" tasks=")
            task_counts[path] = int(tasks)
            own = chart.by_path[path].state.written.value if chart and path in chart.by_path else {}
            states[path] = _without(own, _STATE_PARTS) | {"transitions": [], "states": []}
            if path:
                parent, _, states[path]["name"] = path.rpartition("/")
                states[parent]["states"].append(states[path])
        _, (form, *_) = self._nodes.popleft()
        left = int(form.partition("children=")[2] or 0) - sum(task_counts.values())
        evaluators = max(0, left - sum(count for _, count in action_counts))
        states[""]["evaluators"] = [self._node() for _ in range(evaluators)]
        left -= evaluators
        for transition, count in action_counts:
            transition["do"] = [self._node() for _ in range(min(count, left))]
            left -= len(transition["do"])
        for path, count in task_counts.items():
            states[path]["tasks"] = [self._node() for _ in range(count)]
        return states[""]


def _transition(mark: str, path: str, chart: Chart | None) -> tuple[Data, int]:
    """The transition that has a mark, from that state if there is one; and how many actions it has today."""
    for transition in sorted(chart.transitions if chart else (), key=lambda one: one.source.path != path):
        rule = transition.definition
        if mark == _mark("transition", [rule.outcome, rule.event, str(rule.if_), rule.to, rule.finish]):
            return dict(rule.written.value), len(rule.do)
    return {"description": f"saved as {mark}", "delay": 0, "finish": "failure"}, 0


def _without(keys: Mapping[str, Any], left_out: Container[str]) -> Data:
    return {key: value for key, value in keys.items() if key not in left_out}
