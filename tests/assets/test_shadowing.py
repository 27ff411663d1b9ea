"""A game's own name shadows a built-in. Only the words of the language are taken."""

import pytest

import treeai
from tests.systems.tactics.kit import ARMY, ENGAGE, enemy, orders, soldier, start
from treeai import Status
from treeai._assets.registry import catalog_of
from treeai._behavior.nodes.reading import MODIFIERS, is_keyword
from treeai._language.yaml.vocabulary import MODIFIER_WORDS

TASK_NAMES = ["on_exit", "uninterruptible", "wait_for", "GiveOrder"]
MOCKED = """
    behavior_tree: t
    root: NODE
    ---
    {scenario: s, duration: 0, mocks: {wait_for: failure}, actors: [{id: npc, brain: t}]}
"""


def ticked(assets, engine="compiled"):
    world = treeai.World(assets, engine=engine)
    brain = world.spawn(brain="t").brain
    world.tick(1)
    return brain


def test_a_games_source_is_its_own(load, registry):
    @registry.source
    def formation(ctx, leader: str):
        return [ctx.world.actor(leader)]

    world = treeai.World(load(ARMY))
    soldier(world, "lead", 0)
    enemy(world, "orc", 1)
    enemy(world, "imp", 9)
    start(world, ENGAGE, units=["Context"], targets=[{"Formation": {"leader": "imp"}}])
    assert orders(world) == {"lead": "attack imp"}


@pytest.mark.parametrize("name", ["in_state", "actor", "len", "sqrt"])
def test_a_games_function_is_its_own(load, registry, engine, name):
    registry.function(lambda name: f"own {name}", name=name)
    assets = load(f"behavior_tree: t\nblackboard: {{x: 0}}\nroot:\n  set:\n    x: ={name}('A')")
    assert ticked(assets, engine).blackboard["x"] == "own A"


@pytest.mark.parametrize("crowd", [0, 400])
def test_a_games_function_scores_a_batch_of_any_size(load, registry, crowd):
    registry.function(lambda one, other: -treeai.distance(one, other), name="distance", pure=True)
    world = treeai.World(load(ARMY))
    soldier(world, "lead", 0)
    for index in range(crowd + 1):
        enemy(world, f"orc{index}", 1)
    enemy(world, "far", 9)
    start(world, ENGAGE | {"score_adjustment": "-9 * distance(unit, target)"}, units=["Context"])
    assert orders(world) == {"lead": "attack far"}


def test_a_games_blackboard_key_may_be_named_like_a_function(load):
    assets = load("{behavior_tree: t, blackboard: {in_state: 2}, root: {set: {in_state: =in_state + 1}}}")
    assert ticked(assets).blackboard["in_state"] == 3


@pytest.mark.parametrize("name", TASK_NAMES)
@pytest.mark.parametrize(("node", "word"), [("NAME", ""), ("{NAME: {word: bye}, timeout: 5}", "bye")])
def test_a_games_task_is_its_own(load, registry, engine, name, node, word):
    said = []

    @registry.task(name=name)
    def say(ctx, word: str = "") -> None:
        said.append(word)

    assert ticked(load(f"behavior_tree: t\nroot: {node.replace('NAME', name)}"), engine).status is Status.SUCCESS
    assert said == [word]


def test_a_games_parameter_may_be_named_like_a_modifier(load, registry):
    @registry.task
    def leave(ctx, on_exit: str) -> bool:
        return on_exit == "wave"

    assert ticked(load("behavior_tree: t\nroot: {Leave: {on_exit: wave}}")).status is Status.SUCCESS


def test_a_games_allocator_is_its_own_in_any_spelling(load, registry):
    registry.allocator(lambda problem: [], name="optimal")
    world = treeai.World(load(ARMY))
    soldier(world, "lead", 0)
    enemy(world, "orc", 1)
    start(world, ENGAGE | {"allocator": "Optimal"}, units=["Context"])
    assert orders(world) == {}


@pytest.mark.parametrize("name", TASK_NAMES)
def test_a_task_asset_is_the_games_own(load, name):
    declared = f"{{task: {name}, parameters: {{word: text}}}}\n---\n"
    with pytest.raises(treeai.AssetError, match=f"the task '{name}' has no code yet"):
        ticked(load(f"{declared}behavior_tree: t\nroot: {{{name}: {{word: bye}}}}"))


@pytest.mark.parametrize("name", TASK_NAMES)
@pytest.mark.parametrize("node", ["NAME", "{NAME: {word: bye}}", "{NAME: [Fail]}", "{wait: 0, services: [NAME]}"])
def test_a_mock_is_the_games_own(write, treeai_cli, registry, name, node):
    text = f"""
        behavior_tree: t
        root: {node}
        ---
        scenario: s
        duration: 0
        mocks: {{NAME: {{results: [success], instant: true}}}}
        actors: [{{id: npc, brain: t}}]
        expect: [{{at: 0, actor: npc, calls: [tick NAME]}}]
    """
    result = treeai_cli("test", write(text.replace("NAME", name)))
    assert result.exit_code == 0, result.output


def test_a_built_in_that_a_scenario_mocks_still_runs_in_the_game(load):
    assets = load(MOCKED.replace("NODE", "{wait_for: Noise}"))
    assert (ticked(assets).status, list(assets.warnings)) == (Status.RUNNING, [])


def test_a_typo_in_a_mocked_built_in_is_reported(load):
    typo = MOCKED.replace("NODE", "{wait_for: {event: Noise, inti: self.x}}")
    (warning,) = load(typo).warnings
    assert warning.code == "mock-only" and "Did you mean 'into'?" in warning.message
    with pytest.raises(treeai.AssetError, match="Did you mean 'into'"):
        load(typo + "    ---\n    {scenario: real, duration: 0, actors: [{id: npc, brain: t}]}")


def test_a_node_that_fits_only_the_built_in_is_the_built_in_beside_a_task_asset(load):
    assets = load("{task: Fail, parameters: {why: text}}\n---\n{behavior_tree: t, root: Fail}")
    assert ticked(assets).status is Status.FAILURE


def test_every_built_in_but_the_keywords_can_be_shadowed_once(registry):
    catalog = catalog_of(registry)
    for role, name in catalog.built_ins:
        register = getattr(registry, "task" if role == "node" else role)
        if role != "node" or not is_keyword(name, catalog):
            register(lambda one, *rest: True, name=name)
            assert catalog.own(role, name)
            with pytest.raises(ValueError, match="registered already"):
                register(lambda one, *rest: True, name=name)


@pytest.mark.parametrize("word", ["sequence", "wait", "timeout", "if"])
def test_the_words_of_the_language_are_taken(load, registry, word):
    with pytest.raises(ValueError, match="a word of the tree language"):
        registry.task(lambda ctx: True, name=word, replace=True)
    with pytest.raises(treeai.AssetError, match="a word of the tree language"):
        load(f"task: {word}")


def test_the_parser_knows_every_modifier():
    assert MODIFIERS.keys() == MODIFIER_WORDS
