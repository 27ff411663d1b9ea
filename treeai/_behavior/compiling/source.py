"""The Python source of one tree, as it is being written.

The skeleton is made from templates with numbered names in them. Expressions are grafted in as syntax trees, and every
other value is a global, so that no text from an asset is ever parsed as code. Nothing in it belongs to one world.

In the code, `self` is the runner, `c` its context, `b` its blackboard, `s` its slots, `run` its run and `now` the time;
`S`, `F` and `R` are the statuses.
"""

from __future__ import annotations

import ast
import keyword
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from treeai._behavior.running.decisions import NOTING_GLOBALS
from treeai._behavior.running.resuming import ASLEEP
from treeai._behavior.running.run import Abort
from treeai._behavior.running.task_ops import make_room
from treeai._core.status import FAILURE, RUNNING, SUCCESS
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.python import compile_python, parse_python
from treeai._language.schema.containers import Anything
from treeai._language.schema.values import Built, Computed, Dynamic, Output, Place, as_number, copied

NAMES = {SUCCESS: "S", FAILURE: "F", RUNNING: "R"}
_GLOBALS = {
    **{name: status for status, name in NAMES.items()},
    **{thing.__name__: thing for thing in (Abort, BaseException, Exception, Output, as_number, copied, make_room)},
    **{thing.__name__: thing for thing in (dict, float, getattr, id, len, max, setattr, type)},
    **NOTING_GLOBALS,
    "ASLEEP": ASLEEP,
    "containers": (list, dict),
    "inf": math.inf,
    "new": object.__new__,
    "refusals": (ValueError, LookupError),
}
_LOCALS = {
    "c": "self.ctx",
    "s": "self.slots",
    "b": "c.blackboard",
    "now": "run.runtime.time",
    "_visit": "run.trace.append",
    "_note": "run.notes.extend",
}


def is_word(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


class Source:
    def __init__(self) -> None:
        self.closing: list[str] = []  # lines that follow all the functions
        self._lines: list[str] = []
        self._globals: dict[str, Any] = dict(_GLOBALS)
        self._names: dict[int, str] = {}
        self._grafts: dict[str, ast.expr] = {}
        self._waiting: list[Callable[[], None]] = []
        self._indent = ""

    def write(self, *lines: str) -> None:
        self._lines.extend(self._indent + line for line in lines)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.write(header)
        self._indent += " "
        yield
        self._indent = self._indent[:-1]

    def new_name(self) -> str:
        name = f"g{len(self._globals)}"
        self._globals[name] = None
        return name

    def constant(self, value: Any) -> str:
        if id(value) not in self._names:
            name = self._names[id(value)] = self.new_name()
            self._globals[name] = value
        return self._names[id(value)]

    def graft(self, expression: CheckedExpression, tree: ast.expr) -> str:
        """A name that stands for a translation. It must be the whole of an `if`'s test or of an assigned value."""
        self._globals.update(expression.namespace)
        name = f"x{len(self._grafts)}"
        self._grafts[name] = tree
        return name

    def expression(self, expression: CheckedExpression, negated: bool = False) -> str:
        tree = expression.translate("b")
        return self.graft(expression, ast.UnaryOp(ast.Not(), tree) if negated else tree)

    def value(self, value: Any, variable: str) -> str:
        """Return the name that holds a parameter's value. If it is computed, write the lines that set `variable`."""
        if not isinstance(value, Dynamic):
            return self.constant(value)
        if isinstance(value, Computed):
            self.write(f"{variable} = {self.expression(value.expression)}")
            if isinstance(value.type, Anything):
                self.write(f"if type({variable}) in containers: {variable} = copied({variable})")
            else:
                self.write(f"try: {variable} = {self.constant(value.type.convert)}({variable}, c)")
                self.write(f"except refusals as e: raise {self.constant(value.refusal)}(e) from e")
        elif isinstance(value, Built):
            given = enumerate(value.parts.given.items())
            parts = [f"{self.constant(key)}: {self.value(part, f'{variable}_{index}')}" for index, (key, part) in given]
            is_done = value.build is dict and len(value.parts.dynamic) < 2  # one part alone needs no measuring
            self.write(f"{variable} = {'' if is_done else self.constant(value.of_parts)}({{{', '.join(parts)}}})")
        elif isinstance(value, Place):
            self.write(f"{variable} = Output({self.constant(value)}, c)")
        else:
            self.write(f"{variable} = {self.constant(value.evaluate)}(c)")
        return variable

    def function(self, parameters: str, write_body: Callable[[], None]) -> str:
        """Declare a function of the runner and `parameters`, and return its name. Its body is written later."""
        name = self.new_name()

        def write_function() -> None:
            with self.block(f"def {name}(self{parameters}):"):
                start = len(self._lines)
                grafts = len(self._grafts)
                write_body()
                used = set(re.findall(r"\w+", "\n".join(self._lines[start:])))
                parts = (part for tree in list(self._grafts.values())[grafts:] for part in ast.walk(tree))
                used.update(part.id for part in parts if isinstance(part, ast.Name))
                used.update(["c"] if "b" in used else [])
                loads = (f"; {local} = {source}" for local, source in _LOCALS.items() if local in used)
                self._lines.insert(start, f" run = self.run{''.join(loads)}")

        self._waiting.append(write_function)
        return name

    def compile(self, title: str) -> dict[str, Any]:
        """Write the functions that have been declared, and run the module. Returns its globals."""
        while self._waiting:
            self._waiting.pop()()
        module = parse_python("\n".join([*self._lines, *self.closing]))
        _graft(module.body, self._grafts)
        _put_on_one_line(module)
        exec(compile_python(module, title), self._globals)
        return self._globals


def _graft(statements: list[Any], grafts: dict[str, ast.expr]) -> None:
    """Put expressions in place of the names that stand for them."""
    for statement in statements:
        for part in ("test", "value"):
            mark = getattr(statement, part, None)
            if isinstance(mark, ast.Name) and mark.id in grafts:
                setattr(statement, part, grafts[mark.id])
        for block in ("body", "orelse", "handlers"):
            _graft(getattr(statement, block, []), grafts)


def _put_on_one_line(module: ast.Module) -> None:
    """Python spends an instruction on each line that has only `try:` or `while True:`."""
    nodes: Iterator[Any] = ast.walk(module)
    for node in nodes:
        if isinstance(node, ast.stmt | ast.expr | ast.excepthandler | ast.arg | ast.keyword):
            node.lineno = node.end_lineno = 1
            node.col_offset = node.end_col_offset = 0
