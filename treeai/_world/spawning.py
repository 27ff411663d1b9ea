"""Checking and furnishing an actor that is about to be spawned."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from treeai._behavior.nodes.definitions import Tree
from treeai._core.actors import Actor, Roster, Tags, actor_id, bound_labels, is_entity, is_position_bound, set_label
from treeai._core.diagnostics import Code, normal, unknown
from treeai._core.runtime import Runtime
from treeai._language.schema.values import copied

_OTHER_NAMES = ("pos", "x", "rect", "transform", "location", "center")  # under which games keep a position


def free_id(roster: Roster, id: str | int | None, stem: str | None) -> str:
    if id is None:
        numbered = (f"{stem or 'actor'}_{roster.spawned + n}" for n in range(1, len(roster.by_id) + 2))
        return next(id for id in numbered if id not in roster.by_id)
    if actor_id(id) in roster.by_id:
        raise ValueError(f"there is an actor '{id}' already")
    return actor_id(id)


def label(actor: Actor, groups: Mapping[str, Any], tags: Tags) -> None:
    """Give an actor its team, squad, side and tags. One that is bound and not given is read off the body."""
    set_label(actor, "tags", tags)
    found = [bound.name for bound in bound_labels(actor) if not bound.is_declared]
    for grouping, name in groups.items():
        if name is not None and grouping not in found:
            setattr(actor, grouping, name)
    read_labels(actor, groups)


def read_labels(actor: Actor, given: Mapping[str, Any]) -> None:
    """Read the labels off a body. One that the body merely has, and has left empty, starts as it is `given`."""
    for bound in bound_labels(actor):
        bound.refresh(actor)
        if not bound.is_declared and getattr(actor, bound.name) is None:
            set_label(actor, bound.name, given[bound.name])


def warn_of_unused_labels(actor: Actor, runtime: Runtime) -> None:
    """Warn if a body has a team or a squad that treeai cannot read, and the actor has been given no other."""
    bound = [one.name for one in bound_labels(actor)]
    for name in (name for name in ("team", "squad") if name not in bound and getattr(actor, name) is None):
        value = None
        with suppress(Exception):
            value = getattr(actor.body, name)
        if value is not None:
            problem = f"'{actor}' has no {name}, since its body's is a {type(value).__name__} and no name"
            runtime.warn(Code.INVALID_BODY, f"{problem}. Say how to read one with treeai.Binding({name}=...)", actor)


def place(actor: Actor, position: Iterable[float], runtime: Runtime) -> None:
    """Put an actor at a position. Warns if its body seems to keep its place under another name."""
    body = actor.body
    if body is not None and not is_position_bound(actor) and not hasattr(actor, "_raw_position"):
        if is_entity(body):
            raise TypeError(f"the body of '{actor}' is only {body!r}, so its position needs a Binding(position=...)")
        if other := next((name for name in _OTHER_NAMES if hasattr(body, name)), None):
            where = {"x": ("x", "y"), "rect": "rect.center", "transform": "transform.position"}.get(other, other)
            advice = f"If that is its place, use binding=treeai.Binding(position={where!r})"
            runtime.warn(
                Code.UNBOUND_POSITION, f"the body of '{actor}' gets a `position` beside its `{other}`. {advice}", actor
            )
    actor.position = position


def check_keys(values: Mapping[str, Any], tree: Tree | None) -> None:
    for key in values:
        if tree is None:
            raise ValueError("an actor without a brain has no blackboard")
        if normal(key) not in tree.blackboard.given:
            raise LookupError(unknown("blackboard key", key, tree.blackboard.given))


def initialize(actor: Actor, defaults: Mapping[str, Any], own: Mapping[str, Any]) -> None:
    lacking = {name: value for name, value in defaults.items() if not hasattr(actor, name)}
    for name, value in (*lacking.items(), *own.items()):
        setattr(actor, normal(name), copied(value))
