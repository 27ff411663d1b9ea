"""What an edit keeps of a running world, through a reload and through a restore."""

import io

import pytest

import treeai
from tests.world.patches.kit import run, tree, warnings
from tests.world.saves.worlds import FORMAT_1

STEPS = tree("{sequence: [{Do: {what: a, ticks: 1}}, {Do: {what: b, ticks: 3}}, {Do: {what: c}}]}")


@pytest.mark.parametrize(
    ("old", "new", "entered"),
    [
        ("[", "[{Do: {what: first}}, ", ["c"]),
        ("{Do: {what: c}}", "{Do: {what: d}}", ["d"]),
        ("{Do: {what: a, ticks: 1}}, ", "", ["c"]),
        ("{Do: {what: b, ticks: 3}}, ", "", ["c"]),
        ("what: b, ticks: 3", "what: b, ticks: 2", ["b", "c"]),
        ("what: b, ticks: 3}", "what: b, ticks: 3}, if: time < 0", ["c"]),
        ("what: b, ticks: 3}", "what: b, ticks: 3}, timeout: 9", ["b"]),
        ("sequence", "selector", ["a", "a"]),
    ],
)
def test_a_sequence_goes_on_from_where_it_was(patch, calls, old, new, entered):
    run(patch(STEPS, old, new), 2)
    assert calls == entered


def test_a_sequence_goes_on_to_the_instant_steps_after_one_that_is_deleted(patch, calls):
    text = tree("{sequence: [{Do: {what: a, ticks: 1}}, {wait: 9}, {set: {self.done: true}}]}")
    assert run(patch(text, "{wait: 9}, ", ""), 1).actor("npc").done
    assert calls == []


def test_a_changed_node_starts_again_alone_and_is_listed_once_for_all(patch, calls):
    text = tree("{parallel: [{Do: {what: a}}, {Do: {what: b}, max_runs: 1}]}")
    world = run(
        patch(text, "what: b", "what: c", prepare=lambda world: [world.spawn(id, brain="tree") for id in "xy"]), 1
    )
    assert calls == ["c", "c"]
    assert warnings(world) == ["Do starts again, since its parameters have changed, for 'x', 'y'"]
    assert world.diagnostics[0].location.line == 2


def test_a_new_child_of_a_parallel_joins_in_and_must_succeed_too(patch, calls):
    world = patch(tree("{parallel: [{Do: {what: a, ticks: 2}}]}"), "[", "[{Do: {what: b, ticks: 2}}, ")
    statuses = [run(world, 1).actor("npc").brain.status for _ in range(2)]
    assert (calls, statuses) == (["b"], [treeai.Status.RUNNING, treeai.Status.SUCCESS])


@pytest.mark.parametrize("modifier", ["cooldown: 50", "max_runs: 1"])
@pytest.mark.parametrize(
    ("old", "new"), [("what: a", "what: b"), ("[NODE", "[Fail, NODE"), ("[NODE", "[{sequence: [Succeed, NODE]}")]
)
def test_cooldowns_and_counts_follow_their_node(patch, calls, modifier, old, new):
    node = f"{{Do: {{what: a, ticks: 1}}, {modifier}}}"
    run(patch(tree(f"{{selector: [{node}, Fail]}}"), old.replace("NODE", node), new.replace("NODE", node)), 3)
    assert calls == []


def test_a_cooldown_that_is_taken_away_or_shortened_holds_no_longer(patch, calls):
    text = tree("{Do: {what: a, ticks: 1}, max_runs: 9, cooldown: 50}")
    for new in ("", ", cooldown: 1"):
        run(patch(text, ", cooldown: 50", new), 1)
        assert calls == ["a"]


def test_a_subtree_is_patched_from_within(patch, calls):
    text = f"{tree('{subtree: inner}')}\n---\n{STEPS.replace(': tree', ': inner')}"
    run(patch(text, "what: c", "what: d"), 2)
    assert calls == ["d"]


@pytest.mark.parametrize("section", ["blackboard", "shared"])
def test_a_key_that_holds_its_old_default_gets_the_new_one(patch, section):
    owner = "shared." * (section == "shared")
    text = f"{section}: {{kept: 1, bag: [1], set: 1}}\n" + tree(
        f"{{sequence: [{{set: {{{owner}set: 5}}}}, {{wait: 9}}]}}"
    )
    world = patch(text, "{kept: 1, bag: [1], set: 1}", "{kept: 2, bag: [2], set: 2, new: 3}")
    keys = world.shared if owner else world.actor("npc").brain.blackboard
    assert dict(keys) == {"kept": 2, "bag": [2], "set": 5, "new": 3}


STATES = """
state_tree: tree
states:
  - {name: Intro, tasks: [{Do: {what: intro, ticks: 1}}], transitions: [{outcome: any, to: Fight}]}
  - name: Fight
    tasks: [{Do: {what: fight}}]
    transitions: [{after: 4, to: Rest}]
    states:
      - {name: Near, tasks: [{Do: {what: near}}]}
      - {name: Far, tasks: [{Do: {what: far}}]}
  - {name: Rest, tasks: [{Do: {what: rest}}]}
"""


@pytest.mark.parametrize(
    ("old", "new", "state", "entered"),
    [
        ("states:\n  -", "states:\n  - {name: New, tasks: [{wait: 1}]}\n  -", "Fight/Near", []),
        ("[{after: 4", "[{event: Hit, to: Intro}, {after: 4", "Fight/Near", []),
        ("what: near", "what: nearer", "Fight/Near", ["nearer"]),
        ("[{Do: {what: near}}", "[{Do: {what: too}}, {Do: {what: near}}", "Fight/Near", ["too"]),
        ("      - {name: Near, tasks: [{Do: {what: near}}]}\n", "", "Fight/Far", ["far"]),
        ("{name: Near,", "{name: Near, states: [{name: In, tasks: [{Do: {what: in}}]}],", "Fight/Near/In", ["in"]),
    ],
)
def test_active_states_are_kept_by_path_with_their_time(patch, calls, old, new, state, entered):
    world = patch(STATES, old, new, ticks=3)
    assert world.actor("npc").brain.state == state
    assert (run(world, 2).actor("npc").brain.state, calls) == (state, entered)
    assert run(world, 1).actor("npc").brain.state == "Rest"


def test_a_delay_keeps_running_when_transitions_are_added_before_it(patch):
    text = STATES.replace("{after: 4,", "{if: time > 0, delay: 3,")
    world = patch(text, "[{outcome", "[{event: Hit, to: Rest}, {outcome", ticks=4)
    assert [run(world, 1).actor("npc").brain.state for _ in range(2)] == ["Fight/Near", "Rest"]


def test_a_behavior_tree_may_become_a_state_tree(patch, calls):
    world = patch(STEPS, STEPS, STATES.replace("outcome: any", "event: Go"))
    world.send("npc", "Go")
    assert run(world, 2).actor("npc").brain.state is not None
    assert calls[0] == "intro"


SQUAD = """
behavior_tree: tree
root:
  sequence:
    - RunTacticalAssignmentPlan: {plan: fight, assignee_sources: [SquadMembers], target_sources: [Actors: {team: red}]}
---
plan: fight
reevaluation_interval: 50
batches: [{intent: Attack}]
---
command: attack
target: actor
score: 1
run: {sequence: [{Do: {what: swing}}]}
---
unit: soldier
intents: {Attack: attack}
"""


def squad(world):
    world.spawn("npc", brain="tree", squad="a")
    world.spawn("soldier", unit="soldier", squad="a")
    world.spawn("foe", team="red")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("interval: 50", "interval: 40"),
        ("score: 1", "score: 2"),
        ("swing}}]", "swing}}, Succeed]"),
        ("    - Run", "    - Succeed\n    - Run"),
    ],
)
def test_orders_and_claims_outlast_an_edit(patch, calls, old, new):
    world = run(patch(SQUAD, old, new, prepare=squad), 3)
    assert (calls, warnings(world)) == ([], [])
    assert str(world.actor("soldier").order) == "attack foe"
    assert world.tactics.claims(world.actor("foe")) == 1


def test_a_session_whose_task_is_gone_takes_its_orders_and_claims_with_it(patch):
    line = next(line for line in SQUAD.splitlines() if "RunTactical" in line)
    world = patch(SQUAD, line, "    - wait: 9", prepare=squad)
    assert (world.tactics.sessions, world.actor("soldier").order) == ([], None)
    assert world.tactics.claims(world.actor("foe")) == 0


def test_an_order_whose_command_is_gone_ends(patch):
    world = patch(SQUAD, "attack", "strike", prepare=squad)
    assert "an order to 'attack' is no longer allowed, and ends, for 'soldier'" in warnings(world)
    assert world.actor("soldier").order is None
    world.save(file := io.StringIO())
    assert treeai.World.restore(io.StringIO(file.getvalue()), world.assets).actor("soldier").order is None


def test_a_restore_leaves_an_actor_whose_tree_is_gone_without_a_brain(load):
    world = treeai.World(load(tree("{wait: 9}")))
    world.spawn("npc", brain="tree")
    world.save("save.json")
    restored = treeai.World.restore("save.json", load("{behavior_tree: other, root: Fail}"))
    assert restored.actor("npc").brain is None
    assert warnings(restored) == ["the behavior tree 'tree' is gone, for 'npc'"]


def test_a_released_save_opens_after_a_structural_edit(load):
    text = (FORMAT_1 / "assets.yaml").read_text(encoding="utf-8")
    save = FORMAT_1 / "save.json"
    before = treeai.World.restore(save, load(text))
    assets = load(text.replace("states:\n", "states:\n  - {name: Added, if: time < 0, tasks: [{wait: 1}]}\n", 1))
    after = treeai.World.restore(save, assets)
    views = [[(a.id, a.brain and a.brain.state, str(a.order)) for a in run(w, 20).actors] for w in (before, after)]
    assert (views[1], warnings(after)) == (views[0], [])


def test_a_py_trees_view_follows_the_edit(load, calls):
    world = treeai.World(load(STEPS))
    view = world.spawn(brain="tree").brain.as_py_trees()
    run(world, 1).reload(load(STEPS.replace("[", "[Succeed, ")))
    assert (len(view.root.children), calls) == (4, ["a", "b"])
    run(world, 2)
    assert calls == ["a", "b", "c"]


def test_on_change_must_be_known(load):
    with pytest.raises(ValueError, match="'refuse' or 'restart'"):
        treeai.World.restore("save.json", load(""), on_change="keep")


def test_many_siblings_that_are_all_edited_and_moved_are_each_recognised(patch, calls):
    def branches(numbers, seconds):
        return ", ".join(f"{{sequence: [{{Do: {{what: n{n}}}}}, {{wait: {seconds}}}]}}" for n in numbers)

    old = branches(range(50), 1)
    world = patch(tree(f"{{parallel: [{old}]}}"), old, branches(reversed(range(50)), 2))
    assert (run(world, 1).diagnostics, calls) == ([], [])


def test_an_actor_whose_tree_is_gone_keeps_its_tick_interval_for_the_next(load):
    world = treeai.World(load(tree("KeepRunning")))
    world.spawn("npc", brain="tree", tick_interval=3)
    world.save(file := io.StringIO())
    assets = load("behavior_tree: count\nblackboard: {n: 0}\nroot: {set: {n: =n + 1}}")
    world = treeai.World.restore(io.StringIO(file.getvalue()), assets)
    world.actor("npc").brain = "count"
    assert run(world, 4).actor("npc").brain.blackboard["n"] == 2


@pytest.mark.parametrize(
    ("new", "state", "warned"),
    [("{name: Top, states: [{name: X}]}", "Post/Top/X", 0), ("{name: Roof, tasks: [KeepRunning]}", "Post/Gate", 1)],
)
def test_history_leads_as_near_to_its_leaf_as_it_can(patch, new, state, warned):
    def prepare(world):
        world.spawn("npc", brain="tree")
        run(world, 4).send("npc", "Noise")

    text = """
    state_tree: tree
    states:
      - name: Post
        history: true
        transitions: [{event: Noise, to: Look}]
        states: [{name: Gate, transitions: [{after: 2s, to: next}]}, {name: Top, tasks: [{wait: 99}]}]
      - {name: Look, transitions: [{after: 1s, to: Post}]}
    """
    world = run(patch(text, "{name: Top, tasks: [{wait: 99}]}", new, prepare=prepare), 1)
    assert (world.actor("npc").brain.state, len(warnings(world))) == (state, warned)


def test_a_loop_keeps_its_place_when_its_step_is_wrapped(patch, calls):
    step = "{Do: {what: =item, ticks: 2}}"
    text = tree(f"{{for_each: {{in: [a, b, c], do: {step}}}}}")
    run(patch(text, step, f"{{sequence: [{step}, Succeed]}}", ticks=2), 1)
    assert calls == ["b"]


def test_a_running_variant_gets_a_key_that_its_base_has_gained(load):
    text = """
    {command: base, target: none, blackboard: {%s}, run: {sequence: [{wait: 1}, {set: {self.got: %s}}]}}
    ---
    {command: variant, extends: base}
    ---
    {unit: orc, commands: [variant]}
    """
    world = treeai.World(load(text % ("", 0)))
    orc = world.spawn(unit="orc")
    world.give_order(orc, "variant")
    world.tick(0)
    world.reload(load(text % ("k: 5", "=k")))
    world.tick(1)
    assert orc.got == 5
