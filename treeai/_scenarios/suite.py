"""Choosing scenarios, and running them as tests."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from treeai._assets.assets import Assets, Sources, library_of
from treeai._assets.loading.loader import load_sources
from treeai._assets.scenarios.scenario import Scenario
from treeai._assets.workspace import Workspace
from treeai._core.diagnostics import (
    AssetError,
    Code,
    Diagnostic,
    RunError,
    asset_error,
    is_ignored,
    normal,
    unknown,
    warning,
)
from treeai._language.yaml.files import is_yaml
from treeai._scenarios.coverage import Coverage
from treeai._scenarios.play import Play
from treeai._scenarios.trail import Trail
from treeai._scenarios.verdict import Verdict, judge
from treeai._trace.traps.watching import watch_for_traps
from treeai._world.inspection import EngineName


def find_tests(workspace: Workspace, wanted: Sequence[str]) -> dict[Scenario, Assets]:
    """The scenarios with expectations for each PATH, NAME or FILE:NAME; by default the project's."""
    load = cache(load_sources)
    found = dict[Scenario, Assets]()
    for given in wanted or [""]:
        path, pattern = _split(given)
        there = dict(_scenarios_in(workspace.loads([path] if path else []), load))
        named = [scenario for scenario in there if pattern == scenario.name or fnmatchcase(scenario.name, pattern)]
        if pattern != "*" and not named:
            raise asset_error(unknown("scenario, file or folder", pattern, (scenario.name for scenario in there)))
        if pattern != "*" and not any(scenario.expect for scenario in named):
            raise asset_error(f"the scenario '{named[0].name}' has no expectations. To watch it, use 'treeai run'")
        found |= {scenario: there[scenario] for scenario in named if scenario.expect}
    if not found:
        raise asset_error("found no scenario with expectations")
    return found


def _split(given: str) -> tuple[Path | None, str]:
    file, _, name = given.rpartition(":")
    if not given:
        return None, "*"
    if not Path(given).exists() and file and (file == Scenario.kind or Path(file).is_file()):
        return None if file == Scenario.kind else Path(file), normal(name)
    is_path = Path(given).exists() or len(Path(given).parts) > 1 or is_yaml(given)
    return (Path(given), "*") if is_path else (None, normal(given))


def _scenarios_in(
    loads: list[tuple[Sources, set[str]]], load: Callable[[Sources], Assets]
) -> Iterator[tuple[Scenario, Assets]]:
    problems: dict[Diagnostic, None] = {}
    for sources, files in loads:
        try:
            assets = load(sources)
        except AssetError as error:
            problems |= dict.fromkeys(error.diagnostics)
        else:
            yield from (
                (scenario, assets) for scenario in library_of(assets).all("scenario") if scenario.at.file in files
            )
    if problems:
        raise AssetError(problems)


def run_test(
    assets: Assets, scenario: Scenario, engine: EngineName = "compiled", coverage: Coverage | None = None
) -> Verdict:
    """Run a scenario untraced, as in a game. Only one that fails is played again, to see what led there."""
    play = Play(scenario, assets, engine=engine)
    watch_for_traps(play.world)
    if coverage is not None:
        coverage.follow(play.world)
    verdict = _to_the_end(play, None)
    if verdict.failures:
        play = Play(scenario, assets, engine=engine)
        again = _to_the_end(play, Trail(play))
        if [(f.location, f.time) for f in again.failures] == [(f.location, f.time) for f in verdict.failures]:
            verdict.failures = again.failures
        else:
            message = "a second run went differently. Does a plugin keep state, or use the clock or `random`?"
            differed = warning(Code.UNREPEATABLE_RUN, message, scenario.at)
            if not is_ignored(differed, library_of(assets).ignored):
                verdict.diagnostics.append(differed)
    return verdict


def _to_the_end(play: Play, trail: Trail | None) -> Verdict:
    verdict = Verdict(play.scenario)
    try:
        with play:
            verdict = judge(play, trail=trail)
    except (RunError, AssetError) as error:  # a task with no code, or one that raised as the world closed
        verdict.error = verdict.error or error
    return verdict
