"""`treeai run`."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import click

from treeai._assets.workspace import Workspace
from treeai._scenarios.settings import with_overrides
from treeai._tools.cli.main import FAILED
from treeai._tools.cli.options import (
    OUTPUT_FILE,
    engine_option,
    json_option,
    seed_option,
    set_option,
    workspace_options,
)
from treeai._tools.cli.output import print_json, print_warnings
from treeai._tools.cli.paths import name_or_path


@click.command("run")
@click.argument("name", type=name_or_path, metavar="SCENARIO")
@seed_option
@set_option
@click.option("--record", type=OUTPUT_FILE, help="Write a recording, for `treeai view` and `treeai explain`.")
@click.option("--report", type=OUTPUT_FILE, help="Write the replay page, as one HTML file.")
@click.option("--profile", is_flag=True, help="Say where the time goes, by tree, node, task and plan.")
@click.option("--watch", is_flag=True, help="Run in real time, reload files as they are saved, and then run again.")
@click.option("-v", "--verbose", is_flag=True, help="Print every line of a long run, and not just a summary.")
@engine_option
@json_option
@workspace_options
def command(name: str, watch: bool, as_json: bool, workspace: Workspace, **given: Any) -> None:
    """Run a scenario, given by name or by path, and say what happened.

    Its expectations are judged, unless --seed or --set makes it another run than the one that they describe.
    """
    from treeai._tools.cli.running import runner

    options = runner.Options(**given)
    if watch and as_json:
        raise click.UsageError("--watch never ends, so it cannot print JSON")
    if options.record and options.report and options.record.resolve() == options.report.resolve():
        raise click.UsageError("--record and --report need a file each")
    assets, scenario = with_overrides(*workspace.find(name, ["scenario"]), options.settings)
    print_warnings(assets.warnings)
    if watch:
        with suppress(KeyboardInterrupt):
            runner.watch(assets, scenario, options)
        return
    play, unjudged = runner.prepare(assets, scenario, options)
    with play:
        report = runner.run(play, unjudged, options)
        if as_json:
            print_json(report.to_dict())
        else:
            runner.print_report(report, options)
    if not report.verdict.passed:
        raise SystemExit(FAILED)
