"""A find in words: what happened, and why that is wrong."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from treeai._assets.scenarios.scenario import Mock
from treeai._assets.scenarios.timeline import TimelineEntry
from treeai._core.runtime import OrderStarted, Removed, TraceEvent
from treeai._language.yaml.items import Item
from treeai._scenarios.explore.trials import Fault, Trial, Trials, as_run_error
from treeai._scenarios.explore.writing import on_one_line
from treeai._scenarios.play import Play
from treeai._scenarios.trail import Trail
from treeai._scenarios.verdict import Verdict, describe_expectation, judging
from treeai._systems.states.trace import StateChanged
from treeai._trace.wording.events import told
from treeai._world.world import probe_of

_MOST_REACTIONS = 12


class Step(NamedTuple):
    """A line of a story. One without a time holds for the whole run."""

    time: float | None
    text: str
    is_input: bool = True


class Story(NamedTuple):
    """`actor` is the one that the fault is about, if it is known."""

    headline: str
    steps: list[Step]
    explanation: str
    actor: str | None


def story_of(trials: Trials, trial: Trial, fault: Fault, time: float) -> Story:
    scenario = trials.scenario_of(trial)
    play = Play(scenario, trials.assets)
    trail = Trail(play, tells_events=False)
    verdict = Verdict(scenario)
    reactions: list[tuple[str, Step]] = []

    def note(event: TraceEvent) -> None:
        if isinstance(event, StateChanged | OrderStarted | Removed) and not play.inspection.runtime.closed:
            id = event.order.unit.id if isinstance(event, OrderStarted) else event.actor.id
            if play.world.time <= time and not (isinstance(event, Removed) and id in play.dismissed):
                reactions.append(
                    (id, Step(play.world.time, f"{id}: {told(event, play.inspection.catalog.codecs)}", False))
                )

    probe_of(play.world).attach(note)
    try:
        with play:
            for _ in judging(play, verdict, trail):
                pass
    except (Exception, SystemExit) as error:
        verdict.error = verdict.error or as_run_error(error, play)
    if expectation := next((one for one in scenario.expect if Fault(one.written.at) == fault), None):
        actor = expectation.actor
        headline = f"This fails: {expectation.description or describe_expectation(expectation)['text']}"
        explanation = next((str(one) for one in verdict.failures if one.location == fault.at), "")
    else:
        actor = getattr(verdict.error, "actor", None)
        headline = f"An error: {getattr(verdict.error, 'reason', None) or verdict.error or fault.cause}"
        explanation = "\n".join([verdict.error_report, *(f"  {line}" for line in trail.of([actor] if actor else []))])
    seed = [Step(None, f"the seed is {trial.seed}")] if trial.seed != trials.scenario.seed else []
    mocks = [Step(None, f"{name} gives {_results(scenario.mocks[name])}") for name, _ in trial.mocks]
    inputs = [Step(entry.at, _happening(entry)) for entry in scenario.timeline if entry.at <= time]
    told_of = [step for id, step in reactions if actor in (None, id)][-_MOST_REACTIONS:]
    steps = sorted([*inputs, *told_of], key=lambda step: step.time or 0)
    steps.append(Step(time, "the error is raised" if fault.cause else "the expectation fails", False))
    return Story(headline.partition("\n")[0], [*seed, *mocks, *steps], explanation, actor)


def _results(mock: Mock) -> str:
    *first, last = [(status.value, len(list(run))) for status, run in groupby(mock.results)]
    told_first = ", ".join(result if times == 1 else f"{result} {times} times" for result, times in first)
    return f"{told_first}, and then {last[0]}" if first else last[0]


def _happening(entry: TimelineEntry) -> str:
    written: dict[str, Item] = entry.written.value
    whose = f"{entry.actor}: " if entry.actor else ""
    if entry.spawn:
        return f"{entry.spawn.id} is spawned"
    if entry.remove:
        return f"{entry.actor} is removed"
    if entry.send:
        return f"{entry.actor} is sent {entry.send}" + (f" {on_one_line(written['payload'])}" if entry.payload else "")
    if entry.set:
        return whose + ", ".join(f"{key} becomes {on_one_line(item)}" for key, item in written["set"].value.items())
    return whose + ", ".join(
        f"{key} {on_one_line(item)}" for key, item in written.items() if key not in ("at", "actor")
    )
