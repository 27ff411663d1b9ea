"""Which part of an old outline became which part of a new one.

The surest evidence is used first: the same contents or name under the same parent, then the same contents or name
anywhere, then shared children, and last a likeness under the same parent.
A pair for which there was a rival is a guess.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import SequenceMatcher

from treeai._core.diagnostics import common_start
from treeai._language.schema.references import Asset
from treeai._outline.parts import Part

_MOST_COMPARED = 40_000  # pairs of siblings; past this, those of one type pair up in order
_NODE_ROLES = ("child", "task", "service", "evaluator", "on_exit")

Key = Callable[[Part], Hashable]


def meanings(part: Part) -> dict[str, str]:
    return {key: setting.meaning for key, setting in part.settings.items() if setting.meaning is not None}


class Matching:
    """The pairs of two outlines.

    Attributes:
        new_of: The new part that each old one became, and `old_of` the reverse.
        guessed: The old parts that could as well have become another.
        parents: The parent of each part of either outline.
    """

    def __init__(self, old: Part, new: Part) -> None:
        self.guessed: set[Part] = set()
        self.new_of: dict[Part, Part] = {}
        self.old_of: dict[Part, Part] = {}
        self._olds = list(old.walk())
        self._news = list(new.walk())
        self.parents = {child: part for part in (*self._olds, *self._news) for child in part.children}
        self._contents = _content_numbers([*self._olds, *self._news])
        self._unlabelled = _content_numbers([*self._olds, *self._news], with_labels=False)
        self._kept_names = set(map(_identity, self._olds)).intersection(map(_identity, self._news))
        self._fresh: deque[tuple[Part, Part]] = deque()
        self._pair(old, new)
        self._descend()
        self._pair_anywhere(lambda part: part.name and _identity(part))
        self._pair_anywhere(lambda part: bool(part.children) and self._contents[part])
        self._pair_by_children()
        self._pair_anywhere(self._contents.get)
        self._pair_by_children()
        for part in self._olds:
            if part in self.new_of:
                self._pair_alike(part, self.new_of[part])
        self._pair_leftovers()
        self._doubt_renamed_states()

    def stays(self, old: Part) -> bool:
        """Whether a part and all above it have kept their parents and roles. A state or transition must be sure."""
        while old in self.parents:
            new = self.new_of.get(old)
            if new is None or new.role != old.role or self.parents[new] is not self.new_of.get(self.parents[old]):
                return False
            if old in self.guessed and old.role not in _NODE_ROLES:
                return False
            old = self.parents[old]
        return True

    def is_in_doubt(self, old: Part, is_ordered: bool) -> bool:
        """Whether it is unsure which part this is or, in an ordered parent, which siblings now come before it."""
        if old in self.guessed or not is_ordered:
            return old in self.guessed
        olds = [part for part in self.parents[old].children if part.role == old.role]
        if not self.stays(old):
            return not self.guessed.isdisjoint(olds)
        new = self.new_of[old]
        news = [part for part in self.parents[new].children if part.role == new.role]
        before = {*olds[: olds.index(old)], *news[: news.index(new)]}
        settled = {old, new}
        for part in olds:
            if part not in self.guessed and self.stays(part) and (part in before) == (self.new_of[part] in before):
                settled |= {part, self.new_of[part]}
        for type in {part.type for part in olds}:
            gone, come = (
                [p for p in side if p.type == type and not p.name and p not in settled] for side in (olds, news)
            )
            has_crossed = gone and come and len({part in before for part in (*gone, *come)}) > 1
            is_one_move = len(gone) == len(come) == 1 and self._contents[gone[0]] == self._contents[come[0]]
            if has_crossed and not (is_one_move and type != old.type):
                return True
        return False

    def _pair_leftovers(self) -> None:
        """Pair identical parts of which several have moved, and a leaf that was both moved and edited."""
        for olds, news in self._groups(self._olds, self._news, lambda part: not part.target and self._contents[part]):
            self._pair_all(zip(olds, news, strict=False), is_guess=True)
        for olds, news in self._groups(self._olds, self._news, lambda p: not (p.children or p.target) and p.type):
            if len(olds) == len(news) == 1 and meanings(olds[0]).items() & meanings(news[0]).items():
                self._pair_all([(olds[0], news[0])], is_guess=True)

    def _doubt_renamed_states(self) -> None:
        """A state with another name is the same one only if something still leads to it for the same reason."""
        ways_in: dict[Part, set[Hashable]] = {}
        for part in (*self._olds, *self._news):
            if part.target:
                reasons = frozenset((key, meant) for key, meant in meanings(part).items() if key != "to")
                ways_in.setdefault(part.target, set()).add(reasons)
        for old, new in self.new_of.items():
            before, after = (ways_in.get(part, set()) for part in (old, new))
            if old.kind == "state" and old.name != new.name and before != after and before.isdisjoint(after):
                self.guessed.add(old)

    def _pair(self, old: Part, new: Part, is_guess: bool = False) -> None:
        if old not in self.new_of and new not in self.old_of:
            self.new_of[old] = new
            self.old_of[new] = old
            self._fresh.append((old, new))
            if is_guess:
                self.guessed.add(old)

    def _pair_all(self, pairs: Iterable[tuple[Part, Part]], is_guess: bool = False) -> None:
        for old, new in pairs:
            self._pair(old, new, is_guess)
            self._descend()

    def _groups(self, olds: Iterable[Part], news: Iterable[Part], key: Key) -> list[tuple[list[Part], list[Part]]]:
        """The parts that are still single, by their key. A false key leaves one out."""
        groups: dict[Hashable, tuple[list[Part], list[Part]]] = {}
        for side, parts in enumerate((olds, news)):
            for part in parts:
                if part not in self.new_of and part not in self.old_of and (value := key(part)):
                    groups.setdefault(value, ([], []))[side].append(part)
        return list(groups.values())

    def _descend(self) -> None:
        """Below each new pair, pair the children that are the same, or have the same name."""
        while self._fresh:
            old, new = self._fresh.popleft()
            if not old.children:
                continue
            if self._differ_only_in_labels(old.children, new.children):
                for before, after in zip(old.children, new.children, strict=True):
                    self._pair(before, after)
                continue
            # Among identical siblings, a pair is sure only if it is found from either end.
            counts = [Counter(map(self._contents.get, side.children)) for side in (old, new)]
            backward = set(same_runs(old.children[::-1], new.children[::-1], self._contents.get))
            for before, after in same_runs(old.children, new.children, self._contents.get):
                has_twins = any(count[self._contents[before]] > 1 for count in counts)
                self._pair(before, after, is_guess=has_twins and (before, after) not in backward)
            for key in (self._contents.get, lambda part: part.name and _identity(part), self._newly_labelled):
                for olds, news in self._groups(old.children, new.children, key):
                    for before, after in zip(olds, news, strict=False):
                        self._pair(before, after, is_guess=len(olds) + len(news) > 2)

    def _differ_only_in_labels(self, olds: Sequence[Part], news: Sequence[Part]) -> bool:
        """Whether some siblings are the same ones in the same order, apart from names and descriptions that are new."""
        return len(olds) == len(news) and all(
            self._unlabelled[old] == self._unlabelled[new]
            and (old.name == new.name or (self._newly_labelled(old) and self._newly_labelled(new)))
            for old, new in zip(olds, news, strict=True)
        )

    def _newly_labelled(self, part: Part) -> int:
        """A part's contents without labels; or 0 if both versions have its name, which is better evidence."""
        return 0 if part.name and _identity(part) in self._kept_names else self._unlabelled[part]

    def _pair_anywhere(self, key: Key) -> None:
        groups = self._groups(self._olds, self._news, key)
        self._pair_all((olds[0], news[0]) for olds, news in groups if len(olds) == len(news) == 1)

    def _pair_by_children(self) -> None:
        """Pair an old part with the new one that has most of its children."""
        for old in reversed(self._olds):
            heirs = Counter(self.parents[self.new_of[child]] for child in old.children if child in self.new_of)
            for new, count in heirs.most_common(1):
                if 2 * count > len(old.children) and 2 * count >= len(new.children) and _sort(old) == _sort(new):
                    self._pair_all([(old, self._around(new, old))])

    def _around(self, new: Part, old: Part) -> Part:
        """`new`, unless it is only a wrapper that was put around the children of `old`, inside that."""
        outer: Part | None = new
        while outer and outer not in self.old_of:
            if (outer.type, meanings(outer)) == (old.type, meanings(old)):
                return outer
            outer = self.parents.get(outer)
        return new

    def _pair_alike(self, old: Part, new: Part) -> None:
        for olds, news in self._groups(old.children, new.children, _sort):
            if len(olds) * len(news) > _MOST_COMPARED:
                for group in self._groups(olds, news, lambda part: part.type):
                    self._pair_all(zip(*group, strict=False), is_guess=True)
                continue
            traits = {part: self._traits(part) for part in (*olds, *news)}
            scored = [(_likeness(a, b, traits), a, b) for a in olds for b in news]
            alike = [(a, b) for score, a, b in sorted(scored, key=lambda entry: -entry[0]) if score > 0]
            rivals = Counter(part for a, b in alike if a.type == b.type for part in (a, b))
            holders = Counter(content for part in (*olds, *news) for content in self._below(part))
            for a, b in alike:
                alone_share_a_child = any(holders[content] == 2 for content in self._below(a) & self._below(b))
                self._pair_all([(a, b)], is_guess=rivals[a] + rivals[b] > 2 and not alone_share_a_child)

    def _below(self, part: Part) -> set[Hashable]:
        """The contents of a part's children, and where a transition leads."""
        return {*map(self._contents.get, part.children), *([part.target.name] if part.target else ())}

    def _traits(self, part: Part) -> set[Hashable]:
        below = {trait for child in part.children for trait in (self._contents[child], (child.type, child.name))}
        return {*meanings(part).items(), *meanings(part), *below}


def same_runs(olds: Sequence[Part], news: Sequence[Part], key: Key) -> list[tuple[Part, Part]]:
    """Pairs with equal keys that are in the same order on both sides."""
    before = list(map(key, olds))
    after = list(map(key, news))
    head = common_start(before, after)
    tail = common_start(before[head:][::-1], after[head:][::-1])
    middles = (before[head : len(before) - tail], after[head : len(after) - tail])
    blocks = (
        [(a + head, b + head, size) for a, b, size in SequenceMatcher(None, *middles).get_matching_blocks()]
        if all(middles)
        else []
    )
    blocks = [(0, 0, head), *blocks, (len(before) - tail, len(after) - tail, tail)]
    return [(olds[a + step], news[b + step]) for a, b, size in blocks for step in range(size)]


def _sort(part: Part) -> str:
    """The sort within which a part can be edited: a task can turn into a service, but not into a state."""
    if isinstance(part.source, Asset):
        return part.source.family
    return "node" if part.role in _NODE_ROLES and part.kind != "plan" else part.role + part.kind


def _identity(part: Part) -> tuple[str, str]:
    return _sort(part), part.name


def _likeness(old: Part, new: Part, traits: dict[Part, set[Hashable]]) -> float:
    """How alike two parts are: above 0 if one may be an edit of the other."""
    shared = len(traits[old] & traits[new]) / max(1, len(traits[old] | traits[new]))
    if old.type != new.type:
        return shared if old.children and new.children else 0
    is_renamed = old.name and new.name and old.name != new.name
    return 0 if is_renamed and shared < 0.5 and (traits[old] or traits[new]) else 1 + shared


def _content_numbers(parts: list[Part], with_labels: bool = True) -> dict[Part, int]:
    """Equal numbers for parts that mean the same, down to their leaves. `parts` has parents first.

    The labels are descriptions, and the names of nodes.
    """
    numbers: dict[Part, int] = {}
    known: dict[Hashable, int] = {}
    for part in reversed(parts):
        below = tuple((child.role, numbers[child]) for child in part.children)
        name = part.name if with_labels or _sort(part) != "node" else ""
        meant = frozenset(item for item in meanings(part).items() if with_labels or item[0] != "description")
        numbers[part] = known.setdefault((_sort(part), part.type, name, meant, below), len(known) + 1)
    return numbers
