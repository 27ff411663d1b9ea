"""A game's own types, and how they turn into plain data and back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, get_args

from treeai._core.diagnostics import describe
from treeai._core.runtime import BaseContext
from treeai._language.schema.containers import Anything
from treeai._language.schema.value_type import Schema, SchemaWriter, ValueType
from treeai._language.schema.values import Built, Converted, copied
from treeai._language.yaml.items import Invalid, Item, expected

if TYPE_CHECKING:
    from treeai._language.schema.fields import RecordType
    from treeai._language.schema.reader import Reader

_PLAIN = (Any, object, type(None), bool, int, float, str, list, dict, tuple, set, frozenset)


def is_built_in(cls: type) -> bool:
    """Whether a class is plain data or treeai's own, so that no codec may change what it means."""
    return cls in _PLAIN or cls.__module__.partition(".")[0] == "treeai"


@dataclass(frozen=True)
class Codec:
    """How one class and its subclasses turn into plain data and back."""

    cls: type
    save: Callable[[Any], Any]
    load: Callable[[Any], Any]

    def value_of(self, data: Any) -> Any:
        """Raises `ValueError`, whatever goes wrong in the game's `load`."""
        try:
            value = self.load(copied(data))
            if not isinstance(value, self.cls):
                raise TypeError(f"its codec's load gave a {type(value).__name__}")
        except Exception as error:
            raise ValueError(f"cannot make a {self.cls.__name__} of {repr(data)[:60]}: {describe(error)}") from error
        return value


class Codecs:
    """The codecs of one registry.

    Attributes:
        records: The value types of the dataclasses that parameters are declared with, whose fields may need codecs.
    """

    def __init__(self) -> None:
        self.by_class: dict[type, Codec] = {}
        self.records: dict[type, RecordType] = {}
        self._read_without: set[type] = set()

    def add(self, codec: Codec, replace: bool) -> None:
        cls = codec.cls
        if not isinstance(cls, type):
            raise TypeError(f"a codec is for a class, not {cls!r}")
        if not (callable(codec.save) and callable(codec.load)):
            raise TypeError(f"the codec of {cls.__name__} needs functions as save and load")
        if is_built_in(cls):
            raise ValueError(f"{cls.__name__} is built in, and cannot have a codec")
        if cls in self.by_class and not replace:
            raise ValueError(f"{cls.__name__} has a codec already. To override it, pass replace=True")
        if any(issubclass(other, cls) for other in self._read_without):
            raise ValueError(f"register the codec of {cls.__name__} before whatever has a parameter of that type")
        self.by_class[cls] = codec

    def of(self, cls: type) -> Codec | None:
        """The codec of a class, or of its nearest base that has one."""
        return next((self.by_class[base] for base in cls.__mro__ if base in self.by_class), None)

    def note_read_without(self, hint: Any) -> None:
        """Note that a parameter uses these classes without a codec, so it is too late to register one for them."""
        if isinstance(hint, type):
            self._read_without.add(hint)
        for part in get_args(hint):
            self.note_read_without(part)


class Coded(ValueType):
    """A parameter of a class that has a codec. Each use of a constant gets a new instance."""

    def __init__(self, cls: type, codec: Codec) -> None:
        self.cls = cls
        self.load = replace(codec, cls=cls).value_of  # it may be the codec of a base class
        self.label = f"{'an' if cls.__name__[0] in 'AEIO' else 'a'} {cls.__name__}"

    def read(self, item: Item, reader: Reader) -> Any:
        if item.value is None:
            raise expected(item, self.label)
        errors = reader.errors
        data = Anything(computed=True).read(item, reader)
        if isinstance(data, Built):
            return Built(lambda parts: self.load(data.build(parts)), data.parts)
        literal = data.literal if isinstance(data, Converted) else data
        if reader.errors == errors:
            try:
                self.load(literal)
            except ValueError as error:
                raise Invalid(str(error), item.at) from None
        return Converted(literal, self)

    def convert(self, value: Any, ctx: BaseContext) -> Any:
        if value is None:
            raise self.refuse(value)
        return value if isinstance(value, self.cls) else self.load(value)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {"not": {"type": "null"}}
