"""Turning a running world into frames, for a recording or for the studio.

docs/reference/graphs-and-recordings.md gives the format.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from treeai._behavior.hosting.rows import BehavioursTicked
from treeai._behavior.running.trace import Ticked
from treeai._core.actors import Actor, Order
from treeai._core.diagnostics import Error, describe
from treeai._core.runtime import Detail, Diagnosed, Drawn, OrderEnded, OrderStarted, TraceEvent, logger
from treeai._language.schema.recorded_values import JSON
from treeai._systems.tactics.pipeline.evaluation import Evaluated, report_of
from treeai._trace.replay.batches import Batches
from treeai._trace.replay.recording import DETAILS, FORMAT, GZIP, LONGEST_LINE, VERSION
from treeai._trace.replay.sampling import Drawings, Sampler
from treeai._trace.wording.events import entry, so_far
from treeai._world.game import Game
from treeai._world.inspection import Inspection
from treeai._world.world import World, probe_of

if TYPE_CHECKING:
    from py_trees.trees import BehaviourTree

Frame = dict[str, Any]


class Recorder:
    """Records a world or a py_trees tree to a file, until it is closed, for `treeai view` and `treeai explain`.

    A world's tick is written as it ends, and a py_trees tree's within 0.1 s, so the file is readable even if the game
    crashes. A recording that fails, as on a full disk, never stops the game: the failure is logged, and `close`
    raises it.

    Args:
        world: What to record: a `World`, or a `py_trees.trees.BehaviourTree`. It may have been running for a while.
        path: The file to write, which is replaced.
        title: The heading of the replay page. By default, the file's name.
    """

    def __init__(self, world: World | BehaviourTree, path: str | PathLike[str], *, title: str | None = None) -> None:
        self._mirror = None
        self._batches = None
        if not isinstance(world, World):
            from treeai._world.mirror import Mirror

            self._mirror = Mirror(world)
            world = self._mirror.world
        _check_between_ticks(world)
        self._world = world
        self._path = Path(path)
        self._compressor = zlib.compressobj(1, wbits=GZIP)
        with ExitStack() as undoing:
            self._file = undoing.enter_context(self._path.open("wb"))
            self._write_line(header_of(world, title))
            self._frames = FrameSource(world, self._write_line, self._log_failure)
            undoing.pop_all()
        if self._mirror:
            self._batches = Batches(self._write)
            self._mirror.attach()

    def close(self) -> None:
        """Finish the file. The world goes on, unrecorded. A second time does nothing."""
        if self._file.closed:
            return
        if self._mirror:
            self._mirror.close()
        _check_between_ticks(self._world)
        failure = self._frames.failure
        try:
            with self._file:
                if self._batches:
                    self._batches.stop()
                self._frames.close()
                if self._batches:
                    self._batches.flush()
                if failure is None:  # or else the file is left to read as cut short
                    self._file.write(self._compressor.flush())
        except Exception as error:
            failure = failure or error
        if failure is not None:
            raise Error(self._failure_message(failure)) from failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        try:
            self.close()
        except Error:
            if raised is None:  # or else the game's own exception matters more
                raise

    def _log_failure(self, error: Exception) -> None:
        logger.error("%s", self._failure_message(error), exc_info=error)

    def _write_line(self, line: dict[str, Any]) -> None:
        text = f"{JSON.encode(line)}\n"
        if len(text) > LONGEST_LINE:
            raise Error(f"one tick takes more than the limit of {LONGEST_LINE >> 20} MiB")
        if self._batches is None:
            self._write(text)
            return
        self._batches.add(text)
        if "happenings" in line:  # an error, which the program may not outlast
            self._batches.flush()

    def _write(self, text: str) -> None:
        self._file.write(self._compressor.compress(text.encode("ascii")) + self._compressor.flush(zlib.Z_SYNC_FLUSH))
        self._file.flush()

    def _failure_message(self, error: BaseException) -> str:
        return f"the recording {self._path} stopped early: {describe(error)}"


def _check_between_ticks(world: World) -> None:
    if Inspection(world).runtime.busy:
        raise Error("a recording cannot start or stop inside a task. Do it between ticks")


def header_of(world: World, title: str | None) -> dict[str, Any]:
    """The header for frames that start now."""
    inspection = Inspection(world)
    field = {"up": world.up, "bounds": inspection.runtime.bounds}
    field |= {key: value for view in inspection.views() for key, value in view.header().items()}
    about: dict[str, Any] = {"on_error": "raise" if inspection.runtime.raises else "fail", "details": list(DETAILS)}
    if inspection.watched:
        about |= {"on_error": "raise", "watched": True}
    return {"format": FORMAT, "version": VERSION, "title": title, "time": world.time, **field, **about}


class FrameSource:
    """Gives `sink` a frame of the world as it is, and then one as each tick ends. Start and close it between ticks.

    An exception in sampling or in the sink never reaches a tick. It ends the frames, and is given to `on_failure`.

    In a crowd, give the actors that it is `following`. Only they are traced, only their sessions' evaluations and
    orders are written, and the others are sampled a few at a time.
    """

    def __init__(
        self,
        world: World,
        sink: Callable[[Frame], object],
        on_failure: Callable[[Exception], object],
        following: Collection[Actor] | None = None,
    ) -> None:
        self.failure: BaseException | None = None
        self._world = world
        self._sink = sink
        self._on_failure = on_failure
        inspection = Inspection(world)
        self._runtime = inspection.runtime
        self._is_mirror = inspection.watched is not None
        self._codecs = inspection.catalog.codecs
        self._drawings = Drawings(world)
        self._sampler = Sampler(world, self._codecs)
        self._entries: list[dict[str, Any]] = []
        self._sampler.following = following
        self._orders: set[Order] = set()  # those whose start has been written, and whose end has not
        self._detach = self._attach(following)
        try:
            for event in so_far(world):
                self._note(event, is_earlier=self._runtime.ticks > 0)
            if world.actors or isinstance(world.game, Game):
                self.send_frame()
        except BaseException:
            self._detach()
            raise

    def _attach(self, following: Collection[Actor] | None) -> Callable[[], None]:
        detail = Detail.VISITS if following is None else Detail.EVENTS
        return probe_of(self._world).attach(self._on_event, detail, following=following or (), drawings=True)

    def follow(self, actors: Collection[Actor]) -> None:
        """From now on, trace only these actors."""
        detach = self._detach
        self._detach = self._attach(actors)
        detach()
        self._sampler.follow(actors)
        self._write_orders(actors)
        for evaluation in filter(None, (session.evaluation for session in self._world.tactics.sessions)):
            self._note(Evaluated(evaluation), is_earlier=True)

    def send_frame(self, tick: Ticked | None = None, *, amends: bool = False) -> None:
        """Give the sink what has changed. A frame that `amends` the last, as after a write, keeps its errors."""
        drawn = self._drawings.sample(tick)  # first, since a map that fails adds an entry
        entries = self._entries
        self._entries = []
        happened = {"happenings": entries} if entries else {}
        about = {"time": self._world.time, **({"amends": True} if amends else {})}
        self._sink({**about, **happened, **self._sampler.sample(tick), **drawn})

    def log(self, actor: str | None, text: str) -> None:
        """Add a line of a tool's own to the next frame."""
        self._entries.append({"time": self._world.time, "kind": "log", "actor": actor, "value": text, "location": None})

    def close(self) -> None:
        """Stop listening, with a last frame if anything has happened since the last tick."""
        self._detach()
        if self.failure is None and self._entries:
            self.send_frame()

    def _on_event(self, event: TraceEvent) -> None:
        # A world that closes removes everyone, and a replay should end on the battle rather than on an empty field.
        if self.failure is not None or (self._runtime.closed and not isinstance(event, Diagnosed | Ticked)):
            return
        try:
            if not isinstance(event, Ticked):
                self._note(event)
            elif self._is_mirror and not self._entries:
                self._sink(self._sampler.behaviours.watched_frame(self._runtime.time))
            else:
                self.send_frame(event)
        except Exception as error:
            self.failure = error
            self._on_failure(error)
        except BaseException as interruption:
            self.failure = interruption  # half a frame may be out, so no more can follow
            raise

    def _note(self, event: TraceEvent, is_earlier: bool = False) -> None:
        """Take in an event. `is_earlier` marks one that happened before the frames began."""
        if type(event) is BehavioursTicked:  # it has no entry, and is told only of actors that are traced
            self._sampler.notice(event)
            return
        self._drawings.sketches.notice(event)
        following = self._sampler.following
        if isinstance(event, Drawn) or (following is not None and not self._concerns(event, following)):
            return
        self._write(event, is_earlier)

    def _write(self, event: TraceEvent, is_earlier: bool) -> None:
        if isinstance(event, OrderStarted):
            self._orders.add(event.order)
        elif isinstance(event, OrderEnded):
            self._orders.discard(event.order)
        self._sampler.notice(event)
        if (noted := entry(event, self._codecs)) is not None:
            self._entries.append({"time": self._world.time, **noted, **({"earlier": True} if is_earlier else {})})

    def _concerns(self, event: TraceEvent, following: Collection[Actor]) -> bool:
        """Whether to write an event while following a few actors. For an evaluation, also write its units' orders."""
        match event:
            case OrderStarted(order):
                return order.unit in following
            case OrderEnded(order):
                return order in self._orders
            case Evaluated(evaluation):
                units = report_of(evaluation).units
                if not any(actor is evaluation.context or actor in units for actor in following):
                    return False
                self._write_orders(units)
        return True

    def _write_orders(self, units: Iterable[Actor]) -> None:
        for order in filter(None, (unit.order for unit in units)):
            if order not in self._orders:
                self._write(OrderStarted(order), is_earlier=True)
