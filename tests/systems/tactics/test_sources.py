import pytest

import treeai
from tests.systems.tactics.kit import ENEMIES, HOLD, MOVE, enemy, orders, soldier, start


@pytest.fixture
def world(make):
    world = make()
    enemy(world, "far", 9, tags=["Target.Boss", "Flying"], properties={"health": 5})
    soldier(world, "a", 1), soldier(world, "b", 2, tags=["Role.Medic"]), soldier(world, "c", 3, squad="bravo")
    enemy(world, "near", 3, tags=["Flying"], properties={"health": 1}), enemy(world, "wolf", 4, team="wild")
    return world


def pool(session):
    return [target["actor"] or tuple(target["position"]) for target in session.evaluation.to_dict()["targets"]]


def statuses(session):
    return [source["status"] for source in session.evaluation.to_dict()["target_sources"]]


LINE = {"From": [[1, 0], [4, 0], [2, 0], [3, 0]]}
EASTMOST = [{"where": "candidate.position.x > 1"}, {"score": "candidate.position.x"}]


@pytest.mark.parametrize(
    ("source", "given"),
    [
        ("SquadMembers", ["a", "b"]),
        ({"SquadMembers": {"squad": "bravo"}}, ["c"]),
        ({"SquadMembers": {"role": "Role.Medic"}}, ["b"]),
        ("Actors", ["far", "a", "b", "c", "near", "wolf"]),
        ({"Actors": {"team": "same"}}, ["a", "b", "c"]),
        ({"Actors": {"team": "other"}}, ["far", "near", "wolf"]),
        ({"Actors": {"team": "red", "within": 3}}, ["near"]),
        ({"Actors": {"within": 1, "around": [9, 1]}}, ["far"]),
        ({"Actors": {"tags": ["Flying", "Target"]}}, ["far"]),
        ({"Actors": {"team": "red", "where": "candidate.health < 3"}}, ["near"]),
        ("Context", ["lead"]),
        ({"From": "=actor('wolf')"}, ["wolf"]),
        ({"From": "=[5, 6]"}, [(5, 6)]),
        ({"From": "=[actor('a'), [5, 6], actor('nobody')]"}, ["a", (5, 6)]),
        ({"From": "=null"}, []),
        ({"Targets": [{"actor": "near"}, {"position": [1, 2]}, {"actor": "nobody"}]}, ["near", (1, 2)]),
        ({"Targets": [{"actor": "nobody", "position": [1, 2]}]}, []),
        ({"Ring": {"radius": 2, "count": 4}}, [(2, 0), (0, 2), (-2, 0), (0, -2)]),
        ({"Grid": {"radius": 2, "spacing": 2}}, [(x, y) for y in (-2, 0, 2) for x in (-2, 0, 2)]),
        ({"Query": {"generate": LINE, "tests": EASTMOST}}, [(4, 0), (3, 0), (2, 0)]),
        ({"Query": {"generate": LINE, "tests": EASTMOST, "pick": {"best": 2}}}, [(4, 0), (3, 0)]),
        ({"Query": {"generate": LINE, "tests": [{"where": "false"}], "pick": {"random_of_best": 2}}}, []),
        (
            {"Query": {"generate": {"Actors": {"team": "red"}}, "tests": [{"score": "-candidate.health"}]}},
            ["near", "far"],
        ),
    ],
)
def test_what_a_source_gives(world, source, given):
    assert (pool(start(world, targets=[source])), world.diagnostics) == (given, [])


def test_sources_form_a_union_in_order_and_source_tags_keep_an_actor_apart(world):
    listed = {"Targets": [{"actor": "near"}, {"actor": "far", "source_tag": "Own"}], "source_tag": "Given"}
    session = start(world, targets=[listed, {"Actors": {"team": "red"}, "source_tag": "given"}])
    tagged = [(target["actor"], target["source_tag"]) for target in session.evaluation.to_dict()["targets"]]
    assert tagged == [("near", "Given"), ("far", "Own"), ("far", "given")]


def test_a_removed_actor_is_left_out(world):
    world.shared["marked"] = [world.actor("near"), world.actor("far")]
    world.remove("near")
    assert pool(start(world, targets=[{"From": "=shared.marked"}])) == ["far"]


def test_a_source_that_raises_gives_nothing_and_is_reported_once_while_the_others_go_on(world):
    session = start(world, targets=[{"Actors": {"where": "candidate.health > 0"}}, {"Actors": {"team": "red"}}])
    world.tick(1)
    assert (statuses(session), pool(session)) == (["failed", "ok"], ["far", "near"])
    assert len(session.evaluation.diagnostics) == len(world.diagnostics) == 1
    assert "wolf has no property 'health'" in world.diagnostics[0].message


def test_a_location_is_no_assignee(world):
    start(world, HOLD, units=[{"From": [1, 2]}, {"SquadMembers": {"squad": "bravo"}}])
    assert orders(world) == {"c": "hold"}
    assert "an assignee must be an actor" in world.diagnostics[0].message


@pytest.mark.parametrize(
    "source",
    [
        {"Query": {"tests": [{"score": "1"}]}},
        {"Query": {"generate": LINE, "tests": [{}]}},
        {"Query": {"generate": LINE, "budget": 0}},
        {"SquadMembers": {"role": ""}},
        {"Targets": [{"tags": ["A"]}]},
    ],
)
def test_a_certain_fault_is_an_error_at_load(world, source):
    with pytest.raises(treeai.AssetError):
        start(world, targets=[source])


def test_no_squad_to_look_up_stops_the_session_from_starting(world):
    with pytest.raises(treeai.Error, match="no squad to look up"):
        start(world, context="wolf")
    assert world.tactics.sessions == []


def test_a_random_pick_is_among_the_best(world):
    query = {"generate": LINE, "tests": EASTMOST, "pick": {"random_of_best": 2}}
    session, picked = start(world, targets=[{"Query": query}]), set()
    for _ in range(20):
        world.tick(1)
        picked.add(tuple(pool(session)))
    assert picked == {((4, 0),), ((3, 0),)}


@pytest.mark.parametrize(("keep_last", "sizes"), [(False, [0, 4, 0, 4]), (True, [0, 4, 4, 4])])
def test_a_budget_spreads_a_query_over_ticks(make, registry, keep_last, sizes):
    tested = []
    registry.function(lambda ctx: tested.append(ctx.time) or 1, name="probe")
    world = make()
    query = {"generate": LINE, "tests": [{"score": "probe()"}], "budget": 3, "keep_last": keep_last}
    session = start(world, MOVE, targets=[{"Query": query}])
    assert statuses(session) == ["pending"]
    seen = [0]
    for _ in range(3):
        world.tick(1)
        seen.append(len(pool(session)))
    assert (seen, tested, world.diagnostics) == (sizes, [0, 0, 0, 1, 2, 2, 2, 3], [])


def test_a_budgeted_query_goes_on_between_evaluations(world):
    session = start(world, MOVE, targets=[{"Query": {"generate": LINE, "budget": 1}}])
    for _ in range(4):
        world.tick(0.25)
    assert len(pool(session)) == 4


def test_a_budgeted_query_whose_test_raises_has_failed(world):
    session = start(
        world, targets=[{"Query": {"generate": LINE, "tests": [{"score": "1 / candidate.position.y"}], "budget": 9}}]
    )
    assert "division by zero" in world.diagnostics[0].message
    assert statuses(session) == ["failed"]


@pytest.mark.parametrize(
    ("filters", "passed"),
    [
        ([{"Tags": {"any": ["target", "Nothing"]}}], ["far"]),
        ([{"Tags": {"all": ["Flying", "Target"]}}], ["far"]),
        ([{"Tags": {"none": ["Target"]}}], ["near", "wolf"]),
        ([{"Tags": {"any": ["Flying"]}}, {"where": "target.health < 3"}], ["near"]),
        ([{"where": "distance(context, target) < 5"}], ["near", "wolf"]),
        ([{"where": "target.health > 0"}], ["far", "near"]),
        ([{"SourceTag": {"allowed": []}}], ["far", "near", "wolf"]),
        ([{"SourceTag": {"allowed": ["Enemy"]}}], ["far", "near"]),
        ([{"SourceTag": {"allowed": ["Enemy"], "blocked": ["Enemy.Hidden"]}}], ["near"]),
        ([{"SourceTag": {"blocked": ["Enemy"]}}], ["wolf"]),
    ],
)
def test_what_filters_pass(world, filters, passed):
    listed = [
        {"actor": "far", "source_tag": "Enemy.Hidden"},
        {"actor": "near", "source_tag": "Enemy"},
        {"actor": "wolf"},
    ]
    session = start(world, {"intent": "Intent.Engage", "target_filters": filters}, targets=[{"Targets": listed}])
    candidates = session.evaluation.to_dict(None)["batches"][0]["candidates"]
    assert sorted({candidate["target"]["actor"] for candidate in candidates}) == passed


def test_a_query_that_raises_does_not_keep_its_last_result(make):
    world = make()
    soldier(world, "a")
    orc = enemy(world, "orc", properties={"size": 1})
    query = {"generate": ENEMIES[0], "tests": [{"score": "1 / candidate.size"}], "budget": 9, "keep_last": True}
    session = start(world, targets=[{"Query": query}])
    assert orders(world) == {"a": "attack orc"}
    orc.size = 0
    world.tick(1)
    assert (orders(world), statuses(session)) == ({}, ["failed"])


def test_a_query_picks_among_those_that_are_left_when_it_is_asked(make):
    world = make()
    soldier(world, "a"), enemy(world, "orc"), enemy(world, "imp")
    start(world, targets=[{"Query": {"generate": ENEMIES[0], "pick": {"best": 1}, "budget": 9}}])
    world.tick(0.5)
    world.remove("orc")
    world.tick(0.5)
    assert orders(world) == {"a": "attack imp"}


def test_a_null_team_gives_nobody_rather_than_everybody(make):
    world = make()
    soldier(world, "a"), enemy(world, "orc")
    assert statuses(start(world, targets=[{"Actors": {"team": "=null"}}])) == ["failed"]


@pytest.mark.parametrize("source", ["Gappy", {"Query": {"generate": "Gappy"}}])
def test_an_entry_that_is_none_or_removed_is_dropped_and_the_rest_count(make, registry, source):
    registry.source(lambda ctx: [None, gone, a], name="Gappy")
    world = make()
    gone, a = soldier(world, "gone"), soldier(world, "a")
    world.remove(gone)
    data = start(world, units=[source], targets=[source]).evaluation.to_dict()
    assert (data["units"], [target["actor"] for target in data["targets"]], data["diagnostics"]) == (["a"], ["a"], [])


@pytest.mark.parametrize("lost", ["squad", "role"])
def test_squad_members_that_has_become_invalid_gives_nothing_and_says_so(make, lost):
    world = make()
    soldier(world, "a"), soldier(world, "stray", squad=None)
    world.actor("lead").role = "Role"
    session = start(world, {"intent": "Intent.Hold"}, units=[{"SquadMembers": {"role": "=context.role"}}])
    assert list(map(str, session.assignments)) == ["a"]
    setattr(world.actor("lead"), lost, None)
    world.tick(1)
    assert session.assignments == {}
    assert "the source SquadMembers gave nothing" in world.diagnostics[0].message


def test_send_drops_none_from_a_sources_output(make, registry):
    registry.source(lambda ctx: [None, ctx.actor], name="Patchy")
    world = make("{behavior_tree: caller, root: {send: {event: Hello, to: Patchy}}}")
    caller = world.spawn(brain="caller")
    world.tick(1)
    assert caller.brain.status is treeai.Status.SUCCESS


def test_a_pending_query_keeps_its_orders(make):
    world = make()
    soldier(world, "ann")
    world.subscribe((ended := []).append, treeai.trace.OrderEnded)
    query = {"generate": {"Grid": {"radius": 10, "spacing": 2}}, "tests": [{"score": "1"}], "budget": 10}
    start(world, MOVE, targets=[{"Query": query}])
    for _ in range(100):
        world.tick(0.1)
    assert (orders(world).keys(), ended) == ({"ann"}, [])
