"""The `treeai` command, as `python -m treeai` runs it, without the wait for a new interpreter."""

import io
import os
import runpy
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch


def run(folder, *arguments, may_warn=False):
    """What the command prints to a pipe. It must succeed, and warn of nothing."""
    printed = io.StringIO()
    warned = io.StringIO()
    status = 0
    with (
        chdir(folder),
        redirect_stdout(printed),
        redirect_stderr(warned),
        patch.object(sys, "argv", ["treeai", *map(str, arguments)]),
        patch.dict(os.environ, COLUMNS="80", FORCE_COLOR="", TTY_COMPATIBLE="0"),
    ):
        try:
            runpy.run_module("treeai", run_name="__main__")
        except SystemExit as ending:
            status = ending.code
    assert not status, printed.getvalue() + warned.getvalue()
    assert may_warn or not warned.getvalue(), warned.getvalue()
    return printed.getvalue()
