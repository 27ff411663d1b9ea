"""From XML trees to treeai's: each node, with the conditions and labels that any node can have."""

from __future__ import annotations

from treeai._core.stack import reserve_stack
from treeai._interop import calls
from treeai._interop.controls import CONTROLS
from treeai._interop.decorators import ACTIONS, DECORATORS
from treeai._interop.keys import Board
from treeai._interop.library import SUBTREES, Library, Source
from treeai._interop.scripts import Unkept
from treeai._interop.signatures import Signatures
from treeai._interop.site import Conversion, Converted, Site
from treeai._interop.steps import Step, followed, opposite, unless
from treeai._interop.survey import Survey
from treeai._interop.yaml_text import literal

STANDARD = CONTROLS | DECORATORS | ACTIONS
_PRECONDITIONS = ("_failureIf", "_successIf", "_skipIf", "_while")  # in the order in which they are checked
_POSTCONDITIONS = ("_onSuccess", "_onFailure", "_post", "_onHalted")
_LEVELS_A_NODE = 8  # with all its conditions, one XML node can become this many


def convert(library: Library, signatures: Signatures, survey: Survey) -> dict[Source, Converted]:
    reserve_stack(max((tree.element.depth for tree in library.trees), default=0) * _LEVELS_A_NODE)
    conversion = Conversion(library, signatures, _node)
    for tree in library.trees:
        site = Site(tree.element.children[0], True, Board(tree, survey), conversion)
        root = _node(site)
        if site.skips and not tree.is_called:
            root.remarks.append(site.element.warning("treeai has no SKIPPED, so if the whole tree skips, it succeeds"))
        site.board.close()
        conversion.trees[tree] = Converted(site.board, root, site.skips)
    return conversion.trees


def _node(site: Site) -> Step:
    labels = {"name": site.unread.pop("name", ""), "description": site.unread.pop("_description", "")}
    scripts = {name: site.unread.pop(name, "") for name in (*_PRECONDITIONS, *_POSTCONDITIONS)}
    step = _body(site).labelled({key: literal(text) for key, text in labels.items() if text not in ("", site.id)})
    step = _with_conditions(site, step, {name: code for name, code in scripts.items() if code.strip()})
    for name, value in site.unread.items():
        site.warn(f'{site.id} has no attribute {name}="{value}", so it is left out')
    step.remarks[:0] = site.remarks
    return step


def _body(site: Site) -> Step:
    signatures, attributes = site.conversion.signatures, dict(site.unread)
    if site.element.tag in SUBTREES:
        return calls.subtree(site)
    if site.id not in STANDARD:
        return calls.custom(site, signatures.of(site.id, site.element))
    if site.id not in CONTROLS:
        count = 1 if site.id in DECORATORS else 0
        site.expect_children(count, count)
    try:
        return STANDARD[site.id](site)
    except Unkept as reason:
        site.unread = attributes
        site.warn(f"this {site.id} cannot be converted: {reason}. It became a task, which needs code")
        return calls.custom(site, signatures.stand_in(site.id, site.element, is_instant=site.id in ACTIONS))


def _with_conditions(site: Site, step: Step, scripts: dict[str, str]) -> Step:
    """Post-conditions follow `_failureIf` and `_successIf`, but not a skip."""
    has_post = bool(scripts.keys() & {"_onSuccess", "_onFailure", "_post"})
    skips, decides = scripts.keys() & {"_skipIf", "_while"}, scripts.keys() & {"_failureIf", "_successIf"}
    if has_post and site.skips:
        site.skip_differs("runs its post-conditions")
    if has_post and skips and decides:
        site.warn(f"{min(skips)} is checked before {min(decides)} here, and after it in BehaviorTree.CPP")
    if "_onHalted" in scripts:
        site.warn(
            f'_onHalted="{scripts["_onHalted"]}" is left out: only a task\'s own exit runs when it is interrupted'
        )
    site.skips |= bool(skips)
    if not has_post:
        return _decided(site, _skippable(site, step, scripts), scripts)
    on_success, on_failure = (
        [part for name in (own, "_post") if name in scripts for part in site.statements(scripts[name])]
        for own in ("_onSuccess", "_onFailure")
    )
    return _skippable(site, followed(_decided(site, step, scripts), on_success, on_failure), scripts)


def _skippable(site: Site, step: Step, scripts: dict[str, str]) -> Step:
    if "_while" in scripts:
        step = unless(opposite(site.test(scripts["_while"])), site.skip_as, step, always=True)
    return unless(site.test(scripts["_skipIf"]), site.skip_as, step) if "_skipIf" in scripts else step


def _decided(site: Site, step: Step, scripts: dict[str, str]) -> Step:
    for name, result in (("_successIf", True), ("_failureIf", False)):
        if name in scripts:
            step = unless(site.test(scripts[name]), result, step)
    return step
