"""Errors and warnings, and the words that they are made of."""

from treeai._core.diagnostics.errors import (
    AssetError,
    Diagnostic,
    Error,
    HasProperties,
    Ignore,
    Location,
    OrderError,
    RunError,
    SaveError,
    asset_error,
    describe,
    is_ignored,
    is_library,
    python_line,
    warning,
)
from treeai._core.diagnostics.escaping import CONTROL, escaped, escaped_lines, escaping_logger
from treeai._core.diagnostics.limits import DEEPEST, MOST_NODES, reserve_stack
from treeai._core.diagnostics.names import (
    closest,
    common_start,
    counted,
    listed,
    loose,
    normal,
    printable,
    some,
    unknown,
)
from treeai._core.diagnostics.typos import Spellings, is_typo
from treeai._core.diagnostics.warning_codes import Code
