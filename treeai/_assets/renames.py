"""`renames` assets: the record of what was renamed, which saves and running worlds follow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

from treeai._core.diagnostics import Code, closest, common_start
from treeai._language.schema.fields import Checked
from treeai._language.schema.reader import Reader
from treeai._language.schema.references import Asset
from treeai._language.schema.scalars import Name
from treeai._language.schema.traits import Traits
from treeai._language.yaml.items import Item
from treeai._systems.states.definitions import StateTree
from treeai._systems.tactics.definitions.plans import Plan
from treeai._systems.tactics.tasks import plan_of

# The kind and name of something, after those of what it is in: (("tree", "guard"), ("state", "Patrol")).
Address = tuple[tuple[str, str], ...]
_OldName = Annotated[str | None, Name()]
OWNERS = ("tree", "plan", "command", "unit", "senses", "level", "pool", "capacity_policy", "scenario", "task", "shared")
RECORD_FILE = "renames.yaml"
_REPLACED = "_replaced"


class Rename(NamedTuple):
    """One change of a name. The address has the names that things had at that time."""

    address: Address
    name: str

    def applied_to(self, address: Address) -> Address:
        """An address after the rename, which changes it if it is the renamed thing's, or of something in that."""
        depth = len(self.address)
        if address[:depth] != self.address:
            return address
        return (*address[: depth - 1], (address[depth - 1][0], self.name), *address[depth:])

    @property
    def inverse(self) -> Rename:
        return Rename(self.applied_to(self.address), self.address[-1][1])


@Traits(one_of=OWNERS, noun="a rename")
@dataclass(frozen=True, eq=False, kw_only=True)
class RenameEntry(Checked):
    """One rename: what had the old name, and the new one.

    Attributes:
        tree: A behavior tree or a state tree. With `state` or a key, the one that has that.
        plan: A plan.
        command: A command.
        unit: A unit type.
        senses: A set of senses.
        level: A level of awareness, in all the senses that have it.
        pool: A pool.
        capacity_policy: A capacity policy.
        scenario: A scenario.
        task: A task that has no code.
        shared: A shared key.
        state: The whole path of a state, as in Combat/Attack.
        key: A blackboard key.
        local_key: The `as` of a loop, or a key of an inline plan.
        to: The new name.
    """

    tree: _OldName = None
    plan: _OldName = None
    command: _OldName = None
    unit: _OldName = None
    senses: _OldName = None
    level: _OldName = None
    pool: _OldName = None
    capacity_policy: _OldName = None
    scenario: _OldName = None
    task: _OldName = None
    shared: _OldName = None
    state: _OldName = None
    key: _OldName = None
    local_key: _OldName = None
    to: Annotated[str, Name()]
    written: Item

    def check(self, reader: Reader) -> None:
        given = [key for key in ("state", "key", "local_key") if getattr(self, key)]
        if not self.rename.address:
            reader.error(self.written.at, "this entry does not say what had the old name")
        elif len(given) > 1:
            reader.error(self.written.where(given[1]), "an entry renames one thing. Give each an entry of its own")
        elif self.state and not self.tree:
            reader.error(self.written.where("state"), "a state needs the 'tree' that it is in")
        elif given and not (self.tree or self.plan or self.command):
            reader.error(self.written.where(given[0]), "a key needs the 'tree', 'plan' or 'command' that has it")
        elif self.state and "/" in self.to:
            reader.error(self.written.where("to"), "'to' is the state's new name alone, without its path")

    @property
    def rename(self) -> Rename:
        named = [(kind, name) for kind in (*OWNERS, "key", "local_key") if (name := getattr(self, kind))]
        states = [("state", name.strip()) for name in (self.state or "").split("/") if name]
        return Rename((*named, *states), self.to)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Renames(Asset):
    """What has been renamed, so that older saves and running worlds can follow. `treeai rename` adds to it.

    Attributes:
        entries: The renames, oldest first. Each uses the names that things had at its time.
    """

    kind: ClassVar[str] = "renames"
    family: ClassVar[str] = "renames"
    noun: ClassVar[str | None] = "a list of renames"

    entries: tuple[RenameEntry, ...] = ()


def entries_in(assets: Iterable[Asset]) -> list[RenameEntry]:
    """The entries of all the `renames` assets among some, which are in the order of their names."""
    records = sorted((asset for asset in assets if isinstance(asset, Renames)), key=lambda asset: asset.name)
    return [entry for record in records for entry in record.entries]


def history_in(assets: Iterable[Asset]) -> list[Rename]:
    return [entry.rename for entry in entries_in(assets)]


def followed(address: Address, renames: Iterable[Rename]) -> Address:
    """An address after some renames in turn."""
    for rename in renames:
        address = rename.applied_to(address)
    return address


def state_address(tree: str, path: str) -> Address:
    return (("tree", tree), *(("state", name) for name in path.split("/")))


def addresses_in(asset: Asset) -> Iterator[Address]:
    """The address of an asset, and of each state and key that it declares."""
    own = (asset.family, asset.name)
    yield (own,)
    yield from ((own, ("key", key)) for key in asset.written.entries("blackboard"))
    yield from ((("shared", key),) for key in asset.written.entries("shared"))
    yield from ((("level", name),) for name in asset.written.entries("levels"))
    if isinstance(asset, StateTree):
        yield from (state_address(asset.name, state.path) for state in asset.chart.states[1:])
    for node in asset.nodes():
        if node.traits.binds and (bound := node.written.entries(node.kind).get(node.traits.binds)):
            yield own, ("local_key", bound.text)
        if (plan := plan_of(node)) and not isinstance(plan, Plan):
            yield from ((own, ("local_key", key)) for key in plan.blackboard.given)


def new_names(olds: Collection[Asset], news: Collection[Asset], shared: Iterable[str] = ()) -> list[dict[Address, str]]:
    """The new name of all that the `renames` assets say has one, among old assets and a world's `shared` keys.

    Only the entries that the old assets lack apply, so none captures a thing that took an old name afterward.
    There is a second, less likely answer if an entry is gone and both of its names are in use.
    """
    known = history_in(olds)
    history = history_in(news)
    if known == history:
        return [{}]
    existing = {address for asset in news for address in addresses_in(asset)}
    declared = [address for asset in olds for address in addresses_in(asset)]
    now = {address: address for address in (*declared, *((("shared", key),) for key in shared))}
    pending = _without(history, known)
    for count, rename in enumerate(pending, 1):
        taken = rename.inverse.address
        if rename.address in now.values() and taken in now.values():
            if followed(rename.address, pending[count:]) in existing:
                continue  # it was written after both names were in use
            now = _after(now, Rename(taken, rename.name + _REPLACED))
        now = _after(now, rename)
    # An entry that is gone was either tidied away or renamed back. If its name is gone too, it is the second.
    start = common_start(known, history)
    undone = [*(rename.inverse for rename in reversed(known[start:])), *history[start:]]
    back = {old: address for old in now if (address := followed(old, undone)) in existing}
    free = existing.difference(now.values())
    likely = now | {old: address for old, address in back.items() if now[old] not in existing and address in free}
    answers = [likely] if start == len(known) or now | back == likely else [likely, now | back]
    return [{old: new[-1][1] for old, new in answer.items() if old[-1] != new[-1]} for answer in answers]


def _without(history: Sequence[Rename], known: Sequence[Rename]) -> list[Rename]:
    left = Counter(known)
    pending = []
    for rename in history:
        left[rename] -= 1
        if left[rename] < 0:
            pending.append(rename)
    return pending


def _after(now: dict[Address, Address], rename: Rename) -> dict[Address, Address]:
    return {old: rename.applied_to(address) for old, address in now.items()}


def warn_of_typos(assets: Mapping[Asset, Reader]) -> None:
    """An entry may lead to something that has since been deleted, so only a likely slip is worth a warning."""
    if not (entries := entries_in(assets)):
        return
    history = [entry.rename for entry in entries]
    existing = {address for asset in assets for address in addresses_in(asset)}
    ends = [followed(rename.address, history[count:]) for count, rename in enumerate(history)]
    unclaimed = sorted(existing.difference(ends))
    owners = {entry: asset for asset in assets if isinstance(asset, Renames) for entry in asset.entries}
    for count, (entry, end) in enumerate(zip(entries, ends, strict=True)):
        slip = _too_early(entry.rename, history[count + 1 :])
        if end not in existing and end[-1][1] == entry.to:
            slip = _why_missing(entry.rename, end, unclaimed)
        if slip:
            assets[owners[entry]].warn(Code.NO_EFFECT, entry.written.where("to"), slip)


def _too_early(rename: Rename, later: Sequence[Rename]) -> str | None:
    """The advice for an entry that calls an asset by a name which only a later entry gives it."""
    owner = rename.address[:1]
    first = next((one for one in later if owner in (one.address, one.inverse.address)), None)
    if len(rename.address) == 1 or first is None or first.address == owner:
        return None
    return f"'{first.name}' gets that name only from a later entry. Write '{first.address[0][1]}' here"


def _why_missing(rename: Rename, end: Address, unclaimed: Sequence[Address]) -> str | None:
    """The advice for an entry that leads to nothing, if something that no entry leads to was probably meant."""
    kind, name = end[-1]
    old = rename.address[-1][1]
    siblings = [other[-1][1] for other in unclaimed if other[:-1] == end[:-1] and other[-1][0] == kind]
    problem = f"nothing is named '{name}' there, so this entry has no effect"
    if meant := closest(name, [sibling for sibling in siblings if sibling != old]):
        return f"{problem}. Did you mean '{meant}'?"
    if old in siblings:
        return f"nothing is named '{name}' there, but '{old}' still is. 'to' is the new name"
    elsewhere = [other for other in unclaimed if other[-1] == end[-1]]
    if len(elsewhere) == 1 and len(end) > 1 and not siblings and end[:-1] not in unclaimed:
        return f"{problem}. Did you mean the one in '{'/'.join(part for _, part in elsewhere[0][:-1])}'?"
    return None
