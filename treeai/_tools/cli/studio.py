"""`treeai studio`."""

from __future__ import annotations

import threading
import webbrowser
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import click

from treeai._assets.live.project import ReloadingProject
from treeai._assets.project import find_project
from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import Error, asset_error, normal
from treeai._language.yaml.files import PROJECT_FILE, shown
from treeai._tools.cli.options import workspace_options
from treeai._tools.cli.output import echo
from treeai._tools.cli.paths import name_or_path
from treeai._tools.studio.player import Player
from treeai._tools.studio.serving import serve


@click.command("studio")
@click.argument("scenario", type=name_or_path, required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Listen on this port. By default, any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@workspace_options
def command(scenario: str | None, port: int, no_browser: bool, workspace: Workspace) -> None:
    """Debug a scenario and edit the project's assets, in the browser."""
    file, name = _file_and_name(scenario or "")
    if not (file or workspace.assets or find_project(Path())):
        raise asset_error(f"there is no {PROJECT_FILE} here: give a file's path, or start with 'treeai init'")
    with ExitStack() as stack:
        project = ReloadingProject(find_project(file or Path()), workspace.assets, workspace.plugins, file)
        stack.callback(project.close)
        project.poll()
        player = stack.enter_context(closing(Player(project, name, shown(file) if file else None)))
        try:
            server = serve(project, player.debugger, player.handlers, port)
        except Error as error:
            raise asset_error(str(error)) from None
        with closing(server), suppress(KeyboardInterrupt):
            echo("The studio is at this address. Press Ctrl+C to stop it.", err=True)
            echo(server.url)
            if not no_browser:  # in a thread, since `open` waits for some browsers to be closed
                threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
            while True:
                project.poll()
                player.turn()


def _file_and_name(given: str) -> tuple[Path | None, str | None]:
    """The parts of NAME, scenario:NAME, FILE or FILE:NAME."""
    where, _, name = (given, "", "") if Path(given).is_file() else given.rpartition(":")
    return Path(where) if Path(where).is_file() else None, normal(name) or None
