"""`treeai view`."""

from __future__ import annotations

from pathlib import Path

import click

from treeai._tools.cli.options import OUTPUT_FILE
from treeai._tools.cli.output import echo
from treeai._tools.cli.paths import InputFile
from treeai._trace.replay.page import write_page


@click.command("view")
@click.argument("recording", type=InputFile())
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    metavar="FILE.html",
    help="Where to write the page. By default, beside the recording.",
)
def command(recording: Path, output: Path | None) -> None:
    """Make the replay page from a recording: one HTML file that works offline."""
    page = output or recording.with_suffix(".html")
    page.parent.mkdir(parents=True, exist_ok=True)
    if not write_page(recording, page):
        echo(f"warning: {recording} was cut short, so the page ends at its last whole tick", err=True)
    echo(f"Wrote {page}")
