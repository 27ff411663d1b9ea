"""The value types of single values."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any

from treeai._core.actors import check_tag
from treeai._core.diagnostics import listed, loose
from treeai._core.runtime import BaseContext
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.yaml.items import Invalid, Item, expected, resolve_scalar
from treeai._language.yaml.vocabulary import decimal_comma, duration_advice, meant, number_advice

if TYPE_CHECKING:
    from treeai._language.schema.reader import Reader

_DECIMAL_COMMA = re.compile(r"([-+]?\d+),(\d+\s*(?:ms|s|min)?)")
_NUMBER_PATTERN = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
_TIME_UNITS = {"ms": (1, 1000), "s": (1, 1), "min": (60, 1)}
_DURATION = re.compile(rf"(?P<amount>{_NUMBER_PATTERN})\s*(?P<unit>ms|s|min)", re.IGNORECASE)
_FRACTION_PATTERN = "([0-9]+) */ *(0*[1-9][0-9]*) *[sS]?"
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def refuse_decimal_comma(item: Item) -> None:
    if "," in item.text and (number := _DECIMAL_COMMA.fullmatch(item.text)):
        raise Invalid(decimal_comma(number[1], number[2]))


def literal_text(item: Item) -> str:
    return item.text[1:] if item.text.startswith("\\=") else item.text


def _any_case(word: str) -> str:
    parts = (f"[{c.lower()}{c.upper()}]" if c.isalpha() and c.isascii() else re.escape(c) for c in loose(word))
    return "[-_ ]?".join(parts)


def any_case_schema(words: Iterable[Any]) -> Schema:
    return {"type": "string", "pattern": f"^({'|'.join(_any_case(str(word)) for word in words)})$"}


def words_schema(words: list[Any]) -> Schema:
    """The words themselves, for completion, and their other spellings."""
    return {"anyOf": [{"enum": words}, any_case_schema(words)]}


class Boolean(ValueType):
    label = "true or false"
    closed = True

    def read(self, item: Item, reader: Reader) -> bool:
        if item.text.strip().lower() not in _BOOLEANS:
            raise expected(item, self.label)
        return _BOOLEANS[item.text.strip().lower()]

    def convert(self, value: Any, ctx: BaseContext) -> bool:
        if not isinstance(value, str):
            return bool(value)
        if value.lower() not in _BOOLEANS:
            raise self.refuse(value)
        return _BOOLEANS[value.lower()]

    def schema(self, writer: SchemaWriter) -> Schema:
        return writer.define("boolean", lambda: {"anyOf": [{"type": "boolean"}, any_case_schema(_BOOLEANS)]})


class Number(ValueType):
    def __init__(
        self, least: float = -math.inf, most: float = math.inf, *, whole: bool = False, positive: bool = False
    ) -> None:
        self.least = 0 if positive else least
        self.most = most
        self.whole = whole
        self.positive = positive
        self.label = "a whole number" if whole else "a number"
        if most < math.inf:
            self.label += f" from {least:,} to {most:,}"
        elif self.least > -math.inf:
            self.label += " above 0" if positive else f" of at least {least:,}"

    def read(self, item: Item, reader: Reader) -> float:
        refuse_decimal_comma(item)
        number = self.accept(item.value)
        if number is None:
            raise expected(item, self.label, self.advice(item.text))
        return number

    def advice(self, text: str) -> str:
        return number_advice(text)

    def convert(self, value: Any, ctx: BaseContext) -> float:
        if type(value) in (float, int) and self.least < value < self.most and not self.whole:
            return float(value)
        number = self.accept(value)
        if number is None:
            raise self.refuse(value)
        return number

    def accept(self, value: Any) -> float | None:
        if isinstance(value, str):
            value = resolve_scalar(value.strip())
        if type(value) not in (float, int) and (isinstance(value, bool) or not isinstance(value, numbers.Real)):
            return None
        if not self.least <= value <= self.most or (self.positive and value == 0):
            return None
        if self.whole:
            return int(value) if value % 1 == 0 else None
        return float(value)

    def schema(self, writer: SchemaWriter) -> Schema:
        as_text = {"pattern": self.pattern(), "patternErrorMessage": f"Must be {self.label}."}
        return {"type": ["integer" if self.whole else "number", "string"], **self.bounds(), **as_text}

    def pattern(self) -> str:
        return f"^{_NUMBER_PATTERN}$"

    def bounds(self) -> Schema:
        bounds = {"exclusiveMinimum" if self.positive else "minimum": self.least, "maximum": self.most}
        return {name: bound for name, bound in bounds.items() if math.isfinite(bound)}


class Seconds(Number):
    def __init__(self, *, positive: bool = False) -> None:
        super().__init__(0, positive=positive)
        self.label = f"a duration{' above 0' if positive else ''}, such as 2, 250ms, 1.5s or 2min"

    def accept(self, value: Any) -> float | None:
        if isinstance(value, str) and (duration := _DURATION.fullmatch(value.strip())):
            times, over = _TIME_UNITS[duration["unit"].lower()]
            value = float(duration["amount"]) * times / over
        elif isinstance(value, str) and (fraction := re.fullmatch(_FRACTION_PATTERN, value.strip())):
            value = float(fraction[1]) / float(fraction[2])
        seconds = super().accept(value)
        return None if seconds == math.inf else seconds

    def advice(self, text: str) -> str:
        return duration_advice(text)

    def pattern(self) -> str:
        return f"^({_NUMBER_PATTERN} *([mM][sS]|[sS]|[mM][iI][nN])?|{_FRACTION_PATTERN})$"


class Text(ValueType):
    label = "text"

    def read(self, item: Item, reader: Reader) -> str:
        if not item.is_scalar or item.value is None:
            is_inline = item.value and item.at.line == item.key_at.line
            raise expected(item, self.label, "Put it in quotes" if is_inline else "")
        return literal_text(item)

    def convert(self, value: Any, ctx: BaseContext) -> str:
        if not isinstance(value, str | int | float):
            raise self.refuse(value)
        return str(value).lower() if isinstance(value, bool) else str(value)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"type": ["string", "number", "boolean"]}


class Name(Text):
    label = "a name"

    def __init__(self, *reserved: str) -> None:
        self.reserved = reserved

    def read(self, item: Item, reader: Reader) -> str:
        name = super().read(item, reader).strip()
        if not name or item.is_expression:
            raise expected(item, self.label, "An expression cannot be used here" if name else "")
        if name in self.reserved:
            raise Invalid(f"'{name}' is a reserved word here. Choose another name")
        return name


class TagText(Name):
    label = "a tag"

    def read(self, item: Item, reader: Reader) -> str:
        if isinstance(item.value, list):
            raise expected(item, "one tag", "To match several, give their common parent, or repeat this for each")
        try:
            return check_tag(super().read(item, reader))
        except ValueError as error:
            raise Invalid(str(error)) from None

    def convert(self, value: Any, ctx: BaseContext) -> str:
        return check_tag(value)


class Choice(ValueType):
    """One of a few words, in any letter case."""

    closed = True

    def __init__(self, options: Mapping[Any, Any]) -> None:
        self.options = options
        self.label = listed(map(str, options))
        self.spellings = {loose(value.name): value for value in options.values() if isinstance(value, Enum)}
        self.spellings |= {loose(str(word)): value for word, value in options.items()}

    def read(self, item: Item, reader: Reader) -> Any:
        if item.text in self.options:
            return self.options[item.text]
        if not item.is_scalar or loose(item.text) not in self.spellings:
            match = meant(item.text, list(map(str, self.options)))
            raise expected(item, self.label, f"Did you mean '{match}'?" if match else "")
        return self.spellings[loose(item.text)]

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        word = loose(value.name if isinstance(value, Enum) else str(value))
        if word not in self.spellings:
            raise self.refuse(value)
        return self.spellings[word]

    def schema(self, writer: SchemaWriter) -> Schema:
        return words_schema(list(self.options))


Duration = Annotated[float, Seconds()]
"""A parameter with this hint is a time, such as `2`, `250ms` or `2min`. The task gets seconds."""
Tag = Annotated[str, TagText()]
"""A parameter with this hint is a dotted tag, such as `Noise.Shot`."""
Count = Annotated[int, Number(1, whole=True)]
Extent = Annotated[float, Number(0)]
