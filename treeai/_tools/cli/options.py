"""The options that several commands share."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from treeai._assets.workspace import Workspace
from treeai._tools.cli.paths import OutputFile, OutputPath, all_paths, existing_paths
from treeai._world.inspection import ENGINES

OUTPUT_FILE = OutputFile(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = OutputPath(file_okay=False, path_type=Path)

paths_argument = click.argument("paths", nargs=-1, callback=all_paths)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for tools.")
engine_option = click.option(
    "--engine", type=click.Choice(ENGINES), default=ENGINES[0], show_default=True, help="What runs the trees."
)
seed_option = click.option("--seed", type=click.IntRange(0), help="Use this seed, in place of the scenario's.")
set_option = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change a value, as in strategy=random."
)


def workspace_options(command: Callable[..., None]) -> Callable[..., None]:
    """A decorator that adds `--assets` and `--plugin`, and passes the command a `workspace` instead."""

    @click.option(
        "--assets", multiple=True, metavar="PATH", callback=existing_paths, help="Load this file or folder too."
    )
    @click.option("--plugin", "plugins", multiple=True, metavar="MODULE", help="Load this plugin too.")
    @functools.wraps(command)
    def with_workspace(assets: tuple[Path, ...], plugins: tuple[str, ...], **options: Any) -> None:
        command(workspace=Workspace(assets, plugins), **options)

    return with_workspace
