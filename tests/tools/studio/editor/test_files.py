import errno
import os
import subprocess
import sys
import threading

import pytest

import treeai
from tests.links import make_link
from treeai._assets.assets import Sources
from treeai._assets.live.project import LiveProject
from treeai._tools.studio.editor import Editor

TREE = "behavior_tree: t\nroot:\n  sequence:\n    - wait: 1  # é\n"
WAIT = "root/sequence/children/0/wait/duration"
CALLER = "behavior_tree: caller\nroot: {subtree: t}\n"


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_keeps_its_encoding_and_line_ends_and_is_undone_to_the_same_bytes(desk, encoding):
    text = TREE.replace("\n", "\r\n")
    desk = desk(text.encode(encoding))
    change = desk.edit("add", "root/sequence/children", choice="Fail")["change"]
    edited = f"{text}    - Fail\r\n".encode(encoding)
    assert desk.path.read_bytes() == edited
    redo = desk.call("revert", change=change)["change"]
    assert desk.path.read_bytes() == text.encode(encoding)
    desk.call("revert", change=redo)
    assert desk.path.read_bytes() == edited


@pytest.mark.parametrize("is_noticed", [True, False])
def test_an_edit_to_a_file_that_has_changed_since_is_refused(desk, is_noticed):
    desk = desk(TREE)
    revision = desk.revision()
    version = desk.call("version")
    desk.path.write_text("behavior_tree: t\nroot: Fail\n", newline="")
    if is_noticed:
        desk.project.touch()
    with pytest.raises(treeai.Error, match="has changed since it was read"):
        desk.call("set", file=desk.file, revision=revision, path=desk.steps(WAIT), text="2")
    assert desk.text == "behavior_tree: t\nroot: Fail\n"
    assert desk.call("version") > version


def test_of_many_tabs_that_edit_one_revision_exactly_one_succeeds(desk):
    desk = desk(TREE)
    revision = desk.revision()
    written = []

    def edit(text):
        try:
            desk.call("set", file=desk.file, revision=revision, path=desk.steps(WAIT), text=text)
        except treeai.Error:
            return
        written.append(text)

    tabs = [threading.Thread(target=edit, args=(str(number),)) for number in range(2, 8)]
    for tab in tabs:
        tab.start()
    for tab in tabs:
        tab.join()
    assert [TREE.replace("1", text) for text in written] == [desk.text]


def test_a_full_disk_changes_nothing_and_the_edit_can_be_made_later(desk, monkeypatch):
    desk = desk(TREE)
    (desk.folder / "b.yaml").write_text(CALLER)
    before = files_under(desk.folder.parent)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        for path in (WAIT, "behavior_tree"):
            with pytest.raises(treeai.Error, match="No space left"):
                desk.set(path, "x2")
    assert files_under(desk.folder.parent) == before
    desk.set(WAIT, "2")
    assert desk.text == TREE.replace("1", "2")


KILLED = """
import os, sys
from pathlib import Path
import treeai
from treeai._assets.assets import Sources
from treeai._tools.studio.editor import Editor
from treeai._assets.live.project import LiveProject

folder = Path(sys.argv[1])
replace = os.replace
os.replace = lambda old, new: os._exit(9) if Path(new).name == "b.yaml" else replace(old, new)
editor = Editor(LiveProject(Sources((folder,), treeai.Registry())))
file = (folder / "a.yaml").as_posix()
revision = editor.handlers["edit.outline"](file=file, document=0)["revision"]
editor.handlers["edit.set"](file=file, revision=revision, path=[0, "behavior_tree"], text="renamed")
"""


def test_a_rename_that_was_killed_between_two_files_is_undone_at_the_next_start(desk):
    desk = desk(TREE)
    (desk.folder / "b.yaml").write_text(CALLER)
    assert subprocess.run([sys.executable, "-c", KILLED, desk.folder]).returncode == 9
    assert "renamed" in desk.text
    desk.editor = Editor(desk.project)
    assert desk.text == TREE
    assert desk.call("assets")["notices"] == ["assets/a.yaml is put back as it was before an unfinished write"]


@pytest.fixture
def linked(desk, tmp_path):
    """A project whose asset folder has links that lead out of it."""
    desk = desk(TREE)
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.yaml").write_text(CALLER)
    make_link(desk.folder / "door", tmp_path / "outside", to_folder=True)
    make_link(desk.folder / "link.yaml", tmp_path / "outside/secret.yaml")
    make_link(desk.folder / "dangling.yaml", tmp_path / "outside/new.yaml")
    return desk


@pytest.mark.parametrize(
    "name",
    [
        "x.yaml",
        "treeai.yaml",
        "assets/treeai.yaml",
        "assets/../x.yaml",
        "assets\\..\\x.yaml",
        "{top}/x.yaml",
        "C:/x.yaml",
        "assets/x.py",
        "assets/.hidden/x.yaml",
        "assets/a.yaml:stream.yaml",
        "assets/nul.yaml",
        "assets/x\0.yaml",
        "assets/door/x.yaml",
        "assets/link.yaml",
        "assets/dangling.yaml",
        "assets/a.yaml/x.yaml",
        "assets/" + "x" * 300 + ".yaml",
        "",
    ],
)
def test_no_name_leads_outside_the_asset_folders(linked, tmp_path, name):
    before = files_under(tmp_path)
    name = name.format(top=tmp_path)
    with pytest.raises(treeai.Error):
        linked.call("create", kind="unit", name="u", file=name)
    for file in (name, (tmp_path / name).as_posix()):
        with pytest.raises(treeai.Error):
            linked.call("outline", file=file, document=0)
    assert files_under(tmp_path) == before


def test_a_rename_that_would_write_through_a_link_is_refused(linked):
    with pytest.raises(treeai.Error, match="leads outside"):
        linked.set("behavior_tree", "renamed")
    assert linked.text == TREE
    listed = {file["label"]: file["assets"] for file in linked.call("assets")["files"]}
    assert listed["assets/link.yaml"] == []


def test_a_new_file_goes_with_its_last_asset_and_comes_back_on_undo(desk):
    desk = desk(TREE)
    made = desk.call("create", kind="unit", name="ogre: 2", file="assets/units/big.yaml")
    file = desk.folder / "units/big.yaml"
    assert file.read_text() == 'unit: "ogre: 2"\n'
    desk.file = made["file"]
    change = desk.edit("delete", "")["change"]
    assert not file.exists()
    desk.call("revert", change=change)
    assert desk.load().names("unit") == ["ogre: 2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"behavior_tree: t\nroot: [\n", "'['"),
        (b"behavior_tree: \xe9\n", "encoding"),
        (b"behavior_tree: t\x00 \x01\n", "control character"),
        (b"behavior_tree: t\nroot:\n\tFail\n", "tab"),
    ],
)
def test_a_file_that_cannot_be_read_says_why_and_is_left_alone(desk, content, message):
    desk = desk(content)
    [listed] = desk.call("assets")["files"]
    assert message in listed["problems"][0]["message"]
    with pytest.raises(treeai.Error):
        desk.call("create", kind="unit", name="u", file="assets/a.yaml")
    assert desk.path.read_bytes() == content


def test_the_changes_during_a_hold_count_as_one_when_it_ends():
    project = LiveProject(Sources((), treeai.Registry()))
    project.hold(3600)
    project.touch()
    project.touch()
    assert project.version == 0
    project.hold(0)
    assert (project.version, project.version) == (1, 1)
