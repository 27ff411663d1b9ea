"""Instances of registered classes: making one from its parameters, and saving and restoring its state."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Callable, Container, Mapping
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
            values[name] = Ref(asset.family, asset.name, asset.at, asset)


def _is_outputs(given: Any) -> bool:
    if isinstance(given, Built):
        return bool(given.parts.dynamic) and all(_is_outputs(part) for _, part in given.parts.dynamic)
    return isinstance(given, Place)


def attributes_of(instance: object) -> dict[str, Any]:
    slots = (name for cls in type(instance).__mro__ for name in vars(cls).get("__slots__", ()))
    return {name: getattr(instance, name) for name in slots if hasattr(instance, name)} | vars(instance)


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


def _has_own_state(instance: Parameterized) -> bool:
    return type(instance).save_state is not Parameterized.save_state


def save_state(instance: Parameterized, parameters: Container[str], encode: Encoder, owner: str) -> Data:
    """All but an instance's parameters: its `save_state`, its declared attributes, or else all its attributes."""
    cls = type(instance)
    if _has_own_state(instance):
        return {"state": encode.value(instance.save_state(), f"the state of {owner}")}
    if (declared := Traits.of(instance).saved) is not None:
        data = {
            "attributes": encode.entries(
                {name: getattr(instance, name, default) for name, default in declared.items()}, owner
            )
        }
        return data | instance.save_links(encode, owner) if isinstance(instance, Linked) else data
    own = {name: value for name, value in attributes_of(instance).items() if name not in parameters}
    try:
        attributes = encode.entries(own, owner)
    except SaveError as error:
        raise SaveError(f"{error}. Give {cls.__name__} save_state() and restore_state()") from None
    return {"attributes": attributes, "class": encode.once("classes", cls, lambda: attribute_names(cls))}


class Outdated(Exception):
    """Why an instance from a save cannot go on with its class as that is now."""


def restore_state(instance: Parameterized, data: Data, decode: Decoder, ctx: BaseContext) -> None:
    """Give an instance its saved state. If its class has changed too much, restore what fits and raise `Outdated`."""
    state = decode.value(data.get("state"), ctx)
    saved = decode.entries(data.get("attributes", {}), ctx)
    declared = Traits.of(instance).saved
    if declared is not None:
        saved = {name: saved.get(name, copied(default)) for name, default in declared.items()}
    _set(instance, saved)
    try:
        if "state" in data:
            instance.restore_state(ctx, state)
    except Exception as error:
        raise Outdated(f"its restore_state() failed: {describe(error)}") from error
    if isinstance(instance, Linked):
        instance.restore_links(data, decode, ctx)
    is_other_class = "class" in data and decode.world["classes"][data["class"]] != decode.once(
        type(instance), attribute_names
    )
    if is_other_class or ("state" in data) != _has_own_state(instance):
        raise Outdated("its class keeps other attributes now")
