"""Claims, pools and senses in the forms."""

TREE = (
    "behavior_tree: t\nblackboard: {bed: null}\nroot:\n  sequence:\n    - March\n---\npool: beds\n---\nsenses: eyes\n"
)


def test_a_claim_is_written_and_cleared_field_by_field(desk):
    desk = desk(TREE)
    assert desk.options("root/claim") == ["beds"]
    desk.set("root/claim", "beds")
    assert desk.text == TREE.replace("root:\n", "root:\n  claim: beds\n")
    assert desk.fields("root")["claim"]["longhand"]
    for key, text in [("cost", "2"), ("into", "bed"), ("target", "3, 4")]:
        desk.set(f"root/claim/{key}", text)
    assert desk.text == TREE.replace("root:\n", "root:\n  claim: {pool: beds, target: [3, 4], into: bed, cost: 2}\n")
    assert not any(row["problems"] for row in desk.rows())
    desk.set("root/claim/pool", "bedz")
    assert "Did you mean 'beds'?" in desk.fields("root/claim")["pool"]["problems"][0]["message"]
    desk.set("root/claim", "")
    assert desk.text == TREE


def test_a_claim_stands_above_the_children_and_its_source_has_a_form(desk):
    desk = desk(TREE.replace("root:\n", "root:\n  claim: {pool: beds, target: {Actors: {within: 5}}, into: bed}\n"))
    rows = [(row["depth"], row["kind"] or row["tag"]) for row in desk.rows()[1:]]
    assert rows == [(1, "sequence"), (2, "claim"), (3, "Actors"), (2, "March")]
    desk.set("root/claim/target/Actors/tags", "Bed")
    assert "tags: [Bed]" in desk.text and not any(row["problems"] for row in desk.rows())


def test_a_pool_and_senses_are_edited(desk):
    desk = desk(TREE)
    for path, text in [([1, "capacity"], "=target.seats"), ([1, "per"], "team"), ([2, "hold"], "3s")]:
        desk.set(path, text)
    assert desk.text.endswith("pool: beds\ncapacity: =target.seats\nper: [team]\n---\nsenses: eyes\nhold: 3s\n")
