"""From XML trees to treeai's: each node, with the conditions and labels that any node can have."""

from __future__ import annotations

from treeai._core.diagnostics import reserve_stack
from treeai._tools.importer import calls, py_trees_nodes
from treeai._tools.importer.controls import CONTROLS
from treeai._tools.importer.decorators import ACTIONS, DECORATORS
from treeai._tools.importer.key_analysis import KeyAnalysis
from treeai._tools.importer.keys import TreeKeys
from treeai._tools.importer.library import SUBTREES, Library, XmlTree
from treeai._tools.importer.literals import key_in
from treeai._tools.importer.matching import BLACKBOARD_CHECKS, SWITCHES
from treeai._tools.importer.node_context import Conversion, Converted, NodeContext
from treeai._tools.importer.pruning import linked_keys, prune, used_keys
from treeai._tools.importer.scripts import Unsupported
from treeai._tools.importer.signatures import Signatures
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.versions import Version
from treeai._tools.importer.yaml_nodes import YamlNode, opposite, unless, with_handlers
from treeai._tools.importer.yaml_text import literal

_CONVERTERS = CONTROLS | SWITCHES | BLACKBOARD_CHECKS | DECORATORS | ACTIONS
_IN_VERSION_3 = {
    *SWITCHES,
    *BLACKBOARD_CHECKS,
    *("Sequence", "SequenceStar", "ReactiveSequence", "Fallback", "ReactiveFallback", "Parallel"),
    *("IfThenElse", "WhileDoElse", "Inverter", "ForceSuccess", "ForceFailure", "Timeout", "Delay"),
    *("Repeat", "RetryUntilSuccessful", "RetryUntilSuccesful", "KeepRunningUntilFailure"),
    *("AlwaysSuccess", "AlwaysFailure", "SetBlackboard"),
}
_PRECONDITIONS = ("_failureIf", "_successIf", "_skipIf", "_while")  # in the order in which they are checked
_POSTCONDITIONS = ("_onSuccess", "_onFailure", "_post", "_onHalted")
_LEVELS_A_NODE = 8  # with all its conditions, one XML node can become this many


def standard_nodes(version: Version) -> set[str]:
    """Return the IDs of a release's own nodes. Any other is a custom node there."""
    if version.major == 3:
        return _IN_VERSION_3
    return _CONVERTERS.keys() - BLACKBOARD_CHECKS.keys() - (set() if version.has_try_catch else {"TryCatch"})


def convert(library: Library, signatures: Signatures, analysis: KeyAnalysis) -> dict[XmlTree, Converted]:
    reserve_stack(max((tree.element.depth for tree in library.trees), default=0) * _LEVELS_A_NODE)
    conversion = Conversion(library, signatures, _node)
    for tree in library.trees:
        conversion.trees[tree] = _tree(tree, TreeKeys(tree, analysis), conversion)
    linked = linked_keys(converted.root for converted in conversion.trees.values())
    for tree, converted in conversion.trees.items():
        converted.keys.keep_only(converted.used | linked.get(tree.name, set()))
        converted.keys.close()
    return conversion.trees


def _tree(tree: XmlTree, keys: TreeKeys, conversion: Conversion) -> Converted:
    ctx = NodeContext(tree.element if tree.is_missing else tree.element.children[0], True, keys, conversion)
    root = calls.missing_tree(ctx) if tree.is_missing else _node(ctx)
    prune(root)
    used = used_keys(root)
    keys.keep_only(used)
    if not tree.is_called:
        if ctx.skips:
            message = "treeai has no SKIPPED, so if the whole tree skips, it succeeds"
            root.remarks.append(ctx.element.warning(Topic.FLOW, message))
        for port, text in conversion.library.defaults(tree).items():
            if key_in(text, port) is None and not keys.set_default(port, text):
                root.remarks.append(f"Nothing uses the port '{port}', whose default is: {text}")
            elif tree.document.is_py_trees and key_in(text, port) not in (None, port):
                message = f"'{port}' is another name for {text} in py_trees. Here the two are different keys"
                root.remarks.append(tree.element.warning(Topic.VALUES, message))
    return Converted(keys, root, ctx.skips, used)


def _node(ctx: NodeContext) -> YamlNode:
    if ctx.keys.tree.document.is_py_trees:
        return py_trees_nodes.convert(ctx)
    labels = {"name": ctx.unread.pop("name", ""), "description": ctx.unread.pop("_description", "")}
    scripts = {name: ctx.unread.pop(name, "") for name in (*_PRECONDITIONS, *_POSTCONDITIONS)}
    node = _body(ctx).labelled({key: literal(text) for key, text in labels.items() if text not in ("", ctx.id)})
    node.source = ctx.element
    node = _with_conditions(ctx, node, {name: code for name, code in scripts.items() if code.strip()})
    for name, value in ctx.unread.items():
        # Editors keep their own notes in attributes that start with an underscore, and the library ignores them.
        topic = Topic.UNUSED if name.startswith("_") else Topic.UNCONVERTED
        ctx.warn(topic, f'{ctx.id} has no attribute {name}="{value}", so it is left out')
    node.remarks[:0] = ctx.remarks
    return node


def _body(ctx: NodeContext) -> YamlNode:
    signatures = ctx.conversion.signatures
    attributes = dict(ctx.unread)
    if ctx.element.tag in SUBTREES:
        return calls.subtree(ctx)
    if ctx.id not in standard_nodes(ctx.version) or ctx.id in signatures.overridden:
        return calls.custom(ctx, signatures.of(ctx.id, ctx.element))
    if ctx.id in DECORATORS or ctx.id in ACTIONS:
        count = 1 if ctx.id in DECORATORS else 0
        ctx.expect_children(count, count)
    try:
        return _CONVERTERS[ctx.id](ctx)
    except Unsupported as reason:
        ctx.unread = attributes
        ctx.warn(Topic.UNCONVERTED, f"this {ctx.id} cannot be converted: {reason}. It became a task, which needs code")
        return calls.custom(ctx, signatures.placeholder(ctx.id, ctx.element, is_instant=ctx.id in ACTIONS))


def _with_conditions(ctx: NodeContext, node: YamlNode, scripts: dict[str, str]) -> YamlNode:
    """Add a node's pre- and post-conditions. The latter follow `_failureIf` and `_successIf`, but not a skip."""
    has_post = bool(scripts.keys() & {"_onSuccess", "_onFailure", "_post"})
    skips = scripts.keys() & {"_skipIf", "_while"}
    decides = scripts.keys() & {"_failureIf", "_successIf"}
    if has_post and ctx.skips:
        ctx.skip_differs("runs its post-conditions")
    if has_post and skips and decides:
        ctx.warn(Topic.FLOW, f"{min(skips)} is checked before {min(decides)} here, and after it in BehaviorTree.CPP")
    if "_onHalted" in scripts:
        ctx.warn(
            Topic.UNCONVERTED,
            f'_onHalted="{scripts["_onHalted"]}" is left out: only a task\'s own exit runs when it is interrupted',
        )
    ctx.skips |= bool(skips)
    if not has_post:
        return _decided(ctx, _skippable(ctx, node, scripts), scripts)
    on_success, on_failure = (
        [part for name in (own, "_post") if name in scripts for part in ctx.statements(scripts[name])]
        for own in ("_onSuccess", "_onFailure")
    )
    return _skippable(ctx, with_handlers(_decided(ctx, node, scripts), on_success, on_failure), scripts)


def _skippable(ctx: NodeContext, node: YamlNode, scripts: dict[str, str]) -> YamlNode:
    if "_while" in scripts:
        node = unless(opposite(ctx.test(scripts["_while"])), ctx.skip_as, node, always=True)
    return unless(ctx.test(scripts["_skipIf"]), ctx.skip_as, node) if "_skipIf" in scripts else node


def _decided(ctx: NodeContext, node: YamlNode, scripts: dict[str, str]) -> YamlNode:
    for name, result in (("_successIf", True), ("_failureIf", False)):
        if name in scripts:
            node = unless(ctx.test(scripts[name]), result, node)
    return node
