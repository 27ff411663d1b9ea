"""An older recording is read as today's."""

import copy
from pathlib import Path

import pytest

import treeai
from tests.trace.replay.samples import frames_of
from tests.trace.replay.test_calls import MOODS
from tests.trace.wording.test_answers import NESTED
from treeai._trace.replay.migrations import Migration, migrate_header

RELEASES = Path(__file__).parents[2] / "releases"


def keys_of(frames):
    """The keys of each kind of thing in some frames."""
    found = {}
    for frame in frames:
        things = [(entry["kind"], entry) for entry in frame.get("happenings", ())]
        things += [
            (key, one) for tree in frame.get("trees", ()) for key in ("nodes", "states") for one in tree.get(key, ())
        ]
        things += [("question", question) for question in frame.get("questions", {}).values()]
        for data in [entry["evaluation"] for kind, entry in things if kind == "evaluation"]:
            things += [("evaluated", data), *(("stop", stop) for stop in data["idle"].values())]
            things += [(key, one) for key in ("batches", "capacity", "records") for one in data[key]]
        for kind, thing in things:
            found.setdefault(kind, set()).add(frozenset(thing))
    return found


@pytest.mark.parametrize("release", ["609c589", "8806893"])
def test_a_releases_recording_has_all_of_todays_keys(treeai_cli, tmp_path, monkeypatch, release):
    monkeypatch.chdir(Path(__file__).parents[3])
    assert treeai_cli("run", "squad_skirmish", "--record", tmp_path / "run.rec").exit_code == 0
    today = keys_of(frames_of(tmp_path / "run.rec"))
    old = keys_of(frames_of(RELEASES / release / "squad_skirmish/run.rec"))
    assert {"state", "order", "nodes", "states", "batches"} <= old.keys() & today.keys()
    assert [kind for kind in old.keys() & today.keys() if old[kind] != today[kind]] == []


def test_an_old_spawn_is_still_put_in_words(treeai_cli):
    told = treeai_cli("explain", RELEASES / "8806893/lane_battle/run.rec", "--at", 5, "--actor", "ai").stdout
    assert "The strategy power_balance chose lane" in told


def test_the_words_for_a_call_are_worked_out(load, tmp_path):
    world = treeai.World(load(NESTED), on_error="fail")
    world.spawn("a", brain="guard")
    with treeai.Recorder(world, tmp_path / "run.rec"):
        world.tick(1)
        world.tick(1)
    frames = frames_of(tmp_path / "run.rec")
    old = copy.deepcopy(frames)
    migration = Migration(migrate_header({"details": ["calls"]}))
    words = {question.pop("within") for frame in old for question in frame.get("questions", {}).values()}
    for frame in old:
        migration.apply(frame)
    assert len(words) >= 3 and old == frames


@pytest.mark.parametrize("composite", ["sequence", "parallel"])
def test_the_call_of_each_change_of_state_is_worked_out(load, tmp_path, composite):
    world = treeai.World(load(MOODS.replace("COMPOSITE", composite)))
    world.spawn("a", brain="t")
    with treeai.Recorder(world, tmp_path / "run.rec"):
        for _ in range(4):
            world.tick(1)
    frames = frames_of(tmp_path / "run.rec")
    old = copy.deepcopy(frames)
    migration = Migration(migrate_header({}))
    calls = [entry.pop("call") for frame in old for entry in frame.get("happenings", ()) if entry["kind"] == "state"]
    for frame in old:
        migration.apply(frame)
    assert len(set(calls)) == 2 and old == frames
