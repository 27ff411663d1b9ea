"""`treeai test`."""

from __future__ import annotations

import textwrap
import time
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import click

from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import AssetError, escaped, escaped_lines, printable
from treeai._scenarios.coverage import Coverage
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


def junit_xml(results: Sequence[tuple[Verdict, float]]) -> bytes:
    """The JUnit report of some verdicts, each of which comes with the seconds that it took."""
    root = Element("testsuites")
    errors = sum(verdict.error is not None for verdict, _ in results)
    failures = sum(not verdict.passed for verdict, _ in results) - errors
    counts = {"tests": len(results), "failures": failures, "errors": errors, "skipped": 0}
    time = f"{sum(seconds for _, seconds in results):.3f}"
    suite = SubElement(root, "testsuite", {"name": "treeai", "time": time, **{k: str(n) for k, n in counts.items()}})
    suite.extend([_case(verdict, seconds) for verdict, seconds in results])
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{printable(tostring(root, encoding="unicode"))}\n'.encode()


def _case(verdict: Verdict, seconds: float) -> Element:
    name = verdict.scenario.name
    at = verdict.scenario.at
    case = Element("testcase", name=name, classname=at.file, file=at.file, line=str(at.line), time=f"{seconds:.3f}")
    if verdict.error is not None:
        SubElement(case, "error", message=verdict.error_report.partition("\n")[0]).text = verdict.report()
    elif verdict.failures:
        first = verdict.failures[0]
        message = f"{first.location}: expected {first.mismatches[0].expected}; actual: {first.mismatches[0].actual}"
        SubElement(case, "failure", message=message).text = verdict.report()
    if verdict.warnings:
        SubElement(case, "system-err").text = "\n".join(verdict.warnings)
    return case
