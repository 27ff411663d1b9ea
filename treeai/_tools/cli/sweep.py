"""`treeai sweep`."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path

import click

from treeai._assets.assets import library_of
from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import Error, asset_error
from treeai._scenarios.sweep.design import Design, Row, Run, Runner, read_varied, with_effective_settings
from treeai._scenarios.sweep.snapshot import Snapshot
from treeai._scenarios.sweep.summary import Summary
from treeai._scenarios.sweep.table import Table
from treeai._scenarios.sweep.workers import cores, run_locally
from treeai._scenarios.verdict import first_few
from treeai._tools.cli.main import FAILED
from treeai._tools.cli.options import OUTPUT_FILE, json_option, set_option, workspace_options
from treeai._tools.cli.output import echo, print_json, print_warnings
from treeai._tools.cli.paths import name_or_path
from treeai._tools.cli.shell import command_line

_MOST_JOBS = 61 if sys.platform == "win32" else sys.maxsize  # Windows cannot wait on more processes
_FEWEST_REPLAYED = 10  # of the rows that a file has already
_warn = partial(echo, err=True)


@click.command("sweep")
@click.argument("scenario", type=name_or_path)
@click.option("--seeds", type=click.IntRange(1), default=100, show_default=True, help="Runs of each setting.")
@click.option("--vary", multiple=True, metavar="KEY=a,b,c", help="Compare these values. Several give every mix.")
@set_option
@click.option("-j", "--jobs", type=click.IntRange(1), help="Local processes. By default, one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write a row for each run to this CSV file, or resume from it.")
@click.option("--overwrite", is_flag=True, help="Replace the CSV file instead of resuming.")
@click.option("--chart", type=OUTPUT_FILE, help="Draw the summary in this SVG file.")
@json_option
@workspace_options
def command(
    scenario: str,
    seeds: int,
    vary: tuple[str, ...],
    settings: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    output: Path | None,
    overwrite: bool,
    chart: Path | None,
    as_json: bool,
    workspace: Workspace,
) -> None:
    """Run SCENARIO with many seeds and settings, and compare its metrics.

    A KEY is a blackboard, shared or scenario key, ACTOR.key, or a path such as plan.combat.batches.0.allocator.
    The key "preset" takes the names of the scenario's presets.
    """
    if chart and (chart.suffix.lower() != ".svg" or chart == output):
        raise click.BadParameter("the chart needs a file of its own, whose name ends in .svg", param_hint="--chart")
    if jobs and scheduler:
        raise click.UsageError("--jobs is for local processes, so it does not go with --scheduler")
    assets, found = workspace.find(scenario, ["scenario"])
    design = Design(Snapshot.of(library_of(assets).sources), found.name, settings, read_varied(vary))
    runner = Runner(design)
    checked = runner.checked()
    print_warnings(runner.warnings())
    summary = Summary(design, list(checked.metrics), range(checked.seed, checked.seed + seeds))
    runs = design.runs(summary.seeds)
    total = seeds * len(design.settings)
    table = Table(output, design, summary.metrics) if output else None
    samples: deque[Row] = deque(maxlen=max(_FEWEST_REPLAYED, len(design.settings)))
    for row in table.finished(runs) if table and not overwrite else ():
        summary.add(row)
        samples.append(row)
    jobs = min(jobs or cores(), len(samples) + total - summary.rows, _MOST_JOBS)
    with closing(_rows(runner, chain((row.run for row in samples), runs), jobs, scheduler)) as rows:
        if table and samples:
            table.confirm(samples, rows)
            _warn(f"{output} has {summary.rows} of the {total} runs already")
        if summary.rows < total:
            _collect(rows, design, summary, table, total)
    for warning in first_few([*map(str, summary.warnings)]):
        _warn(warning)
    _show(summary, _arguments_for(scenario, workspace), chart, as_json)
    if summary.errors:
        raise SystemExit(FAILED)


def _rows(runner: Runner, runs: Iterable[Run], jobs: int, scheduler: str | None) -> Generator[Row, None, None]:
    if scheduler is None:
        return run_locally(runner, runs, jobs)
    try:
        from treeai._scenarios.sweep.cluster import run_on_cluster
    except ImportError as error:
        install = command_line(["pip", "install", "dask[distributed]"])
        raise asset_error(f"--scheduler needs Dask ({error}). Install it with: {install}") from None
    return run_on_cluster(runner.design, runs, scheduler, _warn)


def _collect(rows: Iterable[Row], design: Design, summary: Summary, table: Table | None, total: int) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = (BarColumn(), MofNCompleteColumn(), "runs", TimeRemainingColumn(), "left")
    progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    bar = progress.add_task("", total=total, completed=summary.rows)

    def counted() -> Iterator[Row]:
        for row in rows:
            progress.advance(bar)
            yield row

    # Rows are written only once the settings have had an effect, so those that are resumed vouch for them.
    accepted = counted() if summary.rows else with_effective_settings(design, counted())
    try:
        with (
            table.appending() if table else nullcontext() as append,
            progress if console.is_terminal else nullcontext(),
        ):
            for row in accepted:
                if append:
                    append(row)
                summary.add(row)
    except KeyboardInterrupt:
        raise Error(f"interrupted after {summary.rows} of {total} runs") from None
    finally:
        if table and 0 < summary.rows < total:
            _warn("The finished rows are kept. The same command, without --overwrite, resumes the sweep.")


def _arguments_for(scenario: str, workspace: Workspace) -> list[str]:
    assets = (word for path in workspace.assets for word in ("--assets", str(path)))
    plugins = (word for plugin in workspace.plugins for word in ("--plugin", plugin))
    return [scenario, *assets, *plugins]


def _show(summary: Summary, scenario: list[str], chart_file: Path | None, as_json: bool) -> None:
    from treeai._scenarios.sweep.chart import chart
    from treeai._scenarios.sweep.report import report

    if as_json:
        print_json(summary.to_dict())
    else:
        echo("\n".join(report(summary)))
        if row := summary.first_error:
            settings = (word for setting in summary.design.overrides(row.run.setting) for word in ("--set", setting))
            echo(f"To see it: {command_line(['treeai', 'run', *scenario, '--seed', str(row.run.seed), *settings])}")
    if chart_file is not None:
        chart_file.parent.mkdir(parents=True, exist_ok=True)
        chart_file.write_bytes(chart(summary))
