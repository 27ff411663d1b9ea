"""`treeai diff`."""

from __future__ import annotations

from pathlib import Path

import click

from treeai._assets.workspace import Workspace
from treeai._tools.cli.graph import deliver, drawn, format_of, output_option, states_option, warnings_printed
from treeai._tools.cli.options import json_option, workspace_options
from treeai._tools.cli.output import echo, json_text
from treeai._tools.cli.paths import name_or_path
from treeai._tools.graphs.formats import EXTENSIONS, FORMATS
from treeai._tools.graphs.reports import as_data, as_markdown, as_text, diff_graph
from treeai._tools.graphs.versions import differences, versions

_EXTENSIONS = {**EXTENSIONS, ".md": "markdown", ".json": "json"}
_COLOURS = {"+ ": "green", "- ": "red", "> ": "blue", "! ": "yellow"}


@click.command("diff")
@click.argument("old", type=name_or_path)
@click.argument("new", type=name_or_path, required=False)
@output_option
@click.option(
    "--format",
    type=click.Choice([*FORMATS, "markdown", "json"], case_sensitive=False),
    help="Whatever the extension is.",
)
@states_option
@json_option
@workspace_options
def command(
    old: str,
    new: str | None,
    output: Path | None,
    format: str | None,
    states_only: bool,
    as_json: bool,
    workspace: Workspace,
) -> None:
    """Show what was added, removed, moved, renamed and changed from OLD to NEW. Reformatting is no change.

    Each is a file, a folder, an asset's name, a git REVISION or REVISION:FILE.

    \b
      treeai diff old.yaml new.yaml
      treeai diff HEAD trees/guard.yaml -o change.svg
      treeai diff main --format markdown
    """
    if as_json and format and output is None and format != "json":
        raise click.UsageError(f"--json and --format {format} would both be printed. Give -o FILE for the second")
    format = format or ("json" if as_json and output is None else format_of(output, _EXTENSIONS))
    if states_only and format in ("text", "markdown", "json"):
        raise click.UsageError("--states-only is for a graph. Give -o FILE.svg, or a graph's --format")
    click.get_current_context().with_resource(workspace.side_by_side())
    before, after = versions(old, new, workspace)
    diffs = differences(before, after)

    def report(format: str) -> bytes:
        if format == "json":
            data = as_data(diffs, lambda file: after.renamed(before.renamed(file)))
            return f"{json_text(data)}\n".encode()
        writer = {"text": as_text, "markdown": as_markdown}.get(format)
        if writer is None:
            return drawn(diff_graph(diffs), format, states_only)
        with warnings_printed():
            return writer(diffs).encode()

    if output is not None:
        deliver(report(format), output, format)
        format = "json" if as_json else "text"
    if format == "text":
        for line in as_text(diffs).splitlines():
            echo(line, fg=_COLOURS.get(line[:2]))
    else:
        deliver(report(format), None, format)
