"""The custom nodes of py_trees' XML, which has no models. Their ports are read from their classes, or else guessed."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

from treeai._core.diagnostics import asset_error, unknown
from treeai._language.schema.catalog import Extension
from treeai._tools.importer.literals import key_in, number_in
from treeai._tools.importer.node_context import NodeContext
from treeai._tools.importer.signatures import Port, Signature
from treeai._tools.importer.topics import Topic

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "text"}


@dataclass
class _TypedPort(Port):
    """A port or a constructor's argument, whose literals py_trees converts to its `hint`."""

    hint: Any = None

    def value(self, text: str) -> Any:
        from py_trees.ports_utils import convert_str_to_type

        with suppress(ValueError):
            # For a `type`, py_trees would import the module that the text names.
            return text if self.hint is type else _plain(convert_str_to_type(text, self.hint)[1], text)
        return None


def _plain(value: Any, text: str) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item, text) for item in value]
    return value.name.lower() if isinstance(value, Enum) else value if type(value) in _TYPES else text


class _GuessedPort(Port):
    """An input of unknown type. Text that is spelled just as a number or a boolean is one."""

    def value(self, text: str) -> Any:
        number = number_in(text)
        if number is not None and math.isfinite(number) and str(number) == text:
            return number
        return {"true": True, "false": False}.get(text.lower(), text)


def signature_of(ctx: NodeContext) -> Signature:
    """The signature of a custom node, with a port for each of this use's attributes."""
    signatures = ctx.conversion.signatures
    if ctx.id not in signatures.by_id:
        signatures.by_id[ctx.id] = _new_signature(ctx, signatures.registered.get(ctx.id))
    signature = signatures.by_id[ctx.id]
    new = ctx.unread.keys() - signature.ports.keys()
    if signature.is_from_code:
        _check_attributes(ctx, signature, signatures.registered[ctx.id])
    signature.learn(ctx.element, ctx.unread)
    for name, text in ctx.unread.items():
        port = signature.ports[name]
        if name in new and port.direction == "in":
            signature.ports[name] = _GuessedPort(**vars(port))
        elif port.type == "text" and (key := key_in(text, name)):
            ctx.keys.is_text_operand(key)  # so that a subtree which is given "3" for it gets text
    return signature


def _check_attributes(ctx: NodeContext, signature: Signature, registered: Extension) -> None:
    """A class cannot be widened as a model can, so what it refuses is an error, as in py_trees."""
    taken = registered.parameters.by_key
    for name, text in ctx.unread.items():
        if name not in taken:
            raise asset_error(f"{ctx.id} has an {unknown('attribute', name, taken)}", ctx.element.at)
        port = signature.ports.get(name)
        if isinstance(port, _TypedPort) and text.strip() and key_in(text, name) is None and port.value(text) is None:
            raise asset_error(f"'{name}' of {ctx.id} is {port.cpp_type}, and cannot be '{text}'", ctx.element.at)


def _new_signature(ctx: NodeContext, registered: Extension | None) -> Signature:
    element = ctx.element
    signature = Signature(ctx.id, "Control" if element.children else "Action", element, False, ctx.id)
    behaviour = getattr(registered.code, "code", None) if registered else None
    if registered and hasattr(behaviour, "INPUT_PORTS") and not element.children:
        signature.ports = _ports_of(behaviour, registered)
        signature.is_modelled = signature.is_from_code = True
        signature.is_instant = registered.instant
    elif element.children:
        message = f"{ctx.id} has children, so it needs a control node of treeai's. Its py_trees class cannot be one"
        signature.remarks.append(element.warning(Topic.UNCONVERTED, message))
    else:
        message = f"no plugin registers {ctx.id}, so its ports and their types are guessed, and it is a long task"
        signature.remarks.append(element.warning(Topic.GUESSES, message))
    return signature


def _ports_of(behaviour: Any, registered: Extension) -> dict[str, Port]:
    from py_trees.ports_utils import collect_type_hints

    hints = {name: hint for name, hint in collect_type_hints(behaviour).items() if name in registered.parameters.by_key}
    hints |= {name: port.data_type for name, port in behaviour.input_ports().items()}
    inputs = {
        name: _TypedPort(name, "in", _TYPES.get(hint, "any"), getattr(hint, "__name__", str(hint)), hint=hint)
        for name, hint in hints.items()
    }
    return inputs | {name: Port(name, "out") for name in behaviour.output_ports()}
