"""The page of warnings."""

import ast
import inspect
import re
from collections.abc import Iterator

from scripts.reference.markdown import prose, texts_after_assignments
from treeai._core.diagnostics import Code
from treeai._tools.importer.topics import Topic

INTRODUCTION = """\
A warning says that something is valid, but probably not what was meant. It never stops a load or fails a scenario. Only
`treeai validate --strict` fails on one. Each ends with its code, which is `Diagnostic.code` in Python and `code` in
`--json`. Codes do not change between releases.

To silence a warning, end the line that it names with a comment: `# treeai: ignore[unused-key, plain-text]`. That holds
while loading and while running. A warning that names no line cannot be silenced, and neither can an error."""

_SECTION_OR_CODE = re.compile(r"^((?:    # .*\n)+)|^    ([A-Z_]+) = ", re.MULTILINE)


def page() -> Iterator[str]:
    yield from ("# Warnings", INTRODUCTION)
    for enum in (Code, Topic):
        source = inspect.getsource(enum)
        texts = texts_after_assignments(ast.parse(source).body[0].body)
        for comment, name in _SECTION_OR_CODE.findall(source):
            if comment:
                title, _, text = prose(comment.replace("    # ", "")).partition(": ")
                yield from (f"## {title}", text)
            else:
                meaning, cure = texts[name].split("Cure:")
                yield f"### `{getattr(enum[name], 'code', enum[name])}`"
                yield from (prose(meaning), f"**Cure:** {prose(cure)}")
