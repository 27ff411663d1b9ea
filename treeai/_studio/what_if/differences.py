"""Whether two runs' outcomes in one tick differ, and which difference is the cause of the others."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from treeai._outline.pairing import Pairing, is_paired
from treeai._studio.what_if.names import Names
from treeai._studio.what_if.outcomes import BRANCH, TASK, VISITS, Decider, Outcome, Tick

REFUSALS = ("if", "while", "gate", "timeout")
EVENTS = ("started", "ended", "state")


class Key(NamedTuple):
    """What an outcome is about, in common ids. `repeat` counts the earlier ones of its tick, as in a `for_each`."""

    kind: str
    call: tuple[str, ...]
    subject: str
    repeat: int


Outcomes = dict[Key, Outcome]


def keyed(outcomes: Iterable[Outcome], common: Callable[[str], str]) -> Outcomes:
    """Outcomes by their keys, in order. A key leaves out the calls that one version lacks, as of an extracted tree."""
    found = {}
    repeats: Counter[tuple[str, tuple[str, ...], str]] = Counter()
    for one in outcomes:
        about = (
            one.kind,
            tuple(filter(is_paired, map(common, one.call.split(">")))) if one.call else (),
            common(one.subject),
        )
        found[Key(*about, repeats[about])] = one._replace(choice=common(one.choice))
        repeats[about] += 1
    return found


def with_new_names(old: Outcomes, new: Outcomes, names: Names) -> Outcomes:
    """The old outcomes, where each result that differs only in names is the new one."""
    return {
        key: one._replace(result=new[key].result) if key in new and names.alike(one.result, new[key].result) else one
        for key, one in old.items()
    }


def first_difference(
    old: Tick, new: Tick, changed: Iterable[Decider], pairing: Pairing, names: Names, *, only_decisions: bool = False
) -> tuple[Decider, Key] | None:
    """The first difference among some deciders, in the order in which a tick runs them."""
    find = _decisions if only_decisions else _differences
    found = {}
    for decider in changed:
        after = keyed(new.get(decider, ()), pairing.new)
        before = with_new_names(keyed(old.get(decider, ()), pairing.old), after, names)
        if key := next(find(before, after), None):
            found[decider] = key
    if not found:
        return None
    places = {decider: place for place, decider in enumerate({**new, **old})}

    def rank(decider: Decider) -> tuple[bool, float, int]:
        # A session gives its orders while its owner thinks, or else after all brains.
        leader = Decider(decider.owner, "brain") if decider.part == "orders" else decider
        return decider.part == "command", places.get(leader, math.inf), decider.part == "orders"

    first = min(found, key=lambda decider: (*rank(decider), places.get(decider, 0)))
    return first, found[first]


def _differences(old: Outcomes, new: Outcomes) -> Iterator[Key]:
    """The keys that differ, causes before their effects."""
    visits = _merged(old, new, VISITS)
    unlike = [key for key in visits if is_unlike(key, old, new) and (_is_shared(key, old, new) or _acts(key, old, new))]
    # Where the traces part at a task that both runs let in, only parameters can have differed before it.
    for key in unlike[:1]:
        if key.kind == TASK and _is_shared(key, old, new) and not (_is_refused(key, old) or _is_refused(key, new)):
            given = (one._replace(kind="parameters") for one in visits[: visits.index(key) + 1])
            yield from (one for one in given if _is_shared(one, old, new) and is_unlike(one, old, new))
            yield key
    yield from _decisions(old, new)
    for kind in ("started", "state"):
        yield from (key for key in _merged(old, new, [kind]) if is_unlike(key, old, new))
    yield from unlike
    yield from (key for key in _merged(old, new, ["ended"]) if is_unlike(key, old, new))


def _decisions(old: Outcomes, new: Outcomes) -> Iterator[Key]:
    """The questions that both runs asked and answered otherwise, and the refusals of nodes that the other let in."""
    for key in {**old, **new}:
        if key.kind in VISITS or key.kind in EVENTS:
            continue
        if _is_shared(key, old, new):
            if is_unlike(key, old, new) and is_paired(old[key].choice) and is_paired(new[key].choice):
                yield key
        elif key.kind in REFUSALS:
            own, other = (old, new) if key in old else (new, old)
            is_visited = any(key._replace(kind=kind) in other for kind in VISITS)
            if own[key].result is False and is_visited and not _is_refused(key, other):
                yield key


def is_unlike(key: Key, old: Outcomes, new: Outcomes) -> bool:
    return not _is_shared(key, old, new) or (old[key].result, old[key].choice) != (new[key].result, new[key].choice)


def _is_shared(key: Key, old: Outcomes, new: Outcomes) -> bool:
    return key in old and key in new


def _is_refused(key: Key, outcomes: Outcomes) -> bool:
    refusals = (outcomes.get(key._replace(kind=kind)) for kind in REFUSALS)
    return any(one is not None and one.result is False for one in refusals)


def _acts(key: Key, old: Outcomes, new: Outcomes) -> bool:
    """Whether a node that only one run visited did something. Of those that the edit adds or removes, tasks can."""
    own = old if key in old else new
    if own[key].result == "failure" or _is_refused(key, own):
        return False
    return key.kind == TASK or (is_paired(key.subject) and (key.kind != BRANCH or own[key].result == "running"))


def _merged(old: Outcomes, new: Outcomes, kinds: Sequence[str]) -> list[Key]:
    """Both runs' keys of some kinds, each at its earlier place."""
    places: dict[Key, int] = {}
    for outcomes in (old, new):
        for place, key in enumerate(key for key in outcomes if key.kind in kinds):
            places[key] = min(place, places.get(key, place))
    return sorted(places, key=lambda key: (places[key], not _is_shared(key, old, new)))
