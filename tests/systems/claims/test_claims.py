"""The `claim` modifier, its lines, and claims by the game and by plans."""

import io

import pytest

import treeai
from treeai import Status
from treeai._world.world import systems_of

KEEP = "{claim: p, KeepRunning: }"
WHILE_KEEN = "{selector: [{if: self.keen, claim: {pool: p, cost: =self.size}, KeepRunning: }, {wait: =self.nap}]}"
ASKING = "{reactive_selector: [{while: self.keen, claim: {pool: p, cost: =self.size}, KeepRunning: }, {wait: 99}]}"


def crowd(world, ids, **options):
    return [world.spawn(id, brain="t", properties={"keen": True, "size": 1, "nap": 99}, **options) for id in ids]


def standing(world):
    """The holders and then the line, of each room."""
    rooms = systems_of(world).claims.rooms
    return " ".join(f"{''.join(map(str, room.holders))}|{''.join(map(str, room.line))}" for room in rooms)


def after(world, ticks=1, **options):
    for _ in range(ticks):
        world.tick(1, **options)
    return standing(world)


def saved(world):
    world.save(file := io.StringIO())
    return file.getvalue()


def test_the_room_is_held_during_on_exit(start):
    world = start("""{claim: p, on_exit: {set: {got: "=holders('p')"}}, Succeed: }""")
    [a] = crowd(world, "a")
    assert (after(world), a.brain.blackboard["got"]) == ("", [a])


def test_free_room_is_kept_for_a_large_one_at_the_head_of_the_line(start):
    world = start(ASKING, "capacity: 2")
    a, b, c, _ = crowd(world, "abcd")
    c.size = 2
    assert after(world) == "ab|cd"
    a.keen = False
    assert after(world) == "b|cd"
    b.keen = False
    assert after(world) == "c|d"


@pytest.mark.parametrize(
    ("change", "then"), [({"foe": "y"}, "a| b|"), ({"team": "blue"}, "a| b|"), ({"size": 2}, "a|"), ({}, "a|b")]
)
def test_one_in_line_may_ask_for_something_else(start, change, then):
    world = start(ASKING.replace("pool: p", "pool: p, target: =actor(self.foe)"), "per: [team]")
    world.spawn("x"), world.spawn("y")
    a, b = crowd(world, "ab", team="red")
    a.foe = b.foe = "x"
    assert after(world, 3) == "a|b"
    for name, value in change.items():
        setattr(b, name, value)
    assert after(world) == then


def test_a_cost_above_the_capacity_joins_no_line(start):
    world = start(ASKING)
    crowd(world, "ab")[0].size = 2
    assert after(world) == "b|"


def test_one_who_stops_asking_keeps_nobody_waiting_even_in_that_tick(start):
    world = start(ASKING)
    a, b, _ = crowd(world, "abc")
    assert after(world) == "a|bc"
    a.keen = b.keen = False
    assert after(world) == "c|"


def test_one_who_sleeps_after_a_refusal_has_stopped_asking(start):
    world = start(WHILE_KEEN)
    crowd(world, "ab")
    assert (after(world), after(world)) == ("a|b", "a|")


def test_a_throttled_brain_keeps_its_place_between_its_thoughts(start):
    world = start(ASKING)
    [a], _, _ = crowd(world, "a"), crowd(world, "b", tick_interval=4), crowd(world, "c")
    assert after(world) == "a|bc"
    a.keen = False
    assert [after(world) for _ in range(4)] == ["|bc", "|bc", "|bc", "b|c"]


def test_only_its_own_turns_count_for_an_actor(start):
    world = start(ASKING, turn_based=True)
    a, b, c = crowd(world, "abc")
    after(world)
    a.keen = False
    assert after(world, 3, actors=[a, c, c]) == "|bc"
    b.keen = False
    assert after(world, actors=[b, c]) == "c|"


@pytest.mark.parametrize("leave", [treeai.World.pause, treeai.World.remove, lambda _, b: setattr(b, "brain", "t")])
def test_a_pause_a_removal_and_a_new_brain_each_leave_the_line(start, leave):
    world = start(ASKING)
    _, b, _ = crowd(world, "abc")
    after(world)
    leave(world, b)
    assert standing(world) == "a|c"


def test_a_capacity_that_falls_takes_nothing_away(start):
    world = start("{claim: {pool: p, target: inn}, KeepRunning: }", "capacity: =target.beds")
    inn = world.spawn("inn", properties={"beds": 2})
    a, _, _ = crowd(world, "abc")
    after(world)
    inn.beds = 1
    assert after(world) == "ab|c"
    world.remove(a)
    assert after(world) == "b|c"


def test_teams_and_cells_are_counted_apart(start):
    world = start("{claim: {pool: p, target: =self.position}, KeepRunning: }", "per: [team]")
    for id, team, x in [("a", "red", 0.1), ("b", "red", 0.9), ("c", "blue", 0.5), ("d", "red", 1.1)]:
        crowd(world, id, team=team, position=(x, 0))
    assert after(world) == "a|b c| d|"


def test_a_query_gives_its_best_and_not_the_nearest(start):
    query = "{Query: {generate: {Actors: {tags: [Bed]}}, tests: [{score: candidate.comfort}]}}"
    world = start(f"{{claim: {{pool: p, target: {query}, into: got}}, KeepRunning: }}")
    beds = [world.spawn(tags=["Bed"], position=(x, 0), properties={"comfort": x}) for x in (1, 9)]
    sleepers = crowd(world, "abc")
    assert after(world) == "a| b|"
    assert [one.brain.blackboard["got"] for one in sleepers] == [beds[1], beds[0], None]


@pytest.mark.parametrize("node", ["wait: 99", "uninterruptible: true, wait: 99", "KeepRunning: "])
@pytest.mark.parametrize("is_restored", [False, True])
def test_a_removed_target_fails_the_node(start, engine, node, is_restored):
    world = start(f"{{max_runs: 1, claim: {{pool: p, target: bed}}, {node}}}")
    world.spawn("bed"), crowd(world, "a")
    after(world, 2)
    world.remove("bed")
    world = treeai.World.restore(io.StringIO(saved(world)), world.assets, engine=engine) if is_restored else world
    assert (after(world), world.actor("a").brain.status) == ("", Status.FAILURE)


def test_the_game_claims_and_releases(start):
    world = start(KEEP)
    player, _ = world.spawn("x"), crowd(world, "a")
    assert world.claim(player, "p") and world.claim("x", "p")
    assert after(world) == "x|a"
    world.release(player, "p")
    assert (world.claim(player, "p"), standing(world)) == (False, "|a")
    assert after(world) == "a|"
    world.release("a", "p")
    assert standing(world) == "a|"
    with pytest.raises(LookupError, match="unknown pool 'q'"):
        world.claim(player, "q")
    with pytest.raises(ValueError, match="-1"):
        world.claim(player, "p", cost=-1)


@pytest.mark.parametrize("cut", range(6))
def test_a_restored_world_goes_on_exactly(start, engine, cut):
    world = start("{claim: {pool: p, target: [3, 4]}, wait: 1}", "capacity: 2, rest: 2")
    crowd(world, "abcd"), crowd(world, "e", tick_interval=3)
    after(world, cut)
    twin = treeai.World.restore(io.StringIO(saved(world)), world.assets, engine=engine)
    assert [after(twin) for _ in range(12)] == [after(world) for _ in range(12)]
    assert saved(twin) == saved(world)


@pytest.fixture(params=["reload", "restore"])
def patch(request):
    def patch(world):
        assets = treeai.load("assets.yaml")
        if request.param == "restore":
            return treeai.World.restore(io.StringIO(saved(world)), assets)
        world.reload(assets)
        return world

    return patch


@pytest.mark.parametrize(
    ("root", "keys", "at_once", "then"),
    [
        (KEEP, "capacity: 2", "a|b", "ab|"),
        (KEEP, "per: [team]", "a| |b", "a| b|"),
        ("{cooldown: 1, claim: p, KeepRunning: }", "", "a|b", "a|b"),
        ("{max_runs: 9, KeepRunning: }", "", "|b", ""),
        ("{claim: {pool: p, cost: 2}, KeepRunning: }", "", "|b", ""),
    ],
)
def test_an_edit_keeps_what_still_has_a_place(start, patch, root, keys, at_once, then):
    world = start(KEEP)
    crowd(world, "a", team="red"), crowd(world, "b", team="blue")
    after(world)
    start(root, keys)
    world = patch(world)
    assert (standing(world), after(world)) == (at_once, then)


def test_a_world_follows_a_renamed_pool(start, patch, write, treeai_cli):
    world = start(KEEP, "capacity: 2")
    write("assets: [assets.yaml]", "treeai.yaml")
    world.claim(world.spawn("x"), "p"), crowd(world, "ab")
    after(world)
    assert treeai_cli("rename", "pool:p", "seats").exit_code == 0
    world = patch(world)
    assert (standing(world), world.diagnostics) == ("xa|b", [])
    world.release("x", "seats")
    assert after(world) == "ab|"


def test_a_games_own_names_keep_their_meaning(load, registry):
    registry.task(lambda ctx, what: setattr(ctx.actor, "took", what) or True, name="claim")
    registry.function(lambda name: f"the {name}", name="room")
    tree = """{behavior_tree: t, blackboard: {holders: attic}, root: {claim: {what: "=room(holders)"}}}"""
    world = treeai.World(load(tree))
    actor = world.spawn(brain="t")
    world.tick(1)
    assert actor.took == "the attic"


SQUAD = """
{command: hit, target: %s}
---
{unit: orc, intents: {Intent.Engage: hit}}
---
{plan: attack, reevaluation_interval: 0, batches: [{intent: Intent.Engage, pool: p, score_adjustment: unit.zeal, %s}]}
"""


@pytest.fixture(params=["", "allocator: Optimal"])
def squad(start, request):
    def squad(root, keys, target="actor"):
        world = start(root, keys, SQUAD % (target, request.param))
        world.spawn("hero", team="blue")
        units = [world.spawn(id, unit="orc", squad="s", team="red", properties={"zeal": 1}) for id in "uvw"]
        boss = world.spawn("boss", squad="s", team="red")
        sources = {"assignee_sources": ["SquadMembers"], "target_sources": [{"Actors": {"team": "blue"}}]}
        return world, units, lambda: world.tactics.open(boss, "attack", **sources)

    return squad


def test_a_plan_keeps_its_room_and_passes_it_on_but_takes_none_from_the_line(squad):
    world, (u, v, w), open = squad("{claim: {pool: p, target: hero}, KeepRunning: }", "capacity: 2, rest: 1")
    u.zeal = 2
    world.claim(world.spawn("x"), "p", "hero")
    session = open()
    crowd(world, "a")
    assert after(world) == "xu|a"
    assert "p on hero is full" in session.evaluation.explain(v)
    w.zeal = 3
    world.release("x", "p", "hero")
    assert (after(world), after(world)) == ("aw|", "aw|")


def test_a_unit_that_holds_room_is_assigned_without_more(squad):
    world, (u, _, w), open = squad(KEEP, "")
    u.zeal = 5
    world.claim(w, "p", "hero")
    open()
    assert (after(world, 2), u.order, str(w.order.target)) == ("w|", None, "hero")


def test_commands_without_a_target_share_one_count_for_each_team(squad):
    world, (u, v, w), open = squad(KEEP, "per: [team]", "none")
    v.zeal, w.team = 2, "green"
    open()
    assert (sorted(after(world).split()), u.order) == (["v|", "w|"], None)


def test_a_batch_that_is_scored_in_arrays_fills_each_target_once(squad):
    world, _, open = squad(KEEP, "")
    for _ in range(40):
        world.spawn(unit="orc", squad="s", team="red", properties={"zeal": 1}), world.spawn(team="blue")
    world.claim("u", "p", "hero")
    session = open()
    after(world, 2)
    targets = [order.target.id for order in session.assignments.values()]
    assert len(targets) == len(set(targets)) >= 40
    assert all(len(room.holders) == 1 for room in systems_of(world).claims.rooms)


@pytest.mark.parametrize("target", ["x", "=self.foe"])
def test_a_claim_on_an_id_is_refused_while_no_actor_has_it(start, target):
    world = start(ASKING.replace("pool: p", f"pool: p, target: {target}"))
    world.spawn("x")
    for actor in crowd(world, "ab"):
        actor.foe = "x"
    assert after(world, 2) == "a|b"
    world.remove("x")
    assert after(world, 3) == ""
    assert [(one.code, one.location.line) for one in world.diagnostics if "'x'" in one.message] == [("no-recipient", 3)]
    world.spawn("x")
    assert after(world) == "a|b"


@pytest.mark.parametrize(
    ("claim", "words"),
    [("p", "'p' with no target is =target.beds: null has no 'beds'"), ("{pool: p, target: a}", "'p' on a is =target")],
)
def test_an_error_in_a_capacity_names_the_pool_and_the_target(start, claim, words):
    world = start(f"{{claim: {claim}, KeepRunning: }}", "capacity: =target.beds")
    crowd(world, "a")
    with pytest.raises(treeai.RunError, match=f"the capacity of the pool {words}"):
        world.tick(1)


def test_the_nearest_contact_is_the_one_that_was_last_known_to_be(start):
    world = start("{claim: {pool: p, target: Contacts, into: got}, KeepRunning: }")
    [a] = crowd(world, "a")
    world.notice(a, world.spawn("x", position=(1, 0)), position=(9, 0))
    world.notice(a, world.spawn("y", position=(9, 0)), position=(1, 0))
    world.tick(1)
    assert a.brain.blackboard["got"].id == "y"
