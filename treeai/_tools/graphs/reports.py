"""A diff as text, Markdown, plain data and a graph."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from treeai._core.diagnostics import escaped
from treeai._tools.graphs.changes import AssetDiff, Change
from treeai._tools.graphs.mermaid import to_mermaid
from treeai._tools.graphs.model import model

if TYPE_CHECKING:
    from treeai._tools.graphs.model import Graph

SIGNS = {"added": "+", "removed": "-", "moved": ">", "renamed": "!", "changed": "!"}  # a diff block colours all but >
_MOST_NODES_IN_MARKDOWN = 80  # a larger graph is unreadable in a pull request, whose size is limited too


def diff_graph(diffs: Sequence[AssetDiff]) -> Graph:
    """One graph of the assets that differ, or of all if none does."""
    graph = model((diff.merged for diff in _differing(diffs) or diffs), "diff")
    graph.graph["is_diff"] = True
    return graph


def as_text(diffs: Sequence[AssetDiff]) -> str:
    blocks = ["\n".join([escaped(f"{d.asset.kind} {d.asset.name}"), *_lines(d)]) for d in _differing(diffs)]
    return "\n\n".join([*blocks, _summary(diffs)]) + "\n"


def as_markdown(diffs: Sequence[AssetDiff]) -> str:
    blocks = [f"**{_summary(diffs)}**"]
    for diff in _differing(diffs):
        blocks += [f"### {_code(diff.asset.kind)} {_code(diff.asset.name)}", _fenced("diff", "\n".join(_lines(diff)))]
        if 1 < len(graph := diff_graph([diff])) <= _MOST_NODES_IN_MARKDOWN:
            blocks += ["<details><summary>Graph</summary>", _fenced("mermaid", to_mermaid(graph)), "</details>"]
    return "\n\n".join(blocks) + "\n"


def as_data(diffs: Sequence[AssetDiff], file_name: Callable[[str], str]) -> dict[str, Any]:
    assets = [
        {
            "kind": diff.asset.kind,
            "name": diff.asset.name,
            "change": diff.verb,
            "changes": [_change_data(change, file_name) for change in diff.changes],
        }
        for diff in _differing(diffs)
    ]
    counts = _counts(diffs)
    counts["changed"] += counts.pop("renamed")  # scripts know four verbs, so a rename is a change of a name
    return {"same": not assets, "counts": counts, "assets": assets}


def _change_data(change: Change, file_name: Callable[[str], str]) -> dict[str, Any]:
    place = {"file": file_name(change.at.file), "line": change.at.line} if change.at else {}
    data: dict[str, Any] = {"change": change.verb, "path": list(change.path), **place}
    if change.renamed:
        data |= {"change": "changed", "renamed": change.renamed}
    if change.positions:
        old, new = change.positions
        return data | {"old_path": list(change.old_path), "old_position": old, "position": new}
    if change.edits:
        return data | {"edits": [edit._asdict() for edit in change.edits]}
    return data | {"contents": list(change.contents)}


def _differing(diffs: Sequence[AssetDiff]) -> list[AssetDiff]:
    return [diff for diff in diffs if diff.changes]


def _counts(diffs: Sequence[AssetDiff]) -> dict[str, int]:
    counts = Counter[str](change.verb for diff in diffs for change in diff.changes)
    return {verb: counts[verb] for verb in SIGNS}


def _summary(diffs: Sequence[AssetDiff]) -> str:
    return ", ".join(f"{count} {verb}" for verb, count in _counts(diffs).items() if count) or "no changes"


def _lines(diff: AssetDiff) -> Iterator[str]:
    for change in diff.changes:
        sign = SIGNS[change.verb]
        if change.renamed:
            old = _path([*change.path[:-1], change.edits[0].old or ""])
            yield escaped(f"{sign} renamed {change.renamed} {old} → {change.edits[0].new}")
            continue
        yield escaped(f"{sign} {change.verb:8}{_path(change.path) or diff.asset.name}")
        yield from (escaped(f"{sign}           {line}") for line in _particulars(change))


def _particulars(change: Change) -> Sequence[str]:
    if change.positions:
        old, new = change.positions
        is_within = change.old_path[:-1] == change.path[:-1] and old != new
        return [f"from place {old} to place {new}" if is_within else f"from {_path(change.old_path)}"]
    if change.edits:
        return [f"{edit.key}: {edit.text}" for edit in change.edits]
    return () if change.contents == change.path[-1:] else change.contents


def _path(words: Sequence[str]) -> str:
    return " / ".join(words)


def _backticks(text: str, fewest: int) -> str:
    """A fence of more backticks than the text has in a row, so that nothing in the text ends the code."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    ticks = _backticks(text, 1)
    space = " " * ("`" in text)
    return f"{ticks}{space}{escaped(text)}{space}{ticks}"


def _fenced(language: str, text: str) -> str:
    fence = _backticks(text, 3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
