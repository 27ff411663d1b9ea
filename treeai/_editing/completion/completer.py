"""Deciding which kind of name a place takes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from treeai._assets.index.symbols import Symbol
from treeai._assets.loading.analysis import Analysis
from treeai._assets.scenarios.timeline import brain_named, brains_by_actor
from treeai._assets.schemas import with_mocks
from treeai._behavior.nodes.reading import PLACES
from treeai._core.diagnostics import loose, normal
from treeai._editing.completion import expressions
from treeai._editing.completion.names import Names, inherited_states, states_of
from treeai._editing.completion.options import Option, key_option, plain_option
from treeai._editing.completion.places import MARK, Place, Steps, key_place, places_in_text, value_place, word_at
from treeai._editing.completion.shapes import Shape, Shapes
from treeai._editing.trial_reading import Trial
from treeai._language.schema.catalog import Catalog
from treeai._language.schema.game_types import ActorId, Aim
from treeai._language.schema.scalars import TagText
from treeai._language.yaml.items import Item
from treeai._systems.senses.tasks import LevelName

# The sort of tag that a field takes, by its key. Any other takes the tags of actors and targets.
_TAGS = {
    **dict.fromkeys(("event", "send", "defer"), "event"),
    **dict.fromkeys(("source_tag", "allowed", "blocked"), "source_tag"),
    "intent": "intent",
}
_CALLS = ("enter", "tick", "exit", "interrupt")


class Completions(NamedTuple):
    """The options at a cursor, each to take the place of the text from `start` to the cursor."""

    start: int
    end: int  # of the word that the cursor is in
    options: list[Option]


class Named(NamedTuple):
    """What the text from `start` to `end` names."""

    start: int
    end: int
    option: Option


class _Fitting(NamedTuple):
    """The options for a place. `before` and `after` are the parts of a name already typed around the cursor."""

    options: list[Option]
    before: str = ""
    after: str = ""


class Completer:
    """Answers for one analysis. The texts and documents that it is asked about may be newer, and may be broken."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._in_text = lru_cache(maxsize=1)(self._for_word)  # an editor asks several things of one word

    def for_value(self, document: Item, steps: Steps, before: str = "") -> list[Option]:
        """What fits the scalar that the steps lead to. In an expression, `before` is the text before the word."""
        return self._fitting(value_place(document, steps, before + MARK)).options

    def for_key(self, document: Item, steps: Steps) -> list[Option]:
        """The keys that could be added to the mapping that the steps lead to."""
        return self._fitting(key_place(document, steps)).options

    def at(self, file: str, text: str, offset: int) -> Completions:
        """What can be written at an offset of a file's text."""
        start, end = word_at(text, offset)
        fitting = self._in_text(file, text, start, end)
        return Completions(start - _length_as_typed(text[:start], fitting.before, backwards=True), end, fitting.options)

    def named_at(self, file: str, text: str, offset: int) -> Named | None:
        """What the word at an offset means, if it is among the options there."""
        start, end = word_at(text, offset)
        if start == end:
            return None
        options, before, after = self._in_text(file, text, start, end)
        name = before + normal(text[start:end]) + after
        exact = [option for option in options if option.name == name]
        respelled = [option for option in options if option.kind == "word" and loose(option.name) == loose(name)]
        start -= _length_as_typed(text[:start], before, backwards=True)
        end += _length_as_typed(text[end:], after)
        return next((Named(start, end, option) for option in exact or respelled), None)

    def about(self, symbol: Symbol) -> Option:
        """The help for a symbol of the analysis."""
        if symbol.extension:
            return self._shapes.option_of(symbol.extension)
        if symbol.kind in ("key", "shared"):
            return key_option(symbol.name, symbol.kind, None)
        return plain_option(symbol.name, symbol.kind)

    @cached_property
    def _catalog(self) -> Catalog:
        return with_mocks(self._analysis.linker.catalog, self._analysis.linker.catalog.mocked)

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self._catalog)

    def _for_word(self, file: str, text: str, start: int, end: int) -> _Fitting:
        found = [
            fitting for place in places_in_text(file, text, start, end) if (fitting := self._fitting(place)).options
        ]
        options = _distinct(option for fitting in found for option in fitting.options)
        return found[0]._replace(options=options) if found else _Fitting([])

    def _fitting(self, place: Place) -> _Fitting:
        trial = Trial(self._analysis, place.document)
        names = Names(self._analysis, trial.entry)
        before, _, after = place.item.text.partition(MARK)
        mention = next((mention for mention in trial.mentions if MARK in mention[0].text), None)
        if mention is None:
            shape = self._shapes.at(place)
            options = (
                self._keys(place, shape, trial, names) if place.is_key else self._values(place, shape, trial, names)
            )
        elif mention[0] not in trial.expressions and not mention[0].is_expression:
            options = expressions.to_write(mention[1], names)
        elif (quote := expressions.open_quote(before)) is not None:
            options = expressions.in_string(before[:quote], names)
            after = after.partition(before[quote])[0]
            before = before[quote + 1 :]
        else:
            functions = map(self._shapes.option_of, self._catalog.extensions["function"].values())
            options = expressions.in_code(before, after, mention[1], mention[2], names, functions)
            before = after = ""
        given = place.above(1).value if place.is_key else ()
        fitting = (
            one._replace(is_key=place.is_key) for one in options if MARK not in one.name and one.name not in given
        )
        return _Fitting(_distinct(fitting), before, after)

    def _keys(self, place: Place, shape: Shape, trial: Trial, names: Names) -> Iterable[Option]:
        holder = place.above(2)  # what has the mapping
        if options := list(self._shapes.keys(place, shape)):
            extras = getattr(trial.types.get(place.above(1)), "extras", ())
            is_node = any(node.written is place.above(1) for node in trial.nodes)
            return (
                one for one in options if not is_node or one.extension or one.name not in PLACES or one.name in extras
            )
        if place.follows("with") or place.follows("link"):
            calls = (node for node in trial.nodes if node.written.get(node.kind) is holder)
            return names.keys(str(node.arguments.given.get(node.traits.calls)) for node in calls)
        if place.follows("blackboard") and (brain := brain_named(holder, trial)):
            return names.keys([brain])
        if place.steps[:-1] == ("blackboard",) and (base := place.document.get("extends")):
            return names.keys([base.text.strip()])
        if place.steps[:-1] == ("shared",):
            return names.shared_keys()
        if place.steps[:-1] in (("mocks",), ("explore", "mocks")):
            tasks = map(self._shapes.option_of, self._catalog.extensions["node"].values())
            used = (node.kind for entry in self._analysis.linker.entries for node in entry.reader.nodes)
            unknown = (
                plain_option(kind, "task") for kind in used if kind and kind not in self._catalog.extensions["node"]
            )
            return [*(task for task in tasks if task.kind == "task"), *unknown]
        if any(place.follows("expect", int, key) for key in ("orders", "records", "why")):
            return names.actors()
        if place.follows("intents"):
            return names.labels("intent")
        return names.labels("property") if place.follows("properties") else ()

    def _values(self, place: Place, shape: Shape, trial: Trial, names: Names) -> Iterable[Option]:
        key = shape.field.key if shape.field else ""
        label = shape.field.type.label if shape.field else ""
        if reference := next((reference for reference in trial.references if MARK in reference.name), None):
            return names.assets(reference.family)
        if place.follows("states", int, "name"):
            return inherited_states(trial.whole, place)
        if place.follows("transitions", int, "to"):
            return [*states_of(trial.whole), plain_option("next", "word", "The next sibling of this state.")]
        if any(place.follows("expect", int, key) for key in ("state", "can_return_to")):
            actor = place.above(1).get("actor")
            return names.states(brains_by_actor(trial).get(actor.text) if actor else None, whole_paths=True)
        if place.follows("expect", int, "calls", int):
            return (
                plain_option(f"{call} {mock}", "word") for mock in place.document.entries("mocks") for call in _CALLS
            )
        if label.endswith(TagText.label):
            return names.labels(_TAGS.get(key, "tag"))
        if label.endswith(LevelName.label):
            return names.levels()
        if place.follows("set", "self.senses"):
            return names.assets("senses")
        if key == "team":
            return names.labels("team")
        is_actor = key == "actor" or label.startswith((ActorId.label, Aim.label))
        return [*self._shapes.words(shape), *(names.actors() if is_actor else ())]


def _distinct(options: Iterable[Option]) -> list[Option]:
    """The first option of each name."""
    by_name: dict[str, Option] = {}
    for option in options:
        by_name.setdefault(option.name, option)
    return list(by_name.values())


def _length_as_typed(text: str, wanted: str, backwards: bool = False) -> int:
    """How many characters at one end of a text spell `wanted`, which is in NFC. 0 if none do, as with an escape."""
    lengths = range(len(wanted), min(len(text), 4 * len(wanted)) + 1) if not re.search("[\r\n]", wanted) else ()
    return next((n for n in lengths if normal(text[len(text) - n :] if backwards else text[:n]) == wanted), 0)
