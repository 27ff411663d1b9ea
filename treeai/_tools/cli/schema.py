"""`treeai schema`."""

from __future__ import annotations

from pathlib import Path

import click

from treeai._assets.loading.loader import vocabulary_of
from treeai._assets.project import find_project
from treeai._assets.schemas import FOLDER, write_schemas
from treeai._assets.workspace import Workspace
from treeai._language.yaml.files import shown
from treeai._tools.cli.options import OUTPUT_FOLDER, json_option, workspace_options
from treeai._tools.cli.output import echo, print_json


@click.command("schema")
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FOLDER,
    help=f"The folder to write to.  [default: the project's {FOLDER}/]",
)
@json_option
@workspace_options
def command(output: Path | None, as_json: bool, workspace: Workspace) -> None:
    """Write the JSON Schemas that editors use, with this project's own tasks."""
    catalog, mocked = vocabulary_of(workspace.sources())
    project = find_project(Path())
    folder = output or (project.parent if project else Path()) / FOLDER
    files = [shown(file) for file in write_schemas(catalog, folder, mocked)]
    if as_json:
        print_json({"files": files})
    else:
        echo("\n".join(f"wrote {file}" for file in files))
