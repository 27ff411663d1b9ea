"""What a sweep runs, and running any one part of it."""

from __future__ import annotations

import hashlib
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from treeai._assets.assets import Assets, library_of
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import AssetError, Diagnostic, Location, asset_error, describe
from treeai._core.version import __version__
from treeai._language.yaml.diagnostics import with_source_lines
from treeai._scenarios.metrics import Metric
from treeai._scenarios.play import Play
from treeai._scenarios.settings import with_overrides
from treeai._scenarios.sweep.snapshot import Snapshot

_PIECES = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)


class Run(NamedTuple):
    seed: int
    setting: int  # its place in `Design.settings`


class Row(NamedTuple):
    """The result of one run. A run that raised has its error and no metrics.

    Attributes:
        idle: The settings that had no effect on it, each with the error that says why.
    """

    run: Run
    metrics: dict[str, Metric]
    error: str = ""
    warnings: tuple[Diagnostic, ...] = ()
    idle: tuple[tuple[str, Diagnostic], ...] = ()


@dataclass(frozen=True)
class Design:
    """What a sweep runs. `fixed` are `KEY=VALUE` for every run, and `varied` has each key's values."""

    snapshot: Snapshot
    scenario: str
    fixed: tuple[str, ...]
    varied: dict[str, list[str]]

    @cached_property
    def settings(self) -> list[dict[str, str]]:
        """Every combination of the varied values."""
        return [dict(zip(self.varied, values, strict=True)) for values in itertools.product(*self.varied.values())]

    @cached_property
    def fingerprint(self) -> str:
        """A digest that two sweeps share if their rows can be mixed. It starts with a letter, so it is no number."""
        snapshot = self.snapshot
        code = sorted((name, hashlib.sha256(content).hexdigest()) for name, content in snapshot.code.items())
        inputs = [sorted(snapshot.texts.values()), snapshot.policy and snapshot.policy.text, snapshot.plugins, code]
        inputs += [snapshot.game.inline()] if snapshot.game else []
        inputs += sorted(snapshot.other_code.items())
        whole = json.dumps([__version__, inputs, self.scenario, self.fixed, self.varied])
        return f"f{hashlib.sha256(whole.encode()).hexdigest()[:11]}"

    def overrides(self, setting: int) -> list[str]:
        """Each `KEY=VALUE` of that setting's runs."""
        return [*self.fixed, *map("=".join, self.settings[setting].items())]

    def runs(self, seeds: range) -> Iterator[Run]:
        """The runs, seed by seed, so that an unfinished sweep is even across settings and more seeds only add rows."""
        return (Run(seed, setting) for seed in seeds for setting in range(len(self.settings)))


def with_effective_settings(design: Design, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows, held back until each setting has mattered to some run. Raises `AssetError` if one never does."""
    effective: set[str] = set()
    doubted: dict[str, Diagnostic] = {}
    held: list[Row] = []
    for row in rows:
        held.append(row)
        if not row.error:
            idle = dict(row.idle)
            effective.update(text for text in design.overrides(row.run.setting) if text not in idle)
            doubted = {text: error for text, error in (idle | doubted).items() if text not in effective}
        if not doubted:
            yield from held
            held.clear()
    if doubted:
        raise AssetError(doubted.values())


def read_varied(given: Sequence[str]) -> dict[str, list[str]]:
    """Each key's values, from `KEY=a,b,c`. A comma in brackets or quotes belongs to its value."""
    varied: dict[str, list[str]] = {}
    for text in given:
        key, equals, rest = (part.strip() for part in text.partition("="))
        values = _split_values(rest)
        at = Location(f"'{text}'")
        if not (key and equals and all(values)):
            raise asset_error("--vary takes KEY=a,b,c, as in threshold=0.2,0.35,0.5", at)
        if key in varied or len(set(values)) < len(values):
            raise asset_error(f"'{key}' is varied twice" if key in varied else "a value is listed twice", at)
        varied[key] = values
    return varied


def _split_values(text: str) -> list[str]:
    values = [""]
    depth = 0
    for piece in _PIECES.findall(text):
        depth += (piece in "([{") - (piece in ")]}")
        if piece == "," and not depth:
            values.append("")
        else:
            values[-1] += piece
    return [value.strip() for value in values]


class Runner:
    """Plays a sweep's runs in one process. It loads a setting's assets when it first needs them."""

    def __init__(self, design: Design) -> None:
        self.design = design
        assets = design.snapshot.load()
        self._base = (assets, library_of(assets).find("scenario", design.scenario))
        self._loaded: dict[int, tuple[Assets, Scenario]] = {}

    def loaded(self, setting: int) -> tuple[Assets, Scenario]:
        if setting not in self._loaded:
            self._loaded[setting] = with_overrides(*self._base, self.design.overrides(setting))
        return self._loaded[setting]

    def checked(self) -> Scenario:
        """The scenario, once every setting has proved valid. Raises `AssetError`."""
        first, *others = (self.loaded(setting)[1] for setting in range(len(self.design.settings)))
        if not first.metrics:
            example = """metrics: {length: time, won: "actor('boss') == null"}"""
            raise asset_error(f"'{first.name}' has no metrics to compare. Add some, as in {example}", first.at)
        if any((other.seed, list(other.metrics)) != (first.seed, list(first.metrics)) for other in others):
            raise asset_error("every setting runs on the same seeds with the same metrics, so these cannot be varied")
        if clash := self.design.varied.keys() & {*first.metrics, "seed", "error", "fingerprint"}:
            advice = "Write the key in full, as in ACTOR.key or shared.key"
            raise asset_error(f"'{min(clash)}' would name two columns. {advice}")
        return first

    def warnings(self) -> tuple[Diagnostic, ...]:
        """The warnings from loading each setting's assets."""
        found = [warning for n in range(len(self.design.settings)) for warning in self.loaded(n)[0].warnings]
        return with_source_lines(found, self.design.snapshot.texts)

    def __call__(self, run: Run) -> Row:
        assets, scenario = self.loaded(run.setting)
        play = None
        metrics = {}
        idle = {}
        failure = ""
        try:
            play = Play(scenario, assets, seed=run.seed)
            with play:
                for _ in play.ticks():
                    pass
                metrics = play.metrics()
                idle = play.idle_settings()
        except (Exception, SystemExit) as error:
            metrics = {}
            failure = " ".join(describe(error).split()) or type(error).__name__
        return Row(run, metrics, failure, tuple(dict.fromkeys(play.warnings)) if play else (), tuple(idle.items()))
