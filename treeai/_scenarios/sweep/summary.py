"""What a sweep found: each setting's metrics, and the differences between settings on the same seeds."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from treeai._core.diagnostics import Diagnostic
from treeai._scenarios.metrics import Metric
from treeai._scenarios.sweep.design import Design, Row
from treeai._scenarios.sweep.intervals import Estimate, Tally

_MOST_COMPARED_IN_FULL = 4  # beyond this, all pairs are too many to read


class Comparison(NamedTuple):
    """The difference in a metric between two settings: `setting` minus `baseline`."""

    setting: int
    baseline: int
    difference: Estimate
    verdict: Literal["higher", "lower", "within the noise", "identical"]


class Summary:
    """The statistics of a sweep, whose rows must be added in their order."""

    def __init__(self, design: Design, metrics: Sequence[str], seeds: range) -> None:
        self.design = design
        self.metrics = metrics
        self.seeds = seeds
        self.labels = [_named(setting, setting) or design.scenario for setting in design.settings]
        self.rows = 0
        self.errors: Counter[int] = Counter()  # by setting
        self.first_error: Row | None = None
        self.warnings: dict[Diagnostic, None] = {}  # in the order of their first runs
        pairs = itertools.combinations(range(len(self.labels)), 2)
        self._pairs = [(a, b) for a, b in pairs if a == 0 or len(self.labels) <= _MOST_COMPARED_IN_FULL]
        self._values: defaultdict[tuple[str, int], Tally] = defaultdict(Tally)
        self._differences: defaultdict[tuple[str, int, int], Tally] = defaultdict(Tally)
        self._numeric: set[str] = set()
        self._this_seed: list[dict[str, Metric]] = []

    def add(self, row: Row) -> None:
        self.rows += 1
        self.warnings |= dict.fromkeys(row.warnings)
        if row.error:
            self.errors[row.run.setting] += 1
            self.first_error = self.first_error or row
        for name, value in row.metrics.items():
            if value is not None:
                self._values[name, row.run.setting].add(value)
                self._numeric.update([] if isinstance(value, bool) else [name])
        self._this_seed.append(row.metrics)
        if len(self._this_seed) == len(self.labels):
            for name, (a, b) in itertools.product(self.metrics, self._pairs):
                before = self._this_seed[a].get(name)
                after = self._this_seed[b].get(name)
                if before is not None and after is not None:
                    self._differences[name, a, b].add(after - before)
            self._this_seed.clear()

    def versus(self, setting: int, baseline: int) -> str:
        """A comparison's name, as in `speed=2 vs 1, with map=hills` or `speed=2 map=lake vs speed=1 map=hills`."""
        new = self.design.settings[setting]
        old = self.design.settings[baseline]
        differing = [key for key in new if new[key] != old[key]]
        if len(differing) > 1:
            words = f"{_named(new, differing)} vs {_named(old, differing)}"
        else:
            words = f"{_named(new, differing)} vs {old[differing[0]]}"
        shared = _named(new, [key for key in new if key not in differing])
        return f"{words}, with {shared}" if shared else words

    def is_rate(self, metric: str) -> bool:
        return metric not in self._numeric

    def estimates(self, metric: str) -> list[Estimate | None]:
        """A metric's estimate for each setting, or None where no run gave a value."""
        estimate = Tally.rate if self.is_rate(metric) else Tally.mean
        tallies = (self._values.get((metric, setting)) for setting in range(len(self.labels)))
        return [estimate(tally) if tally else None for tally in tallies]

    def comparisons(self, metric: str) -> Iterator[Comparison]:
        for a, b in self._pairs:
            if tally := self._differences.get((metric, a, b)):
                difference = tally.rate_difference() if self.is_rate(metric) else tally.mean()
                if not (tally.positive or tally.negative):
                    yield Comparison(b, a, difference, "identical")
                elif difference.excludes_zero:
                    yield Comparison(b, a, difference, "higher" if difference.value > 0 else "lower")
                else:
                    yield Comparison(b, a, difference, "within the noise")

    @property
    def ignores_seeds(self) -> bool:
        tallies = self._values.values()
        return any(tally.count > 1 for tally in tallies) and not any(tally.spread for tally in tallies)

    def numbers(self, metric: str, estimate: Estimate, sign: str = "") -> tuple[str, str]:
        """The value and its interval, to the digits that the interval's width deserves."""
        value, low, high, _ = estimate
        if self.is_rate(metric):
            form = f"{sign}.1%"
        elif low is not None and high is not None and 1e-12 < high - low < 1e12:
            form = f"{sign}.{max(0, 1 - math.floor(math.log10((high - low) / 2)))}f"
        else:
            form = f"{sign}.6g"
        return f"{value:{form}}", "(one run)" if low is None else f"[{low:{form}}, {high:{form}}]"

    def to_dict(self) -> dict[str, Any]:
        return {
            "scenario": self.design.scenario,
            "first_seed": self.seeds.start,
            "seeds": len(self.seeds),
            "runs": self.rows,
            "errors": self.errors.total(),
            "fixed": list(self.design.fixed),
            "settings": self.design.settings,
            "metrics": {
                name: {
                    "kind": "rate" if self.is_rate(name) else "mean",
                    "estimates": [estimate and estimate._asdict() for estimate in self.estimates(name)],
                    "comparisons": list(map(self._comparison_data, self.comparisons(name))),
                }
                for name in self.metrics
            },
        }

    def _comparison_data(self, comparison: Comparison) -> dict[str, Any]:
        return comparison._asdict() | {
            "difference": comparison.difference._asdict(),
            "label": self.versus(comparison.setting, comparison.baseline),
            "setting_values": self.design.settings[comparison.setting],
            "baseline_values": self.design.settings[comparison.baseline],
        }


def _named(setting: dict[str, str], keys: Iterable[str]) -> str:
    return " ".join(f"{key}={setting[key]}" for key in keys)
