import gzip
from pathlib import Path

import pytest

import treeai
from tests.trace.replay.samples import ASSETS, extent_of, frames_of, happenings_of, hunt, play
from treeai._trace.replay.page import write_page
from treeai._trace.replay.recording import is_recording

# Written by the first release, from samples.py. Every later one must read it, so it is never made again.
FORMAT_1 = Path(__file__).with_name("format-1.rec")


def test_the_first_format_is_read(treeai_cli):
    for time in (2, 3):
        assert "fido is idle: wolf is full" in treeai_cli("explain", FORMAT_1, "--at", time, "--unit", "fido").output
    assert [(entry["time"], entry["actor"]) for entry in happenings_of(FORMAT_1, "session_closed")] == [(4, "chief")]
    assert [entry["actor"] for entry in happenings_of(FORMAT_1, "spawned")] == ["chief", "rex", "fido", "wolf"]
    assert extent_of(FORMAT_1) == (5, True)


def test_every_tick_can_be_read_while_the_game_still_runs(load, tmp_path):
    world = hunt(load(ASSETS))
    with treeai.Recorder(world, tmp_path / "run.rec"):
        play(world)
        assert extent_of(tmp_path / "run.rec") == (5, False)


def test_a_file_cut_anywhere_gives_the_frames_before_the_cut(tmp_path):
    data, whole, cut, counts = FORMAT_1.read_bytes(), frames_of(FORMAT_1), tmp_path / "cut.rec", set()
    for length in range(150, len(data), 7):
        cut.write_bytes(data[:length])
        frames = frames_of(cut)
        assert frames == whole[: len(frames)]
        if len(frames) not in counts:
            assert write_page(cut, tmp_path / "cut.html") is False
        counts.add(len(frames))
    assert counts >= set(range(len(whole)))


def edited(old, new):
    return gzip.compress(gzip.decompress(FORMAT_1.read_bytes()).replace(old, new))


def flipped(index):
    data = bytearray(FORMAT_1.read_bytes())
    data[index] ^= 0x10
    return bytes(data)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "not a treeai recording"),
        (lambda: b"scenario: x\n", "not a treeai recording"),
        (lambda: gzip.compress(b"[]\n"), "not a treeai recording"),
        (lambda: edited(b'"version":1', b'"version":2'), "has format 2, and this treeai reads 1. Upgrade"),
        (lambda: edited(b'"version":1', b'"version":"1"'), "no format version"),
        (lambda: edited(b'"kind":"spawned"', b'"sort":"spawned"'), "damaged .'kind' is missing"),
        (lambda: edited(b'{"time":3.0,"hap', b'{"time":3.0,,"hap'), "damaged"),
        (lambda: flipped(1500), "damaged"),
        (lambda: flipped(-6), "damaged"),
        (lambda: FORMAT_1.read_bytes() * 2, "more after its end"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_makes_no_page(tmp_path, treeai_cli, make, message):
    bad, page = tmp_path / "bad.rec", tmp_path / "bad.html"
    bad.write_bytes(make())
    with pytest.raises(treeai.AssetError, match=f"bad.rec: error: .*{message}"):
        write_page(bad, page)
    assert treeai_cli("explain", bad, "--at", 5).exit_code == 2
    assert not page.exists()


def test_unknown_keys_and_kinds_are_passed_over(tmp_path, treeai_cli):
    later = tmp_path / "later.rec"
    later.write_bytes(edited(b'"happenings":[', b'"weather":1,"happenings":[{"kind":"thunder"},'))
    assert treeai_cli("explain", later, "--at", 3).output == treeai_cli("explain", FORMAT_1, "--at", 3).output
    assert write_page(later, tmp_path / "later.html")


def test_only_a_recording_is_taken_for_one(write, tmp_path):
    assert is_recording(FORMAT_1)
    assert not any(map(is_recording, (write("scenario: x"), tmp_path, "squad_skirmish")))


@pytest.mark.parametrize("lines_before", [0, 2])
def test_a_line_past_the_limit_is_refused_by_its_number(tmp_path, treeai_cli, lines_before):
    with gzip.open(tmp_path / "long.rec", "wb", compresslevel=1) as file:
        file.writelines(gzip.decompress(FORMAT_1.read_bytes()).splitlines(keepends=True)[:lines_before])
        file.writelines([b" " * 2**20] * 257)
    result = treeai_cli("view", tmp_path / "long.rec")
    assert result.exit_code == 2
    assert f"long.rec:{lines_before + 1}: error: this line is too long: the limit is 256 MiB" in result.stderr


def test_the_recorder_writes_no_line_that_the_reader_would_refuse(load, tmp_path, monkeypatch):
    world = hunt(load(ASSETS))
    recorder = treeai.Recorder(world, tmp_path / "run.rec")
    before = frames_of(tmp_path / "run.rec")
    monkeypatch.setattr("treeai._trace.replay.recorder.LONGEST_LINE", 10)
    play(world)
    with pytest.raises(treeai.Error, match="stopped early: one tick takes more than the limit"):
        recorder.close()
    assert frames_of(tmp_path / "run.rec") == before
