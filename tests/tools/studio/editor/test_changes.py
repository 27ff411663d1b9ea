import textwrap

import pytest

import treeai


def tree(root, head=""):
    return f"behavior_tree: t\n{head}root:\n" + textwrap.indent(textwrap.dedent(root).strip("\n"), "  ") + "\n"


def only_child(node):
    return tree("sequence:\n" + textwrap.indent(node, "  "))


CHILD = "root/sequence/children/0"


@pytest.mark.parametrize(
    ("short", "path", "text", "long"),
    [
        ("- Attack", "Attack/target", "=self", "- Attack: {target: =self}"),
        ("- MoveTo", "MoveTo/to", "4, 0.5", "- MoveTo: {to: [4, 0.5]}"),
        ("- wait", "wait/duration", "1.50", "- wait: 1.50"),
        ("- March", "if", "time > 1", "- if: time > 1\n  March:"),
        ("- March", "timeout", "2s", "- March:\n  timeout: 2s"),
        ("- wait: 2  # why", "name", "yes: no", '- name: "yes: no"\n  wait: 2  # why'),
        ("- send: Alarm", "send/to", "a, b", "- send:\n    event: Alarm\n    to: [a, b]"),
        ("- sequence:\n    - Fail", "repeat", "2", "- repeat: 2\n  sequence:\n    - Fail"),
        (
            "- parallel:\n    - Fail",
            "parallel/succeed",
            "any",
            "- parallel:\n    succeed: any\n    children:\n      - Fail",
        ),
    ],
)
def test_a_field_is_written_in_the_shortest_way_and_clearing_it_restores_the_shorthand(desk, short, path, text, long):
    desk = desk(only_child(short))
    desk.set(f"{CHILD}/{path}", text)
    assert desk.text == only_child(long)
    assert desk.fields(CHILD)[path.rpartition("/")[2]]["text"] == text
    desk.set(f"{CHILD}/{path}", "")
    assert desk.text == only_child(short)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12", 12),
        ('"12"', "12"),
        ("a, b: c # d", "a, b: c # d"),
        ("[1, [2, x], 'a, b']", [1, [2, "x"], "a, b"]),
        ("[]", []),
        ("{a: [1]}", {"a": [1]}),
        ("*star", "*star"),
        ("true", True),
        ("it's", "it's"),
    ],
)
def test_a_field_that_takes_anything_gives_back_what_it_shows(desk, text, value):
    desk = desk("unit: u\nproperties: {a: 0, b: 0}\n")
    desk.set("properties/a", text)
    desk.set("properties/b", desk.fields("")["properties"]["entries"][0]["text"])
    world = treeai.World(desk.load())
    assert dict(world.spawn(unit="u").properties) == {"a": value, "b": value}


def test_commas_make_a_list_only_where_one_fits_and_never_inside_an_expression(desk):
    desk = desk(only_child("- MoveTo"))
    desk.set(f"{CHILD}/MoveTo/to", "=max(1, 2), 3")
    desk.set(f"{CHILD}/if", "max(1, 2) in [1, 2]")
    desk.set(f"{CHILD}/name", "one, two")
    assert desk.text == only_child('- name: one, two\n  if: max(1, 2) in [1, 2]\n  MoveTo:\n    to: ["=max(1, 2)", 3]')
    desk.load()


def test_a_games_own_task_gets_a_form_and_a_place_in_the_palette(desk):
    registry = treeai.Registry()

    @registry.task
    class Patrol(treeai.Task):
        """Walks a route.

        Attributes:
            route: The corners.
        """

        route: list[treeai.Position]
        pause: treeai.Duration = 2
        looped: bool = True

        def tick(self, ctx):
            return treeai.Status.RUNNING

    desk = desk("behavior_tree: t\n", registry)
    offered = next(entry for entry in desk.call("palette", role="node") if entry["name"] == "Patrol")
    assert (offered["help"], offered["parameters"]) == ("Walks a route.", ["route", "pause", "looped"])
    desk.edit("add", "root", choice="Patrol")
    fields = desk.fields("root")
    assert (fields["route"]["help"], fields["route"]["is_required"]) == ("The corners.", True)
    assert fields["pause"]["default"] == "2"
    assert desk.options("root/Patrol/looped") == ["true", "false"]
    desk.set("root/Patrol/route", "[0, 0], [4, 5]")
    assert desk.text == tree("Patrol:\n  route: [[0, 0], [4, 5]]")
    assert desk.fields("root")["route"]["text"] == "[0, 0], [4, 5]"
    desk.load()


def test_a_text_that_may_be_a_record_becomes_rows(desk):
    desk = desk("unit: u\nintents:\n  Intent.Go: walk  # slowly\n")
    assert desk.edit("add", "intents/Intent.Go")["path"] == [0, "intents", "Intent.Go", 0]
    desk.set("intents/Intent.Go/0/if", "unit.fast")
    desk.edit("add", "intents/Intent.Go")
    desk.set("intents/Intent.Go/1/command", "crawl")
    assert [row["details"] for row in desk.rows()[1:]] == ["command: walk", "crawl"]
    assert desk.text.count("# slowly") == 1


def test_one_node_without_its_list_gets_one_for_a_second(desk):
    desk = desk(tree("KeepRunning:\non_exit: Succeed"))
    desk.edit("add", "root/on_exit", choice="Fail", index=0)
    assert desk.text == tree("KeepRunning:\non_exit:\n  - Fail\n  - Succeed")


def test_moving_the_last_task_of_a_state_leaves_no_empty_list(desk):
    head = "state_tree: s\nstates:\n"
    tasks = "    tasks:\n      # Why.\n      - wait: 1  # Short.\n"
    desk = desk(f"{head}  - name: A\n{tasks}  - name: B\n")
    assert desk.edit("move", "states/0/tasks/0", target=[0, "states", 1], where="into")["path"][2:] == [1, "tasks", 0]
    assert desk.text == f"{head}  - name: A\n  - name: B\n{tasks}"
    assert desk.edit("move", "states/0", target=[0, "states", 1], where="into")["path"] == [0, "states", 0, "states", 0]
    with pytest.raises(treeai.Error, match="this node cannot go there"):
        desk.edit("move", "states/0/tasks/0", target=[0, "states", 0, "states", 0], where="after")
    with pytest.raises(treeai.Error, match="into itself"):
        desk.edit("move", "states/0", target=[0, "states", 0, "states", 0], where="into")


@pytest.mark.parametrize(
    ("method", "params", "node"),
    [
        ("wrap", {"choice": "sequence"}, "- weight: 2\n  sequence:\n    - wait: 1"),
        ("extract", {"name": "rest"}, "- weight: 2\n  subtree: rest"),
    ],
)
def test_a_weight_stays_with_the_child_of_the_selector(desk, method, params, node):
    desk = desk(tree("random_selector:\n  - wait: 1\n    weight: 2"))
    desk.edit(method, "root/random_selector/children/0", **params)
    assert desk.text.startswith(tree("random_selector:\n" + textwrap.indent(node, "  ")))
    desk.load()


def test_replacing_a_kind_keeps_what_the_new_one_can_take(desk):
    desk = desk(only_child("- name: Go\n  MoveTo: {to: =self, within: 3}"))
    desk.edit("replace", CHILD, choice="FindNearest")
    assert desk.text == only_child("- name: Go\n  FindNearest: {within: 3}")
    with pytest.raises(treeai.Error, match="cannot take the children"):
        desk.edit("replace", "root", choice="wait")


def test_pasted_text_goes_where_it_fits_and_a_pasted_asset_gets_a_free_name(desk):
    desk = desk("state_tree: s\nstates:\n  - name: A\n")
    desk.edit("paste", "states/0", text="- wait: 1  # one\n- Fail\n")
    desk.edit("paste", "states/0", text="\ufeff  to: B\r\n  after: 1\r\n")
    desk.edit("paste", "states/0", text="name: B")
    assert desk.text.endswith(
        "  - name: A\n    tasks:\n      - wait: 1  # one\n      - Fail\n"
        "    transitions:\n      - to: B\n        after: 1\n  - name: B\n"
    )
    for text, reason in (("hello", "does not fit"), ("a: [", "not valid YAML"), ("", "nothing to paste")):
        with pytest.raises(treeai.Error, match=reason):
            desk.edit("paste", "states/0", text=text)
    desk.edit("paste", "", text=desk.edit("copy", ""))
    assert desk.load().names("state_tree") == ["s", "s_2"]


def test_a_rename_reaches_other_files_and_is_one_undo(desk):
    desk = desk("state_tree: s\nstates:\n  - name: A\n")
    scenario = desk.folder / "b.yaml"
    before = "scenario: x\nduration: 1\nactors: [{id: a, brain: s}]\nexpect: [{at: 0, actor: a, state: A}]\n"
    scenario.write_text(before)
    desk.set("states/0/name", "Idle")
    answer = desk.set("state_tree", "guard")
    assert scenario.read_text() == before.replace("state: A", "state: Idle").replace("brain: s", "brain: guard")
    desk.call("revert", change=answer["change"])
    assert "brain: s}" in scenario.read_text()
    assert desk.text.startswith("state_tree: s\n")


def test_an_actors_id_and_a_loops_key_are_renamed_with_their_uses(desk):
    loop = tree("for_each: {in: [1], as: foe, do: {log: =foe}}")
    text = f"{loop}---\nscenario: x\nduration: 1\nactors: [{{id: bob}}]\nexpect: [{{at: 0, actor: bob, that: true}}]\n"
    desk = desk(text)
    desk.set([1, "actors", 0, "id"], "al")
    desk.set("root/for_each/as", "one")
    assert desk.text == text.replace("bob", "al").replace("foe", "one")


def test_a_name_that_is_in_use_cannot_be_cleared_so_its_uses_follow_the_next_one(desk):
    text = "state_tree: s\nstates:\n  - name: A\n  - name: B\n    transitions: [{after: 1, to: A}]\n"
    desk = desk(text)
    with pytest.raises(treeai.Error, match="'A' is in use"):
        desk.set("states/0/name", "")
    desk.set("states/0/name", "Idle")
    assert desk.text == text.replace("A", "Idle")
    desk.set("states/1/name", "")
    assert "name: B" not in desk.text


def test_an_error_stops_only_the_rename_of_a_name_that_is_used(desk):
    desk = desk("state_tree: s\nstates:\n  - name: A\n    tasks: [Nope]\n  - name: B\n    transitions: [{to: A}]\n")
    desk.set("states/1/name", "C")
    with pytest.raises(treeai.Error, match="an error can hide a use of 'A'"):
        desk.set("states/0/name", "D")


def test_a_copy_of_a_state_can_be_renamed_and_the_uses_stay_with_the_original(desk):
    text = "state_tree: s\nstates:\n  - name: A\n  - name: B\n    transitions: [{after: 1, to: A}]\n"
    desk = desk(text)
    copy = desk.edit("paste", "states/0", text=desk.edit("copy", "states/0"))["path"]
    desk.set([*copy, "name"], "C")
    assert desk.text == text.replace("  - name: B", "  - name: C\n  - name: B")


def test_an_edit_through_an_alias_is_refused_with_the_reason(desk):
    text = tree("sequence:\n  - &rest {wait: 1}\n  - *rest")
    desk = desk(text)
    with pytest.raises(treeai.Error, match="alias"):
        desk.set("root/sequence/children/1/wait/duration", "2")
    assert desk.text == text


def test_a_row_inside_an_alias_can_be_copied(desk):
    desk = desk(tree("sequence:\n  - &both {race: [{wait: 1}, Fail]}\n  - *both"))
    assert desk.edit("copy", "root/sequence/children/1/race/children/0") == "wait: 1\n"


@pytest.mark.parametrize(
    ("path", "before", "is_key", "option"),
    [
        (f"{CHILD}/if", "time > 1 and am", False, "ammo"),
        (f"{CHILD}/result", "", False, "invert"),
        (f"{CHILD}/subtree/tree", "ot", False, "other"),
        (f"{CHILD}/subtree/with", "", True, "sight"),
        ("root/sequence/children/1/CountActors/tags", "Role.Bo, Role.", False, "Role.Boss"),
        ("root/sequence/children/1/CountActors/into", "", False, "ammo"),
        ("root/sequence/children/2/set/set", "", True, "ammo"),
    ],
)
def test_names_are_completed_in_places_that_are_not_written_yet(desk, path, before, is_key, option):
    others = "---\nbehavior_tree: other\nblackboard: {sight: 1}\nroot: Fail\n---\nunit: u\ntags: [Role.Boss]\n"
    desk = desk(tree("sequence:\n- subtree: other\n- CountActors\n- set", "blackboard: {ammo: 1}\n") + others)
    assert option in desk.options(path, before, is_key=is_key)


def test_senses_have_forms_and_a_unit_may_name_them_first(desk):
    desk = desk("senses: eyes\n---\nsenses: eyes\nunit: guard\n")
    desk.edit("add", "sight")
    desk.set("sight/range", "10")
    desk.set("sight/if", "candidate.lit")
    desk.set("levels/Alert", "1")
    assert {"cone", "gain", "lose_range"} <= desk.fields("sight").keys()
    assert "intents" in desk.fields([1])
    world = treeai.World(desk.load())
    guard = world.spawn(unit="guard", team="town")
    world.spawn(team="gang", position=(9, 0), properties={"lit": True})
    world.tick(1)
    assert guard.contacts[0].level == "Alert"


def test_the_items_of_a_new_loop_can_be_typed_or_be_a_source(desk):
    desk = desk(tree("for_each: {do: Succeed}"))
    assert desk.fields("root")["in"]["longhand"]["role"] == "source"
    desk.set("root/for_each/in", "1, 2")
    assert "in: [1, 2]" in desk.text
    desk.set("root/for_each/in", "")
    desk.edit("add", "root/for_each/in", choice="Actors")
    assert "in: {Actors" in desk.text
    desk.load()
