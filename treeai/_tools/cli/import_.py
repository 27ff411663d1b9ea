"""`treeai import`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from treeai._core.diagnostics import AssetError, Diagnostic, counted
from treeai._language.yaml.files import shown
from treeai._tools.cli.main import INVALID
from treeai._tools.cli.options import json_option
from treeai._tools.cli.output import echo, print_json
from treeai._tools.cli.paths import OutputPath, all_paths
from treeai._tools.importer.topics import summary
from treeai._tools.importer.versions import Version, parse_version


@click.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE.xml...", callback=all_paths)
@click.option(
    "-o", "--output", required=True, metavar="DIR", type=OutputPath(path_type=Path), help="The folder to write to."
)
@click.option("--force", is_flag=True, help="Overwrite files that are there already.")
@click.option(
    "--btcpp",
    "version",
    metavar="VERSION",
    type=parse_version,
    help="The BehaviorTree.CPP that the files were written for, such as 3 or 4.8. By default 4.10.",
)
@json_option
def command(files: tuple[Path, ...], output: Path, force: bool, version: Version | None, as_json: bool) -> None:
    """Convert BehaviorTree.CPP XML. Give any file with a TreeNodesModel beside the trees."""
    from treeai._tools.importer.importing import import_xml

    try:
        imported = import_xml(files, output, force, version)
    except AssetError as error:
        if not as_json:
            raise
        _print_report(error.diagnostics)
        raise SystemExit(INVALID) from None
    if as_json:
        _print_report(imported.warnings, imported.trees, imported.tasks, imported.files, imported.placeholders)
        return
    for line in summary(imported.warnings):
        echo(line)
    trees = counted(len(imported.trees), "tree")
    tasks = counted(len(imported.tasks), "task")
    warnings = counted(len(imported.warnings), "warning")
    names = f" ({', '.join(imported.trees)})" if imported.trees else ""
    if imported.placeholders:
        names += f", {counted(len(imported.placeholders), 'placeholder')} ({', '.join(imported.placeholders)})"
    echo(f"Imported {trees}{names} and {tasks} into {shown(output)}, with {warnings}")


def _print_report(
    diagnostics: Sequence[Diagnostic],
    trees: Sequence[str] = (),
    tasks: Sequence[str] = (),
    files: Sequence[Path] = (),
    placeholders: Sequence[str] = (),
) -> None:
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    print_json(
        {
            "imported": not errors,
            "trees": trees,
            "placeholders": placeholders,
            "tasks": tasks,
            "files": [shown(file) for file in files],
            "errors": errors,
            "warnings": len(diagnostics) - errors,
            "diagnostics": [diagnostic.to_dict() for diagnostic in diagnostics],
        }
    )
