"""Comparing a scenario's runs before and after an edit.

The work is done by generators, which pause after each tick and give the share that is done. One world is open at a
time, from its start to its end, since a game may keep state outside its world.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from treeai._assets.assets import Assets, library_of
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import Error, counted, unknown
from treeai._outline.pairing import Pairing, asset_id
from treeai._tools.studio.what_if.differences import Key, Moment, first_difference
from treeai._tools.studio.what_if.outcomes import Decider, Tick
from treeai._tools.studio.what_if.runs import OutcomeLog, Run, changes
from treeai._tools.studio.what_if.values import Arrival, Ending, Names, Row, differences, ending_of

T = TypeVar("T")
Work = Generator[float, None, T]

_MOST_ENDING_ROWS = 20
_OBSERVING = ("scenario", "description", "expect", "explore", "metrics", "presets")  # keys that cannot change a run


@dataclass
class _Played:
    """The whole run of a baseline."""

    scenario: Scenario
    seed: int | None
    log: OutcomeLog
    last_tick: int
    failure: tuple[str, str] | None
    summary: dict[str, Any]
    arrivals: dict[int, list[Arrival]]
    ending: Ending


class _Found(NamedTuple):
    """Where two runs part. `key` is None for an error. `old` is the baseline's outcomes there."""

    tick: int
    time: float
    decider: Decider
    key: Key | None
    old: tuple[Any, ...]
    after: Moment


class Baseline:
    """The assets that edits are compared with. It keeps its latest run, which a further edit does not play again.

    The work on its own runs goes through `own`, which can give that the modules of its own plugins.
    """

    def __init__(self, assets: Assets, own: Callable[[Work[Any]], Work[Any]] = lambda work: work) -> None:
        self.assets = assets
        self._own = own
        self._played: _Played | None = None

    def compare(self, assets: Assets, name: str, seed: int | None = None) -> Work[dict[str, Any]]:
        """Play a scenario with both sets of assets, and give a report as plain data.

        Without a `seed`, each version of the scenario has its own. Raises `Error` if neither has that name.
        """
        pairing = Pairing(self.assets, assets)
        old, new = _scenarios(self.assets, assets, name, pairing)
        before = (yield from self._own(self._play(old, seed))) if old else None
        names = Names((address[-1][1], new) for address, new in pairing.alignment.names.items())
        after = found = difference = None
        ending: list[Row] = []
        if new:
            is_aligned = old is not None and old.step == new.step
            with Run(new, assets, seed) as run:
                found = yield from _follow(run, before if is_aligned else None, pairing, names)
                after = run.summary()
                if before and not found:
                    ending = differences(before.ending, ending_of(run.play.world, run.codecs), names, pairing)
        if found and old:
            difference = yield from self._own(self._explain(found, old, seed, pairing, names))
        return _report(name, old, new, before.summary if before else None, after, difference, ending, names)

    def _play(self, scenario: Scenario, seed: int | None) -> Work[_Played]:
        if self._played is None or (self._played.scenario, self._played.seed) != (scenario, seed):
            self._played = None
            log = OutcomeLog()
            with Run(scenario, self.assets, seed, follows_orders=False) as run:
                run.trace()
                for _ in run.ticks():
                    log.add(run.listener.take())
                    yield 0.5 * run.tick / (scenario.steps + 1)
                result = (run.tick, run.failure, run.summary(), run.arrivals)
                self._played = _Played(scenario, seed, log, *result, ending_of(run.play.world, run.codecs))
        return self._played

    def _explain(
        self, found: _Found, scenario: Scenario, seed: int | None, pairing: Pairing, names: Names
    ) -> Work[dict[str, Any]]:
        """Play the baseline up to a difference again, for the values that its log does not keep."""
        with Run(scenario, self.assets, seed) as run:
            ticks = run.ticks()
            for tick in range(found.tick + 1):
                if tick == found.tick:
                    run.trace()
                next(ticks, None)
                yield 0.9 + 0.1 * tick / (found.tick + 1)
            outcomes = run.listener.take()
            decider = found.decider.renamed(names.old_id)
            before = Moment.of(run, decider, pairing.old)
        before.narrow(found.after, names)
        sides = {"before": before.side(found.key, found.after), "after": found.after.side(found.key, before)}
        # A brain that does not think in this tick is in the log with what it left running.
        again = outcomes.get(decider) or tuple(one for one in found.old if one.result == "running")
        return {
            "tick": found.tick,
            "time": found.time,
            "actor": found.decider.actor or None,
            "kind": _kind(found.key),
            "repeats": again == found.old,
            **sides,
        }


def finished(work: Work[T]) -> T:
    """What some work gives, when it is done without a pause."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        result: T = end.value
        return result


def _scenarios(before: Assets, after: Assets, name: str, pairing: Pairing) -> tuple[Scenario | None, Scenario | None]:
    """Both versions of a scenario, which may have been renamed."""
    olds = {pairing.old(asset_id("scenario", one.name)): one for one in library_of(before).all("scenario")}
    news = {pairing.new(asset_id("scenario", one.name)): one for one in library_of(after).all("scenario")}
    for common, scenario in (*news.items(), *olds.items()):
        if scenario.name == name:
            return olds.get(common), news.get(common)
    raise Error(unknown("scenario", name, [one.name for one in news.values()]))


def _follow(run: Run, before: _Played | None, pairing: Pairing, names: Names) -> Work[_Found | None]:
    """Play a run to its end. It is traced only for as long as it is like the one before."""
    found = None
    olds = before.log.read(names.new_id) if before else iter(())
    last: Tick = {}
    expected = max(before.last_tick if before else run.play.scenario.steps, 1)
    if before:
        run.trace()
    for _ in run.ticks():
        if before and not found and run.tick <= before.last_tick:
            names.meet(before.arrivals.get(run.tick, ()), run.arrivals.pop(run.tick, ()))
            old, changed = next(olds)
            new = run.listener.take()
            failure = before.failure if run.tick == before.last_tick else None
            found = _difference(run, old, new, dict.fromkeys([*changed, *changes(last, new)]), failure, pairing, names)
            last = new
            if found or run.tick == before.last_tick:
                run.stop_tracing()
        yield 0.5 + 0.4 * min(run.tick / expected, 1)
    return found


def _difference(
    run: Run,
    old: Tick,
    new: Tick,
    changed: dict[Decider, None],
    failure: tuple[str, str] | None,
    pairing: Pairing,
    names: Names,
) -> _Found | None:
    # An error cuts a tick short, so what is missing from it tells nothing.
    raised = run.failure or failure
    first: tuple[Decider, Key | None] | None = first_difference(
        old, new, changed, pairing, names, only_decisions=bool(raised)
    )
    if first is None and raised and not names.alike(failure, run.failure):
        first = Decider(raised[0] if run.failure else names.new_id(raised[0]), "error"), None
    if first is None:
        return None
    decider, key = first
    return _Found(
        run.tick, run.play.world.time, decider, key, old.get(decider, ()), Moment.of(run, decider, pairing.new)
    )


def _kind(key: Key | None) -> str:
    words = {"task": "result", "statement": "result", "branch": "result", "started": "order", "ended": "order"}
    words |= {"order": "selection", "gate": "refusal", "timeout": "refusal"}
    return words.get(key.kind, key.kind) if key else "error"


def _report(
    name: str,
    old: Scenario | None,
    new: Scenario | None,
    before: dict[str, Any] | None,
    after: dict[str, Any] | None,
    difference: dict[str, Any] | None,
    ending: list[Row],
    names: Names,
) -> dict[str, Any]:
    sides = {"before": before, "after": after}
    metrics = _metrics(sides)
    expectations = _expectations(sides, names)
    notes = []
    if old and new and before and after:
        keys = dict.fromkeys([*old.written.value, *new.written.value])
        edited = [key for key in keys if not names.alike(_content(old, key), _content(new, key))]
        if edited := [key for key in edited if key not in _OBSERVING]:
            notes.append(f"The scenario itself has changed: {', '.join(edited)}.")
        if difference and not difference["repeats"]:
            notes.append(
                "The run before the edit did not repeat itself, so the edit may not be the cause. "
                "The game may use unseeded randomness or the clock, or keep state from one run to the next."
            )
        verdict, headline = _verdict(old.step == new.step, before, after, difference, [*metrics, *expectations], ending)
    else:
        verdict = "added" if new else "removed"
        headline = f"The scenario {name} {'is new' if new else 'has been removed'}, so there is only one run."
    brief = {side: run and {key: run[key] for key in ("seed", "end", "error", "marks")} for side, run in sides.items()}
    found = {"difference": difference, "metrics": metrics, "expectations": expectations, **brief}
    found["ending"] = {"rows": ending[:_MOST_ENDING_ROWS], "count": len(ending)}
    return {"scenario": name, "verdict": verdict, "headline": headline, "notes": notes, **found}


def _content(scenario: Scenario, key: str) -> Any:
    return (item := scenario.written.get(key)) and item.content()


def _verdict(
    is_aligned: bool,
    before: dict[str, Any],
    after: dict[str, Any],
    difference: dict[str, Any] | None,
    rows: list[dict[str, Any]],
    ending: list[Row],
) -> tuple[str, str]:
    if not is_aligned:
        return "unaligned", "The two runs have ticks of different lengths, so only their results are compared."
    if difference:
        whose = f", for {difference['actor']}" if difference["actor"] else ""
        what = "An error parts the runs" if difference["kind"] == "error" else "The first decision differs"
        return "differs", f"{what} at {difference['time']:g}s{whose}."
    changed = [row for row in rows if row["changed"]]
    metrics = sum("name" in row for row in changed)
    counts = ((metrics, "metric"), (len(changed) - metrics, "expectation"))
    results = " and ".join(counted(count, noun) for count, noun in counts if count)
    clauses = [f"{results} came out otherwise"] * bool(results)
    if before["end"] != after["end"]:
        clauses.append(f"the run ends at {after['end']:g}s instead of {before['end']:g}s")
    if bool(before["error"]) != bool(after["error"]):
        clauses.append(f"the run {'now' if after['error'] else 'no longer'} ends with an error")
    if ending and not clauses:
        clauses.append(f"the world ends otherwise, in {counted(len(ending), 'value')}")
    if clauses:
        return "results", f"No decision differs, but {', and '.join(clauses)}."
    return "same", "Nothing differs: every decision is as before, and the world ends alike."


def _metrics(sides: dict[str, Any]) -> list[dict[str, Any]]:
    """A row for each metric. A side that does not measure it is left out of the row."""
    rows: dict[str, dict[str, Any]] = {}
    for side in ("after", "before"):
        for name, value in (sides[side]["metrics"] if sides[side] else {}).items():
            rows.setdefault(name, {"name": name})[side] = value
    return [row | {"changed": len(row) == 3 and row["before"] != row["after"]} for row in rows.values()]


def _expectations(sides: dict[str, Any], names: Names) -> list[dict[str, Any]]:
    """A row for each expectation. One that was edited has a row for each side."""
    rows: dict[str, dict[str, Any]] = {}
    for side in ("after", "before"):
        for one in sides[side]["expectations"] if sides[side] else ():
            text = one["text"]
            if side == "before" and text not in rows:
                text = next((new for new in rows if names.alike(text, new)), text)
            row = rows.setdefault(text, {key: one[key] for key in ("text", "description", "location")})
            row[side] = {key: one[key] for key in ("passed", "time", "mismatches")}
    return [row | {"changed": _came_out_otherwise(row)} for row in rows.values()]


def _came_out_otherwise(row: dict[str, Any]) -> bool:
    """Whether an expectation's result is news. That of one which the baseline lacks is news if it fails."""
    if "before" not in row:
        return row["after"]["passed"] is False
    return "after" in row and row["before"]["passed"] != row["after"]["passed"]
