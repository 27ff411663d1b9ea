"""Python's parser and compiler, for one thread at a time.

Python 3.11 keeps a single depth counter for all conversions of syntax trees, and a thread that is switched out in the
middle of one makes another fail with a `SystemError`.
"""

import ast
import threading
from types import CodeType
from typing import Any

_LOCK = threading.RLock()


def parse_python(text: str | bytes, mode: str = "exec") -> Any:
    with _LOCK:
        return ast.parse(text, mode=mode)


def compile_python(tree: ast.Module | ast.Expression, name: str) -> CodeType:
    with _LOCK:
        return compile(tree, name, "exec" if isinstance(tree, ast.Module) else "eval")
