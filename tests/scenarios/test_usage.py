"""Settings reach what a game spawns, and one that has no effect is an error."""

from pathlib import Path

import pytest

import treeai

PLUGIN = """
import types
import treeai

class Level(treeai.Game):
    bare_bodies: bool = False
    odds: float = 1.0

    def start(self, world):
        world.spawn("director", brain="director", blackboard={"home": 7})
        world.shared.update(tide=1, gold=world.shared["gold"] - 1)
        if world.random.random() < self.odds:
            world.spawn("crab", unit="king_crab")

    def create_body(self, id, unit, position):
        own = {"speed": 3} if unit == "squid" and not (self.bare_bodies and id == "b") else {}
        return types.SimpleNamespace(position=position, **own)

def register(registry):
    registry.game(Level)
"""
ASSETS = """
unit: squid
properties: {speed: 3, ink: 1, size: 1}
---
{unit: crab, properties: {claws: 2, shell: 1}}
---
{unit: king_crab, extends: crab, properties: {shell: 5}}
---
{unit: whale, properties: {size: 9}}
---
behavior_tree: director
blackboard: {pace: 1, home: 0, duration: 1}
shared: {wits: 1, wind: 1}
root: {if: shared.wits + shared.wind + pace + home + duration > 0, subtree: {tree: rest, with: {nap: 1}}}
---
{behavior_tree: rest, blackboard: {nap: 5, snore: 1}, root: {wait: =nap + snore}}
---
{behavior_tree: walker, blackboard: {pace: 1}, root: {wait: =pace}}
---
{behavior_tree: stranger, blackboard: {mood: 1}, shared: {luck: 1}, root: {wait: =mood + shared.luck}}
---
{scenario: other, duration: 0}
---
scenario: s
game: Level
shared: {tide: 0, gold: 5, wind: 0}
duration: 0
actors:
  - {id: a, unit: squid, properties: {size: 2}, brain: walker}
  - {id: b, unit: squid, properties: {size: 3}}
presets:
  quick: {pace: 4, snore: 2, unit.whale.properties.size: 1}
metrics: {length: time}
"""


@pytest.fixture(autouse=True)
def project(write):
    write("plugins: [level]", "treeai.yaml")
    write(PLUGIN, "level.py")
    write(ASSETS)


def run(settings, seed=None):
    return treeai.run_scenario(treeai.load_project(), "s", seed, settings)


def paces(result):
    assert result.passed, result.failures
    return [result.world.actor(id).brain.blackboard["pace"] for id in ("director", "a")]


@pytest.mark.parametrize("key", ["wits", "shared.wits"])
def test_a_shared_key_of_a_tree_that_the_game_spawns_can_be_set(key):
    result = run({key: 2})
    assert (result.failures, result.world.shared["wits"]) == ([], 2)


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({"pace": 4}, [4, 4]),
        ({"blackboard.pace": 4}, [4, 4]),
        ({"preset": "quick"}, [4, 4]),
        ({"behavior_tree.walker.blackboard.pace": 4}, [1, 4]),
        ({"pace": 4, "behavior_tree.director.blackboard.pace": 2}, [2, 4]),
    ],
)
def test_a_blackboard_key_reaches_the_games_actors_too(settings, wanted):
    assert paces(run(settings)) == wanted


def test_what_the_scenario_names_comes_before_a_key_of_the_games_trees():
    world = run({"duration": 2}).world
    assert (world.time, world.actor("director").brain.blackboard["duration"]) == (2, 1)


def test_a_rename_follows_such_a_key_into_a_preset(treeai_cli):
    assert treeai_cli("rename", "key:rest.snore", "wheeze").exit_code == 0
    assert "wheeze: 2" in Path("assets.yaml").read_text()


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("unit.squid.properties.speed", "the body of each 'squid' has its own 'speed'"),
        ("unit.squid.properties.size", "each 'squid' was spawned with its own 'size'"),
        ("unit.crab.properties.shell", "the variant 'king_crab' has its own 'shell'"),
        ("unit.whale.properties.size", "it never used the unit 'whale'"),
        ("home", "each 'director' was spawned with its own 'home'"),
        ("nap", "each call of the subtree gives its own 'nap'"),
        ("mood", "it never used the tree 'stranger'"),
        ("luck", "it never used the tree 'stranger'"),
        ("scenario.other.duration", "it never used the scenario 'other'"),
        ("tide", "the game's start writes over 'shared.tide'"),
        ("behavior_tree.director.shared.wind", "the scenario has its own 'shared.wind'"),
        ("seed", "it was given the seed 1"),
    ],
)
def test_a_setting_without_effect_fails_the_run(key, reason):
    assert run({key: 9}, seed=1).failures == [f"'{key}=9': error: this has no effect on the run: {reason}"]


@pytest.mark.parametrize(
    "key", ["unit.squid.properties.ink", "unit.crab.properties.claws", "a.speed", "snore", "seed", "gold"]
)
def test_a_setting_that_reaches_someone_is_accepted(key):
    assert run({key: 9}).failures == []


def warned(result):
    return [(one.code, one.location.line) for one in result.world.diagnostics]


def test_a_property_that_every_body_overrides_gets_a_warning():
    assert warned(run({})) == [("shadowed-property", 2)]


@pytest.mark.parametrize("more", [{"game.bare_bodies": True}, {"until": "unit_type('squid').speed > 0"}])
def test_it_counts_as_used_if_one_body_lacks_it_or_an_expression_reads_it(more):
    result = run({"unit.squid.properties.speed": 9, **more})
    assert (result.failures, warned(result)) == ([], [])


def test_the_command_line_says_so(treeai_cli):
    result = treeai_cli("run", "s", "--set", "mood=2")
    assert (result.exit_code, "'mood=2': error: this has no effect" in result.output) == (1, True)


def test_a_sweep_refuses_a_setting_that_no_run_uses_and_keeps_no_rows(treeai_cli):
    for _ in range(2):
        result = treeai_cli("sweep", "s", "--seeds=3", "-j1", "--vary=unit.squid.properties.speed=3,9", "-o", "o.csv")
        assert (result.exit_code, "has its own 'speed'" in result.stderr) == (2, True)


def test_a_sweep_accepts_a_setting_that_only_some_seeds_use(treeai_cli):
    settings = ["--set=game.odds=0.5", "--set=unit.crab.properties.claws=3"]
    assert treeai_cli("run", "s", *settings).exit_code == 1
    assert treeai_cli("sweep", "s", "--seeds=6", "-j1", *settings, "-o", "o.csv").exit_code == 0
    assert [row.split(",")[0] for row in Path("o.csv").read_text().split()[1:]] == [*"012345"]
