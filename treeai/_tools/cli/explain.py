"""`treeai explain`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, starmap

import click

from treeai._assets.assets import library_of
from treeai._assets.workspace import Workspace
from treeai._behavior.hosting.rows import WATCHED_ACTOR
from treeai._behavior.running.trace import Ticked
from treeai._core.diagnostics import Location, RunError, asset_error, escaped, normal, unknown
from treeai._core.runtime import EPSILON, Detail, Diagnosed, OrderEnded, OrderStarted, Removed, Spawned, TraceEvent
from treeai._language.schema.scalars import Seconds
from treeai._scenarios.play import Play
from treeai._scenarios.settings import with_overrides
from treeai._systems.states.trace import StateChanged
from treeai._systems.tactics.view import View as TacticsView
from treeai._systems.tactics.view.explanations import (
    Data,
    Decisions,
    concerning,
    explain_stages,
    explain_unit,
    involving,
    order_words,
    queue_lines,
    unit_data,
)
from treeai._systems.view import Sections
from treeai._tools.cli.options import json_option, seed_option, set_option, workspace_options
from treeai._tools.cli.output import echo, print_json, print_warnings
from treeai._tools.cli.paths import name_or_path
from treeai._trace.replay.behaviours import BehaviourSampler
from treeai._trace.replay.decisions import DecisionSampler
from treeai._trace.replay.definitions import Definitions
from treeai._trace.replay.recording import RecordingReader, is_recording, lacks
from treeai._trace.wording.answers import ActorStory
from treeai._trace.wording.events import entry
from treeai._world.inspection import Inspection
from treeai._world.world import probe_of

_FOLLOWED = (OrderStarted, OrderEnded, Spawned, Removed, StateChanged, Diagnosed)


@dataclass(frozen=True)
class _Moment:
    evaluations: Sequence[Data]  # the latest of each open session
    orders: Mapping[str, Data]  # by unit
    queues: Mapping[str, Sequence[Data]]  # by unit
    removed: Mapping[str, float]  # when, by actor
    actors: Collection[str]  # all who have been in the run
    lacks: Sequence[str] = ()  # what a recording cannot show


def _seconds(ctx: click.Context, parameter: click.Parameter, text: str) -> float:
    if (seconds := Seconds().accept(text)) is None:
        raise click.BadParameter(f"'{text}' is not a time. Write it as 12, 500ms, 1.5s or 2min")
    return seconds


@click.command("explain")
@click.argument("run", type=name_or_path, metavar="SCENARIO_OR_RECORDING")
@click.option(
    "--at", "time", required=True, metavar="TIME", callback=_seconds, help="The game time, or a py_trees tick."
)
@click.option("--actor", metavar="ID", help="Explain this actor's decisions: its senses, nodes, states and order.")
@click.option("--unit", metavar="ID", help="Explain only this unit's part in tactical plans.")
@click.option("--context", metavar="ID", help="Explain only the session that this actor runs.")
@seed_option
@set_option
@json_option
@workspace_options
def command(
    run: str,
    time: float,
    actor: str | None,
    unit: str | None,
    context: str | None,
    seed: int | None,
    settings: tuple[str, ...],
    as_json: bool,
    workspace: Workspace,
) -> None:
    """Explain the decisions that stand at a time: one actor's, or else why each unit has its order or has none."""
    if actor is not None and unit is not None:
        raise click.UsageError("give --actor or --unit, not both. --actor tells all that --unit does")
    if is_recording(run) and seed is None and not settings and RecordingReader(run).header.get("watched"):
        _explain_watched(run, time, as_json)
        return
    story = None if actor is None else ActorStory(normal(actor))
    if not is_recording(run):
        moment = _play(run, time, seed, settings, workspace, story)
    elif seed is None and not settings:
        moment = _read_recording(run, time, story, {normal(id) for id in (actor or unit, context) if id is not None})
    else:
        raise click.UsageError("--seed and --set are for a scenario: a recording cannot be changed")
    unit = _known(actor or unit, moment)
    context = _known(context, moment)
    evaluations: Sequence[Data] = [data for data in moment.evaluations if context in (None, data["context"])]
    if unit is not None:
        evaluations = involving(unit, evaluations) if story else concerning(unit, evaluations)
    if as_json:
        parts = [unit_data(unit, data) if unit else data for data in evaluations]
        orders = {id: order for id, order in moment.orders.items() if unit in (None, id)}
        queues = {id: queue for id, queue in moment.queues.items() if queue and unit in (None, id)}
        removed = {id: when for id, when in moment.removed.items() if unit in (None, id)}
        told = story.to_dict() | {"lacks": moment.lacks} if story else {}
        print_json({"time": time, "evaluations": parts, "orders": orders, "queues": queues, "removed": removed, **told})
    elif story is not None:
        echo("\n".join(map(escaped, _actor_lines(story, time, evaluations, moment))))
    elif unit is not None and unit in moment.removed:
        echo(f"{unit} was removed at {moment.removed[unit]:g}s")
    else:
        echo("\n".join(map(escaped, _plan_lines(unit, context, time, evaluations, moment))))


def _explain_watched(path: str, tick: float, as_json: bool) -> None:
    """A py_trees tree that treeai did not run. It is the one actor, and its time is counted in ticks."""
    reader = RecordingReader(path)
    story = ActorStory(WATCHED_ACTOR)
    with reader.reporting_damage():
        first = last = float(reader.header["time"])
        for frame in reader.frames():
            last = frame["time"]
            if last <= tick:
                story.add(frame)
        lines = [f"Tick {int(tick)}:", *story.behaviours.lines()]
        for error in story.errors:
            lines.append(f"An error in tick {error['time']:.0f}: {error['message']}")
            lines += [f"  Raised at {error['python']}: {error['python_source']}"] if "python" in error else []
    if not first <= tick <= last:
        raise asset_error(f"this recording has the ticks from {first:.0f} to {last:.0f}", Location(path))
    if as_json:
        print_json({"time": tick, "errors": story.errors, "behaviours": story.behaviours.to_list()})
    else:
        echo("\n".join(map(escaped, lines)))


def _plan_lines(
    unit: str | None, context: str | None, time: float, evaluations: Sequence[Data], moment: _Moment
) -> Iterator[str]:
    order = moment.orders.get(unit) if unit else None
    for number, data in enumerate(evaluations):
        if number:
            yield ""
        yield from explain_unit(unit, data, order) if unit else explain_stages(data, moment.orders)
    if order and not evaluations:
        yield f"{unit} has {order_words(order)}"
    if unit:
        yield from queue_lines(unit, moment.queues.get(unit, ()))
    if not evaluations:
        subject = f"{context} is not" if context else "nobody is"
        advice = f"For the decisions of a tree, give --actor {unit or 'ID'}"
        yield f"{subject} running a tactical plan at {time:g}s. {advice}"


def _actor_lines(story: ActorStory, time: float, evaluations: Sequence[Data], moment: _Moment) -> list[str]:
    id = story.actor
    order = moment.orders.get(id)
    lines = [f"{id} was removed at {moment.removed[id]:g}s"] if id in moment.removed else []
    for data in () if lines else evaluations:
        lines += explain_unit(id, data, order)
    if order and not evaluations:
        lines.append(f"{id} has {order_words(order)}")
    lines += queue_lines(id, moment.queues.get(id, ()))
    if any(data["context"] == id for data in moment.evaluations):
        lines.append(f"{id} runs a tactical plan. To see its evaluation, give --context {id}")
    lines += story.lines()
    if moment.lacks:
        lines += [
            "This recording was made by an earlier treeai, and cannot show:",
            *(f"  {one}" for one in moment.lacks),
        ]
    return lines or [f"{id} has made no decision by {time:g}s"]


def _play(
    name: str, time: float, seed: int | None, settings: Sequence[str], workspace: Workspace, story: ActorStory | None
) -> _Moment:
    assets, scenario = with_overrides(*workspace.find(name, ["scenario"]), settings)
    print_warnings(assets.warnings)
    _check_reached(time, scenario.duration, scenario.at)
    play = Play(scenario, assets, seed)
    world = play.world
    decisions = Decisions()
    codecs = library_of(assets).catalog.codecs
    sampler = DecisionSampler()
    views = [view for view in Inspection(world).views() if view.actor_section]
    definitions = Definitions()
    behaviours = BehaviourSampler(world, definitions)
    entries: list[Data] = []

    def hear(event: TraceEvent) -> None:
        behaviours.notice(event)
        # Evaluations are costly to write out, and only the latest matter.
        if isinstance(event, _FOLLOWED) and (noted := entry(event, codecs)):
            decisions.note({"time": world.time, **noted})
            entries.extend([noted] if story else ())
        elif story and isinstance(event, Ticked):
            sections: Sections = defaultdict(dict, sampler.sample(event))
            for view in views:
                view.sample(sections)
            behaviours.sample(event, sections)
            story.add({"time": world.time, "happenings": entries, "trees": definitions.trees, **sections})
            definitions.trees.clear()
            entries.clear()

    with play:
        detach = probe_of(world).attach(hear, Detail.VISITS if story else Detail.EVENTS)
        try:
            for now in play.ticks():
                if now + scenario.step > time + EPSILON:
                    break
            else:
                _check_reached(time, world.time, scenario.at)
        except RunError:
            if not (story and story.errors and world.time + scenario.step > time + EPSILON):
                raise
        detach()
        for evaluation in filter(None, (session.evaluation for session in world.tactics.sessions)):
            decisions.note({"kind": "evaluation", "actor": evaluation.context.id, "evaluation": evaluation.to_dict()})
        queues = TacticsView(Inspection(world).runtime).changed_queues()
        return _Moment(decisions.evaluations(), decisions.orders, queues, decisions.removed, set(play.spawned))


def _read_recording(path: str, time: float, story: ActorStory | None, asked: set[str]) -> _Moment:
    """Read up to a time, and on only for an actor that is `asked` about and may be spawned later."""
    reader = RecordingReader(path)
    decisions = Decisions()
    actors = set[str]()
    queues: dict[str, Sequence[Data]] = {}
    with reader.reporting_damage():
        end = float(reader.header["time"])
        for frame in reader.frames():
            end = frame["time"]
            for noted in frame.get("happenings", ()):
                if noted["kind"] == "spawned":
                    actors.add(noted["actor"])
                if noted.get("time", end) <= time + EPSILON:
                    decisions.note(noted)
                    if noted["kind"] == "removed":
                        queues.pop(noted["actor"], None)
            if end <= time + EPSILON:
                queues |= frame.get("queues", {})
            if story and end <= time + EPSILON:
                story.add(frame)
            if end > time + EPSILON and asked <= actors:
                break
        evaluations = decisions.evaluations()
        # Worded here too, so that parts which are missing are blamed on the file.
        list(
            chain(
                *map(explain_stages, evaluations), *starmap(queue_lines, queues.items()), story.lines() if story else ()
            )
        )
        missing = lacks(reader.header)
    _check_reached(time, end, Location(path))
    return _Moment(evaluations, decisions.orders, queues, decisions.removed, actors, missing)


def _check_reached(time: float, end: float, at: Location) -> None:
    if time > end + EPSILON:
        raise asset_error(f"the run ends at {end:g}s, so there is nothing to explain at {time:g}s", at)


def _known(id: str | None, moment: _Moment) -> str | None:
    if id is not None and normal(id) not in moment.actors:
        raise asset_error(unknown("actor", id, moment.actors))
    return id and normal(id)
