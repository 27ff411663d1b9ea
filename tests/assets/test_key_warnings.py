import pytest

TREE = "{behavior_tree: t, shared: {alarm: 0}, root: Succeed}\n---\n"
READERS = [
    "{command: c, target: none, score: shared.KEY}",
    "{capacity_policy: p, rules: [{if: shared.KEY, capacity: 1}]}",
]


@pytest.mark.parametrize("reader", READERS)
def test_a_shared_key_that_tactics_read_is_used(load, reader):
    assert list(load(TREE + reader.replace("KEY", "alarm")).warnings) == []


@pytest.mark.parametrize("reader", READERS)
def test_a_shared_key_that_nobody_declares_is_warned_of(load, reader):
    [warning] = [one for one in load(TREE + reader.replace("KEY", "alram")).warnings if one.location.line == 3]
    assert warning.message == "no tree or scenario declares the shared key 'alram'. Did you mean 'alarm'?"


@pytest.mark.parametrize(
    ("default", "root", "codes"),
    [(500, "Succeed", ["conflicting-default"]), (0.0, "Succeed", []), (500, "{subtree: t}", [])],
)
def test_two_brains_must_agree_on_a_shared_default(load, default, root, codes):
    other = f"{{behavior_tree: u, shared: {{alarm: {default}}}, root: {root}}}\n---\n"
    assert [one.code for one in load(TREE + other + READERS[0].replace("KEY", "alarm")).warnings] == codes
