"""`treeai validate`."""

from __future__ import annotations

from pathlib import Path

import click

from treeai._assets.assets import Sources
from treeai._assets.loading.loader import load_sources
from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import AssetError, Diagnostic, counted
from treeai._tools.cli.main import INVALID
from treeai._tools.cli.options import json_option, paths_argument, workspace_options
from treeai._tools.cli.output import echo, print_json


@click.command("validate")
@paths_argument
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
@workspace_options
def command(paths: tuple[Path, ...], strict: bool, as_json: bool, workspace: Workspace) -> None:
    """Check assets without running them: those in PATHS, or the whole project."""
    click.get_current_context().with_resource(workspace.side_by_side())
    files: set[Path] = set()
    found: dict[Diagnostic, None] = {}
    try:
        for sources, asked in workspace.loads(paths):
            files.update(sources.files())
            found |= dict.fromkeys(_problems(sources, asked))
    except AssetError as error:
        found |= dict.fromkeys(error.diagnostics)
    errors = sum(diagnostic.severity == "error" for diagnostic in found)
    warnings = len(found) - errors
    is_valid = not errors and not (strict and warnings)
    if as_json:
        print_json(
            {"valid": is_valid, "errors": errors, "warnings": warnings, "diagnostics": [d.to_dict() for d in found]}
        )
    else:
        for diagnostic in found:
            echo(diagnostic)
        echo(f"{counted(len(files), 'file')} checked: {counted(errors, 'error')}, {counted(warnings, 'warning')}")
    if not is_valid:
        raise SystemExit(INVALID)


def _problems(sources: Sources, asked: set[str]) -> list[Diagnostic]:
    """The errors of a whole project, since any stops it from loading, and the warnings of the `asked` files."""
    try:
        diagnostics = load_sources(sources).warnings
    except AssetError as error:
        diagnostics = error.diagnostics
    return [d for d in diagnostics if d.severity == "error" or d.location is None or d.location.file in asked]
