import pytest

from treeai import Tags


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ("Role.Melee", True),
        ("role", True),
        ("ROLE.melee", True),
        ("Rol", False),
        ("Melee", False),
        ("Role.Melee.Big", False),
    ],
)
def test_a_tag_matches_itself_and_its_ancestors_in_any_letter_case(query, matches):
    assert (query in Tags(["Role.Melee"])) is matches


def test_composed_and_decomposed_letters_are_the_same():
    assert "E\u0301lite" in Tags(["\u00e9lite.Guard"])


def test_removing_a_tag_removes_those_under_it():
    assert (Tags(["Role.Melee", "Roles"]) | "Boss") - "role" == ["boss", "roles"]


@pytest.mark.parametrize("tag", ["", "A..B", ".A", "A B", "A,B", 3])
def test_a_malformed_tag_is_refused(tag):
    with pytest.raises(ValueError, match="is not a tag"):
        Tags([tag])
