"""A row's id stays with it through the saves of other editors, and never passes to another row."""

import pytest

from tests.tools.studio.editor.test_changes import CHILD, tree


def sequence(*nodes):
    return tree(f"sequence: [{', '.join(nodes)}]")


def units(*names):
    return "---\n".join(f"unit: {name}\nproperties: {{speed: {len(name)}, range: 1}}\n" for name in names)


def whereabouts(desk, path, *saves):
    """The path that a row has after some saves, or None if it is gone."""
    path = desk.steps(path)
    rows = desk.rows(path[0])
    row = next(row for row in rows if row["path"] == path)
    for text in saves:
        desk.path.write_text(text)
        form = desk.call("view", file=desk.file, asset=rows[0]["id"], row=row["id"]).get("form")
    return form and form["path"]


@pytest.mark.parametrize(
    ("after", "index"),
    [
        (sequence("Succeed", "wait: 1", "Fail"), 1),
        (sequence("Fail", "wait: 1"), 1),
        (sequence("wait: 9", "Fail"), 0),
        (sequence("wait: 9", "wait: 1", "Fail"), 1),
        (sequence("Fail"), None),
        (sequence("log: 1", "Fail"), None),
        (sequence("Fail", "wait: 9"), None),
        (sequence("wait: 8", "wait: 9", "Fail"), None),
        (sequence("wait: 1", "wait: 1", "Fail"), None),
        (sequence("Fail") + "---\nbehavior_tree: other\nroot: {wait: 1}\n", None),
    ],
)
def test_a_node_is_followed_only_if_it_is_surely_the_same(desk, after, index):
    path = whereabouts(desk(sequence("wait: 1", "Fail")), CHILD, after)
    assert (path and path[-1]) == index


@pytest.mark.parametrize(
    ("saves", "path"),
    [
        ([units("ogre")], None),
        ([units("wolf", "ogre")], None),
        ([units("ogre", "wolf", "scout")], [2]),
        ([units("scamp", "ogre")], [0]),
        (["", units("ogre", "scout")], [1]),
        (["unit: [", units("ogre", "scout")], [1]),
    ],
    ids=["deleted", "replaced", "moved", "renamed", "saved in two steps", "broken and mended"],
)
def test_an_asset_is_followed_within_its_file(desk, saves, path):
    assert whereabouts(desk(units("scout", "ogre")), "", *saves) == path


def test_the_editors_own_changes_of_fields_keep_every_id_even_among_twins(desk):
    desk = desk(sequence("wait: 1", "wait: 1", "wait: 2"))
    ids = [row["id"] for row in desk.rows()]
    desk.set(f"{CHILD}/wait/duration", "2")
    assert [row["id"] for row in desk.rows()] == ids
    assert desk.call("undo")["at"]["row"] == ids[2]
    assert [row["id"] for row in desk.rows()] == ids
