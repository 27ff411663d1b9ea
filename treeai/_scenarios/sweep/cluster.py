"""The same runs on a Dask cluster, whose workers need treeai and nothing of the project."""

from __future__ import annotations

import tempfile
import threading
import uuid
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from treeai._core.diagnostics import Error, asset_error, describe
from treeai._core.version import __version__
from treeai._scenarios.sweep.design import Design, Row, Run, Runner
from treeai._scenarios.sweep.snapshot import UnpackedCode
from treeai._scenarios.sweep.workers import AHEAD, in_order

_CONNECT_SECONDS = 10
_FEWEST_AHEAD = 64  # workers may join later
# A game may keep state outside its world, so a worker's threads take turns, also those of different sweeps.
_TURN = threading.Lock()


class _ProjectPlugin(WorkerPlugin):
    """The project, which the scheduler hands to every worker, also to those that join later."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.version = __version__

    def setup(self, worker: Any) -> None:
        if __version__ != self.version:
            raise Error(f"it has treeai {__version__}, and this is {self.version}")
        self.folder = tempfile.TemporaryDirectory(prefix="treeai-", dir=worker.local_directory)
        self.code = UnpackedCode(self.design.snapshot, Path(self.folder.name))
        with _TURN, self.code.in_use():
            self.runner = Runner(self.design)

    def play(self, run: Run) -> Row:
        with _TURN, self.code.in_use():
            return self.runner(run)

    def teardown(self, worker: Any) -> None:
        with suppress(AttributeError, OSError):  # its setup may have failed
            self.folder.cleanup()


def run_on_cluster(
    design: Design, runs: Iterable[Run], address: str, warn: Callable[[str], None]
) -> Generator[Row, None, None]:
    """The runs' rows from a Dask cluster, in order. Dask gives the runs of a lost worker to the others."""
    name = f"treeai-{uuid.uuid4().hex}"
    with _connect(address) as client:
        try:
            _send_project(client, design, name)
            if not (threads := sum(client.nthreads().values())):
                warn(f"{address} has no workers yet: waiting for one")
            most = max(AHEAD * threads, _FEWEST_AHEAD)
            yield from in_order(lambda run: client.submit(_run, name, *run, pure=False), runs, most)
        except KilledWorker:
            raise Error("one run has killed several workers. Does a plugin crash, or memory run out?") from None
        except Error:
            raise
        except (Exception, CancelledError) as error:
            raise Error(f"the cluster at {address} failed: {describe(error)}") from error
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(name)


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call,unused-ignore]
    except (OSError, ValueError) as error:
        raise asset_error(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _send_project(client: Any, design: Design, name: str) -> None:
    try:
        client.register_plugin(_ProjectPlugin(design), name=name)
    except Exception as error:
        advice = "Each needs treeai, and the packages that the plugins import"
        raise Error(f"a worker cannot load the project: {describe(error)}. {advice}") from error


def _run(name: str, seed: int, setting: int) -> Row:
    plugin: Any = get_worker().plugins[name]
    row: Row = plugin.play(Run(seed, setting))
    return row
