"""The editor on a tree whose base is in another file."""

import pytest

from tests.assets.test_tree_variants import BASE, TROLL


@pytest.fixture
def troll(desk, tmp_path):
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets/base.yaml").write_text(BASE)
    return desk(TROLL)


def base_text(desk):
    return (desk.folder / "base.yaml").read_text()


def test_its_rows_are_its_own_and_its_graph_leads_to_the_base(troll):
    assert [row["title"] for row in troll.rows() if row["noun"] == "state"] == ["Combat", "Roar", "Rest"]
    elements = troll.call("graph", file=troll.file, document=0)["elements"].values()
    assert {"path": [0, "states", 0, "states", 1]} in elements
    assert any("base.yaml:10" in element.get("location", "") for element in elements)


def test_edits_stay_in_its_file(troll):
    troll.set("states/0/states/1/complete", "any")
    troll.edit("extract", "states/0/states/0/tasks/0", name="roaring")
    assert "name: Rest, complete: any" in troll.text
    assert "link: {rage: rage}" in troll.text
    assert base_text(troll) == BASE
    assert not troll.load().warnings


def test_a_new_state_that_gets_the_name_of_an_inherited_one_changes_that(troll):
    troll.edit("add", "states")
    troll.set("states/1/name", "Calm")
    assert "name: Calm" in troll.text
    assert base_text(troll) == BASE
    assert not troll.load().warnings


def test_renaming_an_inherited_state_renames_it_in_the_base(troll):
    troll.set("states/0/name", "Fight")
    assert (troll.text, base_text(troll)) == (TROLL.replace("Combat", "Fight"), BASE.replace("Combat", "Fight"))


def test_an_inherited_root_is_not_asked_for(desk):
    desk = desk("{behavior_tree: a, extends: b}\n---\n{behavior_tree: b, root: Succeed}\n")
    assert [slot["is_required"] for slot in desk.form("")["slots"]] == [False]
