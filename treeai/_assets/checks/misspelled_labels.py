"""Warnings about a label that is read but never written, and is a typo of one that is.

A game's Python may write any label, so one that is merely unknown draws no warning.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate

from treeai._assets.checks.code_words import texts_in
from treeai._assets.checks.labels import Label, Labels, Role
from treeai._core.actors import BUILT_IN_ATTRIBUTES, SENSED_ATTRIBUTES, fold, matches
from treeai._core.diagnostics import Code, Diagnostic, Spellings, warning
from treeai._language.schema.catalog import Catalog
from treeai._systems.senses.definitions import LEVEL
from treeai._systems.senses.memory import Contact

_BUILT_IN = (
    *(Label("event", name) for name in ("Tactics.Available", "Tactics.Unavailable")),
    *(Label("team", name) for name in ("same", "other")),
    *(Label("property", name) for name in sorted(BUILT_IN_ATTRIBUTES)),
)
_COMPLAINTS = {
    "event": (Code.MISSPELLED_EVENT, "nothing sends the event"),
    "tag": (Code.MISSPELLED_TAG, "nothing has the tag"),
    "team": (Code.MISSPELLED_TEAM, "nobody is in the team"),
    "property": (Code.MISSPELLED_PROPERTY, "nothing sets the property"),
}
_DOTTED = ("event", "tag")


def near_misses(summaries: Sequence[Labels], catalog: Catalog) -> Iterator[Diagnostic]:
    """The warnings for a whole project, from the summaries of its assets."""

    def labels(role: Role) -> dict[Label, None]:
        return {label: None for summary in summaries for label in summary.by_role[role]}

    @cache
    def spellings(kind: str) -> Spellings:
        return Spellings(label.name for label in written if label.kind == kind)

    written = _with_parents([*labels("written"), *_BUILT_IN])
    read = labels("read")
    passed = labels("passed")
    has_writer = set(map(_compared, written))
    # One that a game's task is passed and something else reads may well be written by that task.
    has_writer |= set(map(_compared, _with_parents(passed))) & set(map(_compared, read))
    has_writer |= {_compared(label) for label in read if matches(label.name, LEVEL)}  # which have a check of their own
    has_writer |= {Label("property", name) for name in (*SENSED_ATTRIBUTES, "tick_interval", *Contact._visible)}
    unwritten = (label for label in read | passed if _compared(label) not in has_writer)
    typos = {label: meant for label in unwritten if (meant := spellings(label.kind).meant(label.name))}
    if not typos:
        return
    elsewhere = _texts_elsewhere(summaries, catalog)
    for summary in summaries:
        for label, places in (*summary.by_role["read"].items(), *summary.by_role["passed"].items()):
            if label in typos and label.name not in elsewhere:
                code, complaint = _COMPLAINTS[label.kind]
                message = f"{complaint} '{label.name}'. Did you mean '{typos[label]}'?"
                yield from (warning(code, message, at) for at in places)


def _compared(label: Label) -> Label:
    return Label(label.kind, fold(label.name)) if label.kind in _DOTTED else label


def _parents(name: str) -> Iterator[str]:
    return accumulate(name.split(".")[:100], "{}.{}".format)


def _with_parents(labels: Iterable[Label]) -> dict[Label, None]:
    return {
        Label(kind, parent): None for kind, name in labels for parent in (_parents(name) if kind in _DOTTED else [name])
    }


def _texts_elsewhere(summaries: Sequence[Labels], catalog: Catalog) -> set[str]:
    """The other words of the assets and of the registered code, any of which may be written as a label."""
    codes = (extension.code for known in catalog.extensions.values() for extension in known.values())
    texts = {word for code in codes for word in texts_in(code, with_attributes=True)}
    texts.update(*(summary.other_texts for summary in summaries))
    return texts.union(*(_parents(text) for text in texts if "." in text and " " not in text))
