import pytest

import treeai

FIRST = "unit: a\nproperties: {speed: 1}\n"
SECOND = "unit: b\nproperties: {speed: 1}\n"


def test_undo_is_blocked_only_for_the_file_that_changed_elsewhere(desk):
    desk = desk(FIRST)
    first = desk.path
    second = desk.folder / "b.yaml"
    second.write_text(SECOND, newline="")
    desk.set("properties/speed", "2")
    desk.open(second.as_posix())
    desk.set("properties/speed", "3")
    desk.set("properties/speed", "4")
    ours = desk.text
    second.write_text(f"{ours}# theirs\n", newline="")
    with pytest.raises(treeai.Error, match=r"assets/b.yaml has changed.* Undo again to go on with assets/a.yaml"):
        desk.call("undo")
    assert desk.call("undo")["at"]["file"] == first.as_posix()
    assert (first.read_text(), desk.text) == (FIRST, f"{ours}# theirs\n")
    assert not desk.call("assets")["can_undo"]

    second.write_text(ours, newline="")
    desk.call("undo")
    desk.call("undo")
    assert desk.text == SECOND
    with pytest.raises(treeai.Error, match="nothing to undo"):
        desk.call("undo")
    for _ in range(3):
        desk.call("redo")
    assert (first.read_text(), desk.text) == (FIRST.replace("1", "2"), ours)


def test_a_new_change_ends_what_could_be_redone(desk):
    desk = desk(FIRST)
    desk.set("properties/speed", "2")
    desk.call("undo")
    assert desk.call("assets")["can_redo"]
    desk.set("properties/speed", "3")
    with pytest.raises(treeai.Error, match="nothing to redo"):
        desk.call("redo")
