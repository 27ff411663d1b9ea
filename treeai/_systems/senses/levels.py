"""Finding the places where an asset names a level, for the checks and for renames."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from treeai._core.actors import fold
from treeai._core.diagnostics import Code, unknown
from treeai._language.expressions.texts import naming_texts
from treeai._language.schema.reader import Reader
from treeai._language.yaml.items import Item
from treeai._systems.senses.tasks import known_actors

_EVENT = re.compile(r"(?<![\w.])sense\.level\.([^\s.,'\"\[\](){}]+)", re.IGNORECASE)


class LevelUse(NamedTuple):
    """A level's name, which begins at `start` in a scalar. It `is_sure` unless it may be something else's `level`."""

    item: Item
    name: str
    start: int
    is_sure: bool = True


def level_uses(reader: Reader) -> Iterator[LevelUse]:
    """Each `Sense.Level.Alert`, `contact().level == 'Alert'` and `Contacts: {level: Alert}` in a document."""
    for item in reader.document.scalars():
        if "." in item.text and not (item.key and item.key.text == "description"):
            yield from (LevelUse(item, found[1], found.start(1)) for found in _EVENT.finditer(item.text))
    for item, _, _ in reader.mentions:
        for kind, name, start in naming_texts(item.text, {}) if ".level" in item.text else ():
            if kind == "level" and name is not None:
                yield LevelUse(item, name, start, "contact" in item.text)
    for extension, parameters in reader.parameters:
        if extension.code is known_actors and (level := parameters.get("level")) and level.value is not None:
            texts = naming_texts(level.text, {}, "level") if level.is_expression else [("level", level.text, 0)]
            yield from (LevelUse(level, name, start) for kind, name, start in texts if kind == "level" and name)


def warn_of_unknown_levels(uses: Iterable[LevelUse], defined: Iterable[str], reader: Reader) -> None:
    names = {fold(name): name for name in defined}
    for use in uses:
        if use.is_sure and fold(use.name) not in names:
            advice = "" if names else "Name it under the 'levels' of some senses"
            message = (
                f"no senses define the {unknown('level', use.name, names.values(), advice).removeprefix('unknown ')}"
            )
            reader.warn(Code.UNKNOWN_LEVEL, use.item.at, message)
