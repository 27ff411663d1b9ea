"""A hosted behaviour's use of py_trees' blackboard: its ports, and the clients that it leaves behind."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Optional

from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard, Client, KeyMetaData
from py_trees.decorators import ForEach
from py_trees.ports import PortsMixin

from treeai._behavior.hosting.builders import names_in
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.containers import Maybe
from treeai._language.schema.fields import REQUIRED, Field
from treeai._language.schema.hints import type_of
from treeai._language.schema.value_type import ValueType
from treeai._language.schema.values import Output

PORTS_NAMESPACE = "/treeai/"


def port_fields(cls: type[PortsMixin], codecs: Codecs) -> dict[str, Field]:
    """An input port takes a value, and an output port a key of the tree's blackboard."""
    methods = (member for base in cls.__mro__ if base is not PortsMixin for member in vars(base).values())
    names = {name for method in methods if inspect.isfunction(method) for name in names_in(method.__code__)}
    relies_on_yaml = "get_input" in names and "setup_ports" not in names
    fields = {}
    for name, port in cls.input_ports().items():
        is_needed = relies_on_yaml and port.required and not port.has_default
        # An expression that gives null leaves such a port without data, as an unset key does in py_trees.
        value_type = _input_type(port.data_type if is_needed else Optional[port.data_type], codecs)  # noqa: UP045
        default = REQUIRED if is_needed else port.default_value
        fields[name] = Field(name, name, value_type if is_needed else Maybe(value_type), default, port.description)
    for name, port in cls.output_ports().items():
        fields[name] = Field(name, name, Maybe(type_of(Output, True)), None, port.description)
    return fields


def _input_type(hint: Any, codecs: Codecs) -> ValueType:
    try:
        return type_of(hint, True, codecs)
    except TypeError:
        codecs.note_read_without(hint)
        return type_of(Any, True)


def set_up_ports(node: Behaviour) -> None:
    """Give each port a key of its own, unless the behaviour's maker has connected them."""
    if isinstance(node, PortsMixin):
        try:
            _ = node.blackboard_client
        except RuntimeError:
            node.setup_ports({port: _own_namespace(node) + port for port in node.input_ports() | node.output_ports()})


def _own_namespace(node: Behaviour) -> str:
    return f"{PORTS_NAMESPACE}{node.id}/"


def connect_ports(node: PortsMixin, values: Mapping[str, Any]) -> None:
    """Store the inputs of an entry, and pass each output on to its `Output` as it is written."""
    client = node.blackboard_client
    outputs = {port: output for port, output in values.items() if port in node.output_ports() and output is not None}
    for port in values.keys() & node.input_ports().keys():
        key = client.remappings[client.absolute_name(port)]
        if values[port] is not None:
            Blackboard.set(key, values[port])
        elif key.startswith(_own_namespace(node)):
            Blackboard.unset(key)

    def write(name: str, value: Any, overwrite: bool = True) -> bool:
        is_written = Client.set(client, name, value, overwrite)
        if is_written and name in outputs:
            outputs[name].set(value)
        return is_written

    if "set" not in vars(client):
        for port in filter(client.exists, outputs):  # defaults, and what `setup` wrote
            outputs[port].set(client.get(port))
    vars(client)["set"] = write  # a client takes any attribute that is assigned for a key


def release_clients(node: Behaviour) -> None:
    """Unregister a behaviour's clients, which the process-wide blackboard would keep, and leave what they stored."""
    for client in [*node.blackboards, *([node.blackboard] if isinstance(node, ForEach) else [])]:
        # Not `unregister`: it raises for a key with two kinds of access, and when it is called twice.
        for key, stored in dict(client.remappings).items():
            with suppress(KeyError):  # the game has cleared the blackboard
                client.unregister_key(key, clear=False)
            if stored.startswith(_own_namespace(node)):
                Blackboard.unset(stored)
            elif stored in Blackboard.storage:
                Blackboard.metadata.setdefault(stored, KeyMetaData())  # or `Blackboard.keys` would miss it
        Blackboard.clients.pop(client.id(), None)
