"""Running a scenario from Python."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from treeai._assets.assets import Assets, library_of
from treeai._scenarios.metrics import Metric
from treeai._scenarios.play import Play
from treeai._scenarios.settings import with_overrides
from treeai._scenarios.verdict import judge, measure
from treeai._world.world import World


@dataclass(frozen=True)
class ScenarioResult:
    """How a scenario's run went.

    Attributes:
        failures: A text for each expectation that did not hold, for the error that ended the run, if one did,
            and for the settings that had no effect on it.
        metrics: The scenario's metrics, or none after an error.
        world: As the last tick left it. Closing it closes the game too.
    """

    failures: list[str]
    metrics: dict[str, Metric]
    world: World

    @property
    def passed(self) -> bool:
        """Whether there are no failures."""
        return not self.failures


def run_scenario(
    assets: Assets, name: str, seed: int | None = None, settings: Mapping[str, Any] | None = None
) -> ScenarioResult:
    """Play a scenario to its end, and judge its expectations. Raises `AssetError` for a bad setting.

    The result has `passed`, `failures`, `metrics` and `world`. `failures` has a text for each expectation that did not
    hold, for an error that ended the run, and for settings that had no effect. `world` is still open, as the last tick
    left it. Closing it closes the game too.

    Args:
        assets: From `load` or `load_project`.
        name: The scenario's name.
        seed: In place of the scenario's.
        settings: The keys of `treeai run --set`, each with plain data, or with text as on the command line.
    """
    if not isinstance(assets, Assets):
        raise TypeError(f"a scenario needs what treeai.load() or load_project() gives, not {assets!r}")
    if not isinstance(settings or {}, Mapping):
        raise TypeError(f"settings is a mapping from keys to values, not {settings!r}")
    texts = [f"{key}={_as_text(value)}" for key, value in (settings or {}).items()]
    assets, scenario = with_overrides(assets, library_of(assets).find("scenario", name), texts)
    play = Play(scenario, assets, seed)
    try:
        verdict = judge(play)
    except BaseException:
        with play:  # which closes the world, as the caller never gets it
            raise
    metrics = measure(play, verdict)
    play.board.remove()  # the caller may never close the world
    failures = [*map(str, verdict.failures), *filter(None, [verdict.error_report])]
    return ScenarioResult(failures, metrics, play.world)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
