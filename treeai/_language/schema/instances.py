"""Instances of registered classes: making one from its parameters, and saving and restoring its state."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Callable, Container, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

from treeai._core.diagnostics import SaveError, describe
from treeai._core.runtime import BaseContext, Data, Decoder, Encoder, Parameterized, Patch
from treeai._language.schema.annotations import annotations_of, is_class_variable, signature_of
from treeai._language.schema.reader import Ref
from treeai._language.schema.traits import Traits
from treeai._language.schema.values import Arguments, Built, Dynamic, Place, copied


class Linked:
    """A built-in whose state refers to other parts of the world, and so is more than its `saved` attributes."""

    def save_links(self, encode: Encoder, owner: str) -> Data:
        """More keys for the instance's part of a save."""
        raise NotImplementedError

    def restore_links(self, data: Data, decode: Decoder, ctx: BaseContext) -> None:
        """Take back what `save_links` gave, after the attributes."""
        raise NotImplementedError


def is_bare(cls: type[Any]) -> bool:
    """Whether an instance needs nothing but its parameters set on it."""
    is_dataclass = "__dataclass_fields__" in vars(cls)
    return cls.__init__ is Parameterized.__init__ and not is_dataclass and not _private_collections(cls)


def maker(cls: type[Any]) -> Callable[[Mapping[str, Any]], Any]:
    if "__dataclass_fields__" in vars(cls):
        return lambda values: cls(**values)

    def bare(values: Mapping[str, Any]) -> Any:
        instance = object.__new__(cls)
        for name, value in values.items():
            setattr(instance, name, value)
        return instance

    if is_bare(cls):
        return bare
    collections = _private_collections(cls)
    _, *taken = signature_of(cls.__init__).parameters.values()
    names = {p.name for p in taken}
    takes_all = any(p.kind is p.VAR_KEYWORD for p in taken)

    def initialised(values: Mapping[str, Any]) -> Any:
        instance = object.__new__(cls)
        _set(instance, {name: copied(default.copy()) for name, default in collections.items()} | dict(values))
        cls.__init__(instance, **{name: value for name, value in values.items() if takes_all or name in names})
        # What the designer wrote outranks a default that `__init__` sets.
        _set(instance, {name: value for name, value in values.items() if name not in names})
        return instance

    return initialised


def _set(instance: object, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        object.__setattr__(instance, name, value)  # it may derive from a frozen dataclass


def _private_collections(cls: type) -> dict[str, Any]:
    """Fields such as `_seen: list = []`, which Python would share among all instances."""
    return {
        name: default
        for base in cls.__mro__
        for name, hint in annotations_of(base).items()
        if name.startswith("_") and not is_class_variable(hint)
        if isinstance(default := getattr(cls, name, None), list | dict | set)
    }


def renew_constants(values: dict[str, Any], old: Arguments, new: Arguments) -> None:
    """After a reload, give each parameter that still has the old asset's constant the new asset's."""
    for name, constant in old.given.items():
        if name not in new.given:
            values.pop(name, None)
        elif name in values and values[name] is constant and not isinstance(new.given[name], Dynamic):
            values[name] = new.given[name]


def renew_names(values: dict[str, Any], new: Arguments, ctx: BaseContext, patch: Patch) -> None:
    """Point the parameters that were worked out on entry at the keys and the assets of an edited version."""
    for name, given in new.dynamic:
        if _is_outputs(given):
            values[name] = given.evaluate(ctx)
        elif isinstance(values.get(name), Ref) and (asset := patch.successor(values[name].asset)):
            values[name] = asset.reference


def _is_outputs(given: Any) -> bool:
    if isinstance(given, Built):
        return bool(given.parts.dynamic) and all(_is_outputs(part) for _, part in given.parts.dynamic)
    return isinstance(given, Place)


def attribute_names(cls: type) -> list[str]:
    """The attributes that a class's methods assign to `self`. If these change, an older instance cannot go on."""
    names = set()
    functions = (inspect.unwrap(one) for base in cls.__mro__ for one in vars(base).values() if inspect.isfunction(one))
    for code in (function.__code__ for function in functions if hasattr(function, "__code__")):
        for load, store in pairwise(step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"):
            owner = load.argval[-1:] if isinstance(load.argval, tuple) else (load.argval,)  # 3.13 loads two at once
            if store.opname == "STORE_ATTR" and owner == code.co_varnames[:1]:
                names.add(store.argval)
    return sorted(names)


class Outdated(Exception):
    """Why an instance from a save cannot go on with its class as that is now."""


class SavedClass:
    """How the instances of one class are saved and restored.

    Attributes:
        declared: For a built-in, the attributes that a save holds. One that is at its default is left out.
    """

    def __init__(self, cls: type[Any]) -> None:
        self._cls = cls
        self._has_own_state = cls.save_state is not Parameterized.save_state
        self._is_linked = issubclass(cls, Linked)
        self._slots = [name for base in cls.__mro__ for name in vars(base).get("__slots__", ())]
        self._number: int | None = None
        self.declared = Traits.of(cls).saved

    @cached_property
    def _names(self) -> list[str]:
        return attribute_names(self._cls)

    def attributes(self, instance: object) -> Mapping[str, Any]:
        if not self._slots:
            return vars(instance)
        return {name: getattr(instance, name) for name in self._slots if hasattr(instance, name)} | vars(instance)

    def save(self, instance: Any, parameters: Container[str], encode: Encoder, owner: str) -> Data:
        """All but an instance's parameters: its `save_state`, its declared attributes, or else all its attributes."""
        if self._has_own_state:
            return {"state": encode.value(instance.save_state(), f"the state of {owner}")}
        own = {}
        if self.declared is not None:
            for name, default in self.declared.items():
                value = getattr(instance, name, default)
                if type(value) is not type(default) or value != default:
                    own[name] = value
            data = {"attributes": encode.entries(own, owner)} if own else {}
            return data | instance.save_links(encode, owner) if self._is_linked else data
        if self._number is None:
            self._number = encode.once("classes", self._cls, lambda: self._names)
        for name, value in self.attributes(instance).items():
            if name not in parameters:
                own[name] = value
        try:
            return {"attributes": encode.entries(own, owner), "class": self._number} if own else {"class": self._number}
        except SaveError as error:
            raise SaveError(f"{error}. Give {self._cls.__name__} save_state() and restore_state()") from None

    def restore(self, instance: Any, data: Data, decode: Decoder, ctx: BaseContext) -> None:
        """Give an instance its state. If its class has changed too much, restore what fits and raise `Outdated`."""
        saved = decode.entries(data["attributes"], ctx) if "attributes" in data else {}
        if self.declared is None:
            _set(instance, saved)
        else:
            for name, default in self.declared.items():
                object.__setattr__(instance, name, saved[name] if name in saved else copied(default))
        if "state" in data:
            state = decode.value(data["state"], ctx)
            try:
                instance.restore_state(ctx, state)
            except Exception as error:
                raise Outdated(f"its restore_state() failed: {describe(error)}") from error
        if self._is_linked:
            instance.restore_links(data, decode, ctx)
        is_other_class = "class" in data and decode.world["classes"][data["class"]] != self._names
        if is_other_class or ("state" in data) != self._has_own_state:
            raise Outdated("its class keeps other attributes now")


def save_state(instance: Parameterized, parameters: Container[str], encode: Encoder, owner: str) -> Data:
    saved: SavedClass = encode.memo[SavedClass][type(instance)]
    return saved.save(instance, parameters, encode, owner)


def restore_state(instance: Parameterized, data: Data, decode: Decoder, ctx: BaseContext) -> None:
    decode.memo[SavedClass][type(instance)].restore(instance, data, decode, ctx)
