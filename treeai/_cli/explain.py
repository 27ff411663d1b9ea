"""`treeai explain`."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import click

from treeai._assets.workspace import Workspace
from treeai._cli.options import json_option, print_json, workspace_options
from treeai._core.errors import Location, asset_error
from treeai._core.happenings import Happening, Spawned
from treeai._core.names import normal, unknown
from treeai._core.stage import EPSILON
from treeai._review.explain import Data, account, concerning, funnel, standing, story
from treeai._review.replay.recording import Tape, is_recording, read_recording
from treeai._scenarios.overrides import with_overrides
from treeai._scenarios.play import Play


@dataclass(frozen=True)
class _Moment:
    evaluations: Sequence[Data]  # the latest of each open session
    actors: Collection[str]  # all who have been in the run


def _seconds(ctx: click.Context, parameter: click.Parameter, text: str) -> float:
    number, scale = (text[:-2], 1000) if text.endswith("ms") else (text.removesuffix("s"), 1)
    try:
        if 0 <= (seconds := float(number) / scale) < math.inf:
            return seconds
    except ValueError:
        pass
    raise click.BadParameter(f"'{text}' is not a time. Write it as 12, 1.5s or 500ms")


@click.command("explain")
@click.argument("run", metavar="SCENARIO_OR_RECORDING")
@click.option("--at", "time", required=True, metavar="TIME", callback=_seconds, help="The game time to explain.")
@click.option("--unit", metavar="ID", help="Tell only this unit's story.")
@click.option("--context", metavar="ID", help="Explain only the session that this actor runs.")
@click.option("--seed", type=int, help="Instead of the scenario's seed.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change this for the run.")
@json_option
@workspace_options
def command(
    run: str,
    time: float,
    unit: str | None,
    context: str | None,
    seed: int | None,
    settings: tuple[str, ...],
    as_json: bool,
    workspace: Workspace,
) -> None:
    """Explain the tactical decisions that stand at a time: why each unit has its order, or has none."""
    if not is_recording(run):
        moment = _play(run, time, seed, settings, workspace)
    elif seed is None and not settings:
        moment = _recall(run, time)
    else:
        raise click.UsageError("--seed and --set are for a scenario: a recording cannot be changed")
    unit, context = _known(unit, moment), _known(context, moment)
    chosen = (data for data in moment.evaluations if context in (None, data["context"]))
    evaluations: Sequence[Data] = sorted(chosen, key=lambda data: data["context"])
    if unit is not None:
        evaluations = concerning(unit, evaluations)
    if as_json:
        print_json({"time": time, "evaluations": [account(unit, data) if unit else data for data in evaluations]})
    elif evaluations:
        click.echo("\n\n".join("\n".join(story(unit, data) if unit else funnel(data)) for data in evaluations))
    else:
        subject = f"{context} is not" if context else "nobody is"
        click.echo(f"{subject} running a tactical plan at {time:g}s")


def _play(name: str, time: float, seed: int | None, settings: Sequence[str], workspace: Workspace) -> _Moment:
    assets, scenario = with_overrides(*workspace.find(name, ["scenario"]), settings)
    _check_reached(time, scenario.duration, scenario.at)
    play, actors = Play(scenario, assets, seed), [spec.id for spec in scenario.actors]

    def note_actor(happening: Happening) -> None:
        if isinstance(happening, Spawned):
            actors.append(happening.actor.id)

    with play.world as world:
        world._observe(note_actor)
        for now in play.ticks():
            if now + scenario.step > time + EPSILON:
                break
        else:
            _check_reached(time, world.time, scenario.at)
        latest = [session.evaluation for session in world.tactics.sessions]
        return _Moment([evaluation.to_dict() for evaluation in latest if evaluation], actors)


def _recall(path: str, time: float) -> _Moment:
    recording = read_recording(path)
    _check_reached(time, recording.end_time, Location(path))
    with Tape(path).suspecting():
        evaluations = standing(recording.evaluations, recording.closings, time)
        for data in evaluations:
            list(funnel(data))  # so that one with parts missing is blamed on the file
    return _Moment(evaluations, recording.actors)


def _check_reached(time: float, end: float, at: Location) -> None:
    if time > end + EPSILON:
        raise asset_error(f"the run ends at {end:g}s, so there is nothing to explain at {time:g}s", at)


def _known(id: str | None, moment: _Moment) -> str | None:
    if id is not None and normal(id) not in moment.actors:
        raise asset_error(unknown("actor", id, set(moment.actors)))
    return id and normal(id)
