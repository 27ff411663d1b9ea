"""`treeai import`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from treeai._core.diagnostics import AssetError, Diagnostic, counted
from treeai._language.yaml.files import shown
from treeai._tools.cli.main import INVALID
from treeai._tools.cli.options import json_option
from treeai._tools.cli.output import echo, print_json
from treeai._tools.cli.paths import OutputPath, all_paths
from treeai._tools.importer.dialects import Dialect
from treeai._tools.importer.topics import summary
from treeai._tools.importer.versions import Version, parse_version


def _version(text: str) -> Version:
    try:
        return parse_version(text)
    except ValueError as error:  # whose message an older click would drop
        raise click.BadParameter(str(error)) from None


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
    type=_version,
    help="The BehaviorTree.CPP that the files were written for, such as 3 or 4.8. By default 4.10.",
)
@click.option(
    "--from",
    "dialect",
    type=click.Choice(get_args(Dialect)),
    help="Whose XML it is. By default, that is told from what only one of the two writes.",
)
@json_option
def command(
    files: tuple[Path, ...], output: Path, force: bool, version: Version | None, dialect: Dialect | None, as_json: bool
) -> None:
    """Convert the XML of BehaviorTree.CPP or py_trees. Give any file with a TreeNodesModel beside the trees."""
    from treeai._tools.importer.importing import import_xml

    if version and dialect == "py_trees":
        raise click.UsageError("give --btcpp or --from py_trees, not both")
    try:
        imported = import_xml(files, output, force, version, dialect)
    except AssetError as error:
        if not as_json:
            raise
        _print_report(error.diagnostics)
        raise SystemExit(INVALID) from None
    if as_json:
        _print_report(imported.warnings, imported.trees, imported.tasks, imported.files, imported.placeholders)
        return
    if imported.read_as_py_trees:
        echo(f"Read as py_trees' XML: {', '.join(map(shown, imported.read_as_py_trees))}")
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
