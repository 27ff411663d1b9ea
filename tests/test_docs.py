"""Runs the examples of the README and the manual: a page at a time, in order, starting in an empty folder.

- A `yaml` or `python` block whose first line is a comment with just a file name is written to that file.
- Any other `yaml` block must validate alone, and its scenarios must pass.
- Any other `python` block is executed, in a namespace that the page shares.
- In a `console` block, each `$` line is run, and the lines under it must appear in its output, in order. `...` matches
  anything. The command must succeed, unless those lines have `error`, `FAIL` or `FIND`. It must draw no warning
  that they do not show.
- `sh` and `text` blocks are not run.
"""

import contextlib
import importlib
import os
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
import types
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from treeai._tools.cli.main import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

FENCE = re.compile(r"^( *)(`{3,})(\w*)[^\n]*\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)\n")
WARNING_CODE = re.compile(r"warning: .*\[([a-z-]+)\]")
PROGRAMS = {"treeai": ["-m", "treeai"], "python": [], "pytest": ["-m", "pytest"]}


class Block(NamedTuple):
    line: int
    language: str
    text: str


def blocks_of(markdown):
    for fence in FENCE.finditer(markdown):
        yield Block(markdown.count("\n", 0, fence.start()) + 1, fence[3], textwrap.dedent(fence[4]))


def forget_modules_in(folder):
    """Takes the examples' own modules out of `sys.modules`, and returns them."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    importlib.invalidate_caches()
    return {name: sys.modules.pop(name) for name, file in files.items() if file and file.startswith(str(folder))}


def first_missing(shown, output):
    position = 0
    output = "\n".join(line.rstrip() for line in output.splitlines())
    for line in shown:
        for part in filter(None, map(str.strip, line.split("..."))):
            position = output.find(part, position)
            if position < 0:
                return line
            position += len(part)
    return None


class Page:
    def __init__(self, name, folder, monkeypatch):
        self.name, self.folder = name, folder.resolve()
        self.module = types.ModuleType("example")
        monkeypatch.chdir(self.folder)
        monkeypatch.setitem(sys.modules, "example", self.module)
        monkeypatch.setattr(sys, "path", ["", *sys.path])
        monkeypatch.setattr(sys, "dont_write_bytecode", True)  # a file may be rewritten within one second

    def run(self, markdown):
        try:
            for block in blocks_of(markdown):
                self.run_block(block)
        finally:
            forget_modules_in(self.folder)

    def run_block(self, block):
        at = f"{self.name}:{block.line}"
        if block.language in ("yaml", "python") and (named := FILE_NAME.match(block.text)):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(block.text, encoding="utf-8")
            forget_modules_in(self.folder)
        elif block.language == "yaml":
            self.check_assets(block.text, at)
        elif block.language == "python":
            exec(compile("\n" * block.line + block.text, self.name, "exec"), vars(self.module))
        elif block.language == "console":
            before, *sessions = re.split(r"^\$ ", block.text.replace("\\\n", " "), flags=re.MULTILINE)
            assert not before.strip(), f"{at}: a console block starts with '$ '"
            for session in sessions:
                command, *shown = session.splitlines()
                self.check_command(command, shown, at)

    def check_assets(self, text, at):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            Path("example.yaml").write_text(text, encoding="utf-8")
            has_tests = re.search(r"^expect:", text, re.MULTILINE)
            self.check_command(f"treeai {'test' if has_tests else 'validate'} example.yaml", [], at)

    def check_command(self, command, shown, at):
        status, output = self.execute(*shlex.split(command, comments=True))
        report = f"{at}: `{command}` exited with {status} and printed:\n{output}"
        assert status == 0 or any(re.search("error|FAIL|FIND", line) for line in shown), report
        assert set(WARNING_CODE.findall(output)) <= set(WARNING_CODE.findall("\n".join(shown))), report
        assert "Traceback (most recent call last)" not in output, report
        assert (missing := first_missing(shown, output)) is None, f"{report}\nwithout the line:\n{missing}"

    def execute(self, program, *arguments):
        if program == "cd":
            os.chdir(*arguments)
            return 0, ""
        if program == "treeai" and "sweep" not in arguments:  # a sweep starts processes of its own
            return self.execute_here(arguments)
        assert program in PROGRAMS, f"{self.name}: a console block cannot run '{program}'"
        done = subprocess.run(
            [sys.executable, "-B", *PROGRAMS[program], *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env={**os.environ, "PYTHONUTF8": "1"},
            timeout=600,
        )
        return done.returncode, done.stdout

    def execute_here(self, arguments):
        """Saves starting Python. Plugins are imported afresh, as they would be in a new process."""
        modules, path = forget_modules_in(self.folder), list(sys.path)
        sys.path.remove("")
        try:
            result = CliRunner().invoke(cli, arguments, prog_name="treeai", catch_exceptions=False)
        finally:
            forget_modules_in(self.folder)
            sys.modules.update(modules)
            sys.path[:] = path
        return result.exit_code, result.output


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).with_suffix("").as_posix())
def test_the_examples_of_a_page_work(page, tmp_path, monkeypatch):
    Page(page.name, tmp_path, monkeypatch).run(page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", FENCE.sub("", page.read_text(encoding="utf-8"))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield link


def test_every_link_leads_somewhere():
    pages = [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("examples/*/README.md")]
    assert [(page.name, link) for page in pages for link in broken_links(page)] == []


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`, c\n[1](#a-b-c) [2](page.md#d) [3](gone.md)", encoding="utf-8")
    assert list(broken_links(page)) == ["page.md#d", "gone.md"]


FAILING_SCENARIO = "scenario: s\nduration: 0\nexpect: [{at: 0, that: 1 > 2}]"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("yaml", "behavior_tree: t\nroot: Missing"),
        ("yaml", FAILING_SCENARIO),
        ("yaml", "behavior_tree: t\nblackboard: {unused: 1}\nroot: Succeed"),
        ("python", "assert 1 > 2"),
        ("console", "$ treeai validate missing.yaml"),
        ("console", "$ treeai --version\nsomething else"),
        ("console", "$ python -c 'print(1); print(2)'\n2\n1"),
        ("console", "$ ls"),
    ],
)
def test_a_wrong_example_is_caught(language, text, tmp_path, monkeypatch):
    with pytest.raises(AssertionError):
        Page("page.md", tmp_path, monkeypatch).run(f"```{language}\n{text}\n```\n")


def test_a_rewritten_file_is_imported_again(tmp_path, monkeypatch):
    step = "```python\n# rules.py\nspeed = {0}\n```\n```python\nimport rules\nassert rules.speed == {0}\n```\n"
    page = Page("page.md", tmp_path, monkeypatch)
    page.run(step.format(1) + step.format(2))
    assert page.module.rules.speed == 2
