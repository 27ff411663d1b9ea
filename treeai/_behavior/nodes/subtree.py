"""Calling another tree, with a blackboard of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from treeai._behavior.nodes.definitions import Node, Tree
from treeai._behavior.nodes.traits import Keyword
from treeai._behavior.running.blackboards import own_keys
from treeai._behavior.running.control_ops import SubtreeOp
from treeai._behavior.running.runner import Branch
from treeai._core.diagnostics import unknown
from treeai._core.runtime import BaseContext, BaseControl
from treeai._core.status import Status
from treeai._language.schema.containers import MapOf
from treeai._language.schema.game_types import OutputKey
from treeai._language.schema.reader import Reader, Ref
from treeai._language.schema.references import AssetName
from treeai._language.schema.values import Place

if TYPE_CHECKING:
    from treeai._behavior.compiling.codegen import Writer
    from treeai._behavior.running.task_ops import TaskOp

_KEYED = ("with", "link")


class _Links(MapOf):
    computable = False


def _check_keys(node: Node, reader: Reader) -> None:
    tree = node.callee
    body = node.written.value[node.kind]
    copies, links = (entry.value if entry and isinstance(entry.value, dict) else {} for entry in map(body.get, _KEYED))
    if tree is None:
        return
    keys = tree.declared
    for key, entry in (*copies.items(), *links.items()):
        if key not in keys:
            message = unknown("blackboard key", key, keys).replace(f"'{key}'", f"'{key}' in '{tree.name}'", 1)
            reader.error(entry.key_at, message)
    for key in links.keys() & copies.keys():
        reader.error(links[key].key_at, f"'{key}' is in both 'with' and 'link'. It can be copied or shared, not both")


def _inline_subtree(out: Writer, op: TaskOp) -> None:
    if isinstance(op, SubtreeOp):
        out.enter(op, None if op.callee.asset.blackboard.dynamic else partial(_inline_enter, out, op))
        out.write(f"r = s[{op.memory_slot}].tick()")
    else:  # its tree is worked out on entry
        out.write(f"r = {out.enter(op)}.children[0].runner.tick()")
    out.write(f"if r is not R: s[{op.slot}] = None")


def _inline_enter(out: Writer, op: SubtreeOp, task: str) -> None:
    defaults = op.callee.asset.blackboard.given
    out.write(f"k = s[{op.memory_slot}].ctx", "k.event = c.event", "k = k.blackboard")
    out.write("if type(k) is not dict: k = k.own", "k.clear()", *[f"k |= {out.constant(defaults)}"] * bool(defaults))
    out.write(*[f"if {task}.with_: k |= {task}.with_"] * ("with_" in op.arguments.given))


@Keyword(
    shorthand="tree",
    calls="tree",
    check=lambda node, reader: reader.later.append(lambda: _check_keys(node, reader)),
    saved={},
    ends_last=True,
    inline=_inline_subtree,
    keeps_point=True,
)
class Subtree(BaseControl):
    """Runs another behavior tree or a state tree, whose blackboard is reset on each entry.

    Attributes:
        tree: The tree's name, or an expression that gives it on entry.
        with_: Values to copy into its keys on entry.
        link: Its keys that are the same as one of the caller's, for reading and writing.
    """

    children: Sequence[Branch]
    tree: Annotated[Ref[Tree], AssetName("tree")]
    with_: dict[str, Any] | None = None
    link: Annotated[Mapping[str, Place] | None, _Links(OutputKey())] = None

    def enter(self, ctx: BaseContext) -> None:
        inner = self.children[0].runner.ctx
        inner.event = ctx.event
        own = own_keys(inner)
        own.clear()
        defaults = self.tree.asset.blackboard
        own.update(defaults.evaluate(inner) if defaults.dynamic else defaults.given)
        if self.with_:
            own.update(self.with_)

    def tick(self, ctx: BaseContext) -> Status:
        return self.children[0].tick()
