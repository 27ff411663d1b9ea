import os
import sys
import threading
import time
import types
from pathlib import Path

import pytest

from tests.scenarios.sweep.dice import write_project

if os.environ.get("CI"):
    import distributed
else:
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")

LOOPBACK = "127.0.0.1"


@pytest.fixture
def cluster(tmp_path_factory, monkeypatch):
    """Started in a folder of its own, so that its workers have only what the sweep sends them."""
    folder = tmp_path_factory.mktemp("cluster")
    monkeypatch.chdir(folder)
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host=LOOPBACK,
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
        local_directory=str(folder),
        env={"STALL_FLAG": str(folder / "stalled")},
    ) as cluster:
        yield cluster, folder / "stalled"


@pytest.mark.slow
def test_losing_a_worker_in_mid_sweep_changes_no_row(cluster, write, tmp_path, monkeypatch, treeai_cli):
    cluster, flag = cluster
    monkeypatch.chdir(tmp_path)
    write_project(write)
    own = {nanny.pid for nanny in cluster.workers.values()}
    sweep = ("sweep", "dice", "--seeds", 30, "--vary", "fragile=false,true,stall")
    finished, killed = threading.Event(), []

    def kill_the_worker_that_stalls():
        while not finished.is_set():
            if flag.exists() and (pid := flag.read_text()) and int(pid) in own:
                killed.append(int(pid))
                os.kill(int(pid), 9)  # on Windows, any such number ends the process
                return
            time.sleep(0.02)

    killer = threading.Thread(target=kill_the_worker_that_stalls)
    killer.start()
    try:
        remote = treeai_cli(*sweep, "--scheduler", cluster.scheduler_address, "-o", "remote.csv")
    finally:
        finished.set()
        killer.join()
    local = treeai_cli(*sweep, "--jobs", 1, "-o", "local.csv")
    assert len(own) == 2 and len(killed) == 1
    assert Path("remote.csv").read_bytes() == Path("local.csv").read_bytes()
    assert Path("remote.csv").read_bytes().count(b"\n") == 91
    assert remote.stdout == local.stdout


RIVER = """
import time
import treeai

BOATS = []

class River(treeai.Game):
    def start(self, world):
        BOATS.clear()

    def step(self, world, dt):
        import river_rules
        BOATS.append(1)
        time.sleep(0)  # lets another thread run
        world.shared["boats"] = len(BOATS) * river_rules.WORTH

def register(registry):
    registry.game(River)
"""


def test_a_worker_with_threads_gives_the_local_rows_and_keeps_its_own_modules(write, tmp_path, monkeypatch, treeai_cli):
    write("plugins: [river]", "treeai.yaml")
    write(RIVER, "river.py")
    write("WORTH = 2", "river_rules.py")
    write("{scenario: s, game: River, shared: {boats: 0}, step: 1, duration: 299, metrics: {boats: shared.boats}}")
    workers_own = types.SimpleNamespace(WORTH=1000)
    monkeypatch.setitem(sys.modules, "river_rules", workers_own)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=4,
        processes=False,
        host=LOOPBACK,
        protocol="tcp://",
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
        local_directory=str(tmp_path / ".dask"),
    ) as cluster:
        treeai_cli("sweep", "s", "--seeds", 8, "--scheduler", cluster.scheduler_address, "-o", "rows.csv")
    assert [row.split(",")[1] for row in Path("rows.csv").read_text().split()[1:]] == ["600"] * 8
    assert sys.modules["river_rules"] is workers_own
