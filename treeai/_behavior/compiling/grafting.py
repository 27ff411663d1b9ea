"""Finishing the syntax tree of generated code."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any


def graft(statements: list[Any], grafts: dict[str, ast.expr]) -> None:
    """Put expressions in place of the names that stand for them."""
    for statement in statements:
        for part in ("test", "value"):
            mark = getattr(statement, part, None)
            if isinstance(mark, ast.Name) and mark.id in grafts:
                setattr(statement, part, grafts[mark.id])
        for block in ("body", "orelse", "handlers"):
            graft(getattr(statement, block, []), grafts)


def put_on_one_line(module: ast.Module) -> None:
    """Python spends an instruction on each line that has only `try:` or `while True:`."""
    nodes: Iterator[Any] = ast.walk(module)
    for node in nodes:
        if isinstance(node, ast.stmt | ast.expr | ast.excepthandler | ast.arg | ast.keyword):
            node.lineno = node.end_lineno = 1
            node.col_offset = node.end_col_offset = 0
