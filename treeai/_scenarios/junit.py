"""Verdicts as JUnit XML, which CI servers read."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from treeai._core.diagnostics import printable
from treeai._scenarios.verdict import Verdict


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
