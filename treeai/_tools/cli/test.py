"""`treeai test`."""

from __future__ import annotations

import textwrap
import time
from pathlib import Path
from urllib.parse import quote

import click

from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import AssetError, escaped, escaped_lines
from treeai._scenarios.coverage import Coverage
from treeai._scenarios.junit import junit_xml
from treeai._scenarios.suite import find_tests, run_test
from treeai._scenarios.verdict import Verdict
from treeai._tools.cli.main import FAILED, INVALID
from treeai._tools.cli.options import OUTPUT_FILE, OUTPUT_FOLDER, engine_option, json_option, workspace_options
from treeai._tools.cli.output import echo, print_json, print_warnings
from treeai._tools.cli.paths import expanded_if_path
from treeai._world.inspection import EngineName


@click.command("test")
@click.argument("wanted", nargs=-1, metavar="[PATH|NAME]...")
@click.option("--coverage", "with_coverage", is_flag=True, help="List what the scenarios never reached.")
@click.option("--fail-under", type=click.FloatRange(0, 100), metavar="PERCENT", help="Fail if coverage is below this.")
@click.option(
    "--coverage-graphs",
    type=OUTPUT_FOLDER,
    help="Draw each asset in this folder, with what was never reached shaded.",
)
@click.option("--junit", type=OUTPUT_FILE, help="Write JUnit XML to this file.")
@engine_option
@json_option
@workspace_options
def command(
    wanted: tuple[str, ...],
    with_coverage: bool,
    fail_under: float | None,
    coverage_graphs: Path | None,
    junit: Path | None,
    engine: EngineName,
    as_json: bool,
    workspace: Workspace,
) -> None:
    """Run scenarios that have expectations: by default, all of the project's.

    A PATH is a file or a folder. A NAME is a scenario's, and may have wildcards, as in 'guard_*'.
    """
    tests = find_tests(workspace, [one for word in wanted for one in expanded_if_path(word)])
    coverage = Coverage() if with_coverage or coverage_graphs or fail_under is not None else None
    print_warnings(warning for assets in tests.values() for warning in assets.warnings)
    results = []
    for scenario, assets in tests.items():
        start = time.perf_counter()
        verdict = run_test(assets, scenario, engine, coverage)
        results.append((verdict, time.perf_counter() - start))
        if not as_json:
            _print_verdict(verdict)
    verdicts = [verdict for verdict, _ in results]
    _print_summary(verdicts, coverage, as_json)
    if junit is not None:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_bytes(junit_xml(results))
    if coverage and coverage_graphs:
        _draw(coverage, coverage_graphs)
    percent = coverage.percent if coverage else 100
    if falls_short := fail_under is not None and percent < fail_under:
        echo(f"error: coverage is {percent:g}%, which is under {fail_under:g}%", err=True)
    if falls_short or not all(verdict.passed for verdict in verdicts):
        raise SystemExit(INVALID if any(isinstance(verdict.error, AssetError) for verdict in verdicts) else FAILED)


def _print_verdict(verdict: Verdict) -> None:
    if verdict.passed:
        echo("pass", nl=False, fg="green")
    else:
        echo("FAIL", nl=False, fg="red", bold=True)
    echo(f"  {escaped(verdict.scenario.name)}")
    if report := verdict.report():
        echo(textwrap.indent(escaped_lines(report), "  "))


def _print_summary(verdicts: list[Verdict], coverage: Coverage | None, as_json: bool) -> None:
    passed = sum(verdict.passed for verdict in verdicts)
    failed = len(verdicts) - passed
    if as_json:
        scenarios = [verdict.to_dict() for verdict in verdicts]
        covered = coverage and coverage.to_dict()
        print_json({"passed": passed, "failed": failed, "scenarios": scenarios, "coverage": covered})
        return
    if coverage is not None:
        echo(coverage.report())
    echo(f"{passed} passed, {failed} failed")


def _draw(coverage: Coverage, folder: Path) -> None:
    from treeai._tools.graphs import draw, graph_of, shade

    folder.mkdir(parents=True, exist_ok=True)
    unreached = {part.at for part in coverage.unreached}
    taken = list[str]()
    for assets, asset in coverage.assets.values():
        graph = graph_of(assets, asset)
        shade(graph, unreached)
        stem = asset.kind + "." + "".join(char if char.isalnum() else quote(char, safe="") for char in asset.name)
        taken.append(stem.casefold())  # files that stand alone may share a name
        repeat = taken.count(stem.casefold())
        (folder / f"{stem}{f'.{repeat}' if repeat > 1 else ''}.svg").write_bytes(draw(graph, "svg"))
