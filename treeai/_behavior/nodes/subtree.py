"""Calling another tree, with a blackboard of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from treeai._behavior.nodes.definitions import Node, Tree
from treeai._behavior.nodes.traits import Keyword, forever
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
    if not isinstance(op, SubtreeOp):  # its tree is worked out on entry
        out.tick(op)
        return
    out.enter(op)
    out.write(f"r = s[{op.memory_slot}].tick()", f"if r is not R: s[{op.slot}] = None")


@Keyword(
    shorthand="tree",
    calls="tree",
    check=lambda node, reader: reader.later.append(lambda: _check_keys(node, reader)),
    saved={},
    ends_last=True,
    inline=_inline_subtree,
    rests=forever,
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
