"""`treeai test`."""

from __future__ import annotations

from pathlib import Path

import click

from treeai._assets.loader import load_sources
from treeai._assets.workspace import Workspace
from treeai._behavior.engine import EngineName
from treeai._cli.main import FAILED
from treeai._cli.options import engine_option, paths_argument, workspace_options
from treeai._core.errors import asset_error
from treeai._scenarios.play import Play
from treeai._scenarios.verdict import judge


@click.command("test")
@paths_argument
@engine_option
@workspace_options
def command(paths: tuple[Path, ...], engine: EngineName, workspace: Workspace) -> None:
    """Run every scenario that has expectations: those in PATHS, or the whole project's."""
    verdicts = []
    for sources, files in workspace.loads(paths):
        assets = load_sources(sources)
        for scenario in assets._all("scenario"):
            if scenario.expect and scenario.at.file in files:
                play = Play(scenario, assets, engine=engine)
                with play.world:
                    verdicts.append(verdict := judge(play))
                click.echo(f"{'pass' if verdict.passed else 'FAIL'}  {scenario.name}")
                for problem in (*verdict.failures, *filter(None, [verdict.error])):
                    click.echo(problem)
    if not verdicts:
        raise asset_error("found no scenario with expectations")
    failed = sum(not verdict.passed for verdict in verdicts)
    click.echo(f"{len(verdicts) - failed} passed, {failed} failed")
    if failed:
        raise SystemExit(FAILED)
