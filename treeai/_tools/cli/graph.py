"""`treeai graph`."""

from __future__ import annotations

import os
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from treeai._assets.assets import library_of
from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import asset_error, listed
from treeai._tools.cli.options import OUTPUT_FILE, workspace_options
from treeai._tools.cli.output import echo
from treeai._tools.cli.paths import name_or_path
from treeai._tools.graphs.formats import EXTENSIONS, FORMATS, draw
from treeai._tools.graphs.notation import states_alone
from treeai._tools.graphs.selection import Selection
from treeai._tools.graphs.subjects import dependencies, foremost, graph_of_several, named

if TYPE_CHECKING:
    from treeai._tools.graphs.model import Graph


output_option = click.option(
    "-o", "--output", type=OUTPUT_FILE, help="Write this file; its extension picks the format."
)
states_option = click.option("--states-only", is_flag=True, help="Draw only the states and their transitions.")


@click.command("graph")
@click.argument("asset", type=name_or_path, required=False)
@output_option
@click.option("--format", type=click.Choice(list(FORMATS), case_sensitive=False), help="Whatever the extension is.")
@click.option("--expand", is_flag=True, help="Draw the subtrees, plans and commands that it names, too.")
@states_option
@workspace_options
def command(
    asset: str | None, output: Path | None, format: str | None, expand: bool, states_only: bool, workspace: Workspace
) -> None:
    """Draw ASSET: a NAME, KIND:NAME, FILE or FILE:NAME. With a folder or with nothing, draw which assets use which."""
    format = format or format_of(output, EXTENSIONS)
    selection = Selection.parse(asset or "")
    assets, chosen = selection.load(workspace)
    if selection.name:
        try:
            graph = graph_of_several(assets, [named(chosen, selection.name)], expand)
        except LookupError as error:
            raise asset_error(str(error)) from None
    elif selection.file:
        graph = graph_of_several(assets, foremost(chosen), expand)
    else:
        graph = dependencies(assets, library_of(assets).by_name.values() if selection.is_project else chosen)
    deliver(drawn(graph, format, states_only), output, format)


def format_of(output: Path | None, extensions: Mapping[str, str]) -> str:
    if output is None:
        return "text"
    if output.suffix.lower() not in extensions:
        raise click.UsageError(
            f"cannot tell the format of '{output}'. End it in {listed(extensions)}, or give --format"
        )
    return extensions[output.suffix.lower()]


def drawn(graph: Graph, format: str, states_only: bool) -> bytes:
    try:
        shown = states_alone(graph) if states_only else graph
    except LookupError as error:
        raise asset_error(str(error)) from None
    with warnings_printed():
        return _drawn_quietly(shown, format)


@contextmanager
def warnings_printed() -> Iterator[None]:
    """Print Python's warnings as the command's own."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for warning in caught:
        echo(f"warning: {warning.message}", err=True)


def _drawn_quietly(graph: Graph, format: str) -> bytes:
    """Draw a graph, and drop the complaints that Graphviz's old Fontconfig writes to the process's stderr."""
    with tempfile.TemporaryFile() as captured:
        stderr = os.dup(2)
        os.dup2(captured.fileno(), 2)
        try:
            return draw(graph, format)
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
            captured.seek(0)
            for line in captured.read().decode(errors="replace").splitlines():
                if not line.startswith("Fontconfig"):
                    echo(line, err=True)


def deliver(content: bytes, output: Path | None, format: str) -> None:
    if output is not None:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(content)
    elif format != "png":
        echo(content.decode(), nl=False)
    elif sys.stdout.isatty():
        raise click.UsageError("a PNG cannot be shown in a terminal. Give -o FILE")
    else:
        sys.stdout.buffer.write(content)
