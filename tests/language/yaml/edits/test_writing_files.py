"""Several files are written all or nothing."""

import errno
import os
import subprocess
import sys

import pytest

from treeai._language.yaml.edits import writes
from treeai._language.yaml.edits.splices import Changed, Refused
from treeai._language.yaml.edits.writes import Write, recover, undoing, write_all

BEFORE = {"a": b"a\xff", "b": b"b"}
AFTER = {"a": b"A", "new": b"N"}
KILLED = """
import os, sys
from pathlib import Path
from treeai._language.yaml.edits import writes

left = int(sys.argv[1])
put = writes._put
def put_or_die(path, data):
    global left
    if not left:
        os._exit(9)
    left -= 1
    put(path, data)
writes._put = put_or_die
changes = [("a", b"a\\xff", b"A"), ("new", None, b"N"), ("b", b"b", None)]
writes.write_all([writes.Write(Path(sys.argv[2], name), *rest) for name, *rest in changes], Path(sys.argv[2]))
"""


@pytest.fixture
def changes(tmp_path):
    for name, data in BEFORE.items():
        (tmp_path / name).write_bytes(data)
    return [Write(tmp_path / name, BEFORE.get(name), AFTER.get(name)) for name in ("a", "new", "b")]


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_files_are_changed_created_and_deleted_and_that_is_undone(changes, tmp_path):
    write_all(changes, tmp_path)
    assert held(tmp_path) == AFTER
    write_all(undoing(changes), tmp_path)
    assert held(tmp_path) == BEFORE


@pytest.mark.parametrize(("name", "reason"), [("b", "has changed"), ("new", "already exists")])
def test_a_file_that_is_not_as_expected_stops_all(name, reason, changes, tmp_path):
    (tmp_path / name).write_bytes(b"theirs")
    with pytest.raises(Changed, match=reason):
        write_all(changes, tmp_path)
    assert held(tmp_path) == {**BEFORE, name: b"theirs"}


def test_a_read_only_file_stops_all(changes, tmp_path):
    (tmp_path / "b").chmod(0o444)
    with pytest.raises(Refused, match="b is read-only"):
        write_all(changes, tmp_path)
    assert held(tmp_path) == BEFORE


@pytest.mark.parametrize("failing", range(3))
def test_a_full_disk_changes_nothing(failing, changes, tmp_path, monkeypatch):
    calls = iter(range(99))

    def fsync(_):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(Refused, match="No space left"):
        write_all(changes, tmp_path)
    assert held(tmp_path) == BEFORE


@pytest.mark.parametrize(("steps", "expected"), [(1, BEFORE), (2, BEFORE), (3, BEFORE), (4, AFTER)])
def test_a_killed_write_is_undone_unless_it_was_complete(steps, expected, changes, tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, str(steps), tmp_path]).returncode == 9
    assert len(recover(tmp_path)) == (steps - 1) % 3
    assert held(tmp_path) == expected


def test_recovery_leaves_a_file_that_was_edited_since(changes, tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, "3", tmp_path])
    (tmp_path / "a").write_bytes(b"theirs")
    assert recover(tmp_path) == [tmp_path / "new"]
    assert held(tmp_path) == {**BEFORE, "a": b"theirs"}


def test_recovery_during_a_live_write_makes_it_fail_whole(changes, tmp_path, monkeypatch):
    replace_file = writes.replace_file

    def replace_and_recover(path, data):
        replace_file(path, data)
        if data == b"A":
            recover(tmp_path)

    monkeypatch.setattr(writes, "replace_file", replace_and_recover)
    with pytest.raises(Refused):
        write_all(changes, tmp_path)
    assert held(tmp_path) == BEFORE


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_links_and_permissions_are_kept(changes, tmp_path):
    link = tmp_path / "link"
    link.symlink_to("a")
    (tmp_path / "a").chmod(0o640)
    write_all([changes[0]._replace(path=link), changes[0]], tmp_path)
    assert link.is_symlink()
    assert (link.read_bytes(), link.stat().st_mode & 0o777) == (b"A", 0o640)


def test_writes_to_one_file_follow_each_other_or_are_refused(tmp_path):
    path = tmp_path / "folder" / "a"
    write_all([Write(path, None, b"1"), Write(path, b"1", b"2")], tmp_path)
    assert path.read_bytes() == b"2"
    with pytest.raises(Refused, match="two different ways"):
        write_all([Write(path, b"2", b"3"), Write(path, b"2", b"4")], tmp_path)
