"""What a patch takes away is cleaned up and reported, through a reload and through a restore."""

import io

import pytest

import treeai
from tests.world.patches.kit import run, tree, warnings

TOKENS = """
state_tree: tree
shared: {tokens: 1}
states:
  - name: Attack
    tasks:
      - on_exit: {set: {shared.tokens: =shared.tokens + 1}}
        sequence: [{set: {shared.tokens: =shared.tokens - 1}}, {wait: 20}]
  - {name: Idle, tasks: [KeepRunning]}
"""


def test_the_on_exit_of_a_node_that_is_gone_runs(patch):
    world = patch(TOKENS, TOKENS[TOKENS.index("  - name: Attack") : TOKENS.index("  - {name: Idle")], "")
    assert (world.shared, world.actor("npc").brain.state) == ({"tokens": 1}, "Idle")
    assert "the active state 'Attack' is gone or has moved, for 'npc'" in warnings(world)


def test_a_state_that_is_renamed_by_hand_goes_on(patch):
    world = patch(TOKENS, "Attack", "Strike")
    assert (world.shared, world.actor("npc").brain.state, warnings(world)) == ({"tokens": 0}, "Strike", [])


def test_tuning_one_number_resets_no_count_and_no_cooldown(patch):
    nodes = "{max_runs: 1, set: {gold: =gold + 100}}, {cooldown: 10min, set: {blasts: =blasts + 1}}, {wait: 2s}"
    world = patch("blackboard: {gold: 0, blasts: 0}\n" + tree(f"{{selector: [{nodes}]}}"), "2s", "3s", ticks=3)
    assert run(world, 9).actor("npc").brain.blackboard == {"gold": 100, "blasts": 1}


@pytest.mark.parametrize(
    ("gold", "said"), [(500, ["the key 'gold' of 'tree' is gone, and its value is dropped, for 'npc'"]), (0, [])]
)
def test_a_dropped_key_gives_its_value_to_no_other(patch, gold, said):
    text = "blackboard: {gold: 0}\n" + tree("{if: gold >= 0, KeepRunning: }")
    world = patch(
        text, "gold", "kills", prepare=lambda world: world.spawn("npc", brain="tree", blackboard={"gold": gold})
    )
    assert (world.actor("npc").brain.blackboard, warnings(world)) == ({"kills": 0}, said)


def test_a_shared_key_that_no_tree_declares_any_more_is_left_to_the_game(patch):
    world = patch("shared: {gold: 0}\n" + tree("{set: {shared.gold: 5}}"), "gold", "kills")
    assert world.shared == {"gold": 5, "kills": 0}
    assert warnings(world) == ["no tree declares the shared key 'gold' now. Its value is only in `world.shared`"]


def test_the_same_files_with_another_registry_restart_nothing(write):
    def hold(ctx):
        while True:
            yield

    def assets():
        registry = treeai.Registry()
        registry.task(hold)
        return treeai.load(write(tree("{parallel: [{wait: 10s}, Hold]}")), registry=registry)

    world = treeai.World(assets())
    world.spawn(brain="tree")
    assert run(world, 1).reload(assets()) == []


def test_a_refusal_comes_before_any_exit(registry, load):
    exits = []
    registry.task(lambda ctx: exits.append(ctx.actor) or True, name="Tidy")
    world = treeai.World(load(tree("{wait: 9, on_exit: Tidy}")))
    world.spawn(brain="tree")
    run(world, 1).save(save := io.StringIO())
    with pytest.raises(treeai.SaveError, match=r"without a loss: assets.yaml:2: a running wait is gone"):
        treeai.World.restore(io.StringIO(save.getvalue()), load(tree("Fail")), on_change="refuse")
    assert exits == []
