"""`treeai lsp`."""

from __future__ import annotations

import os
import sys
from typing import BinaryIO

import click

from treeai._assets.workspace import Workspace
from treeai._tools.cli.options import workspace_options


@click.command("lsp")
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True)  # which some editors add
@workspace_options
def command(workspace: Workspace) -> None:
    """Run the language server, on standard input and output. An editor starts this."""
    from treeai._tools.lsp.server import make_server, serve

    incoming, outgoing = _take_streams()
    raise SystemExit(serve(make_server(workspace.assets, workspace.plugins), incoming, outgoing))


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the client's streams for the server. What a plugin prints, even from C, goes to standard error."""
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return incoming, outgoing
