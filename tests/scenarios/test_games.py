import io
import json
import re
import sys

import jsonschema
import pytest

import treeai
from tests.git import git
from tests.scenarios.test_pytest_plugin import run_pytest

PLUGIN = """
import types
import treeai

log = []

class River(treeai.Game):
    '''Carries boats.'''

    current: float = 1.0
    breaks_in: str = ""
    guide: bool = False
    cargo: list[str] = []
    binding = treeai.Binding(position="pos")

    def note(self, method):
        log.append(method)
        if method in self.breaks_in:
            raise KeyError(f"leak in {method}")

    def start(self, world):
        self.boats = []
        self.cargo.append("fish")
        self.note("start")
        if self.guide:
            world.spawn("guide", brain="rower")

    def create_body(self, id, unit, position):
        self.note("create_body")
        self.boats.append(types.SimpleNamespace(pos=position))
        return self.boats[-1]

    def step(self, world, dt):
        self.note("step")
        if self.breaks_in == "ticking":
            world.tick(dt)
        for boat in self.boats:
            boat.pos = (boat.pos[0] + self.current * dt, boat.pos[1])

    def close(self):
        self.note("close")

def register(registry):
    registry.game(River)
"""
DRIFT = """
scenario: drift
%s
step: 1
duration: 2
actors: [{id: raft}]
expect: [{at: 2, actor: raft, that: self.position.x == 4}]
metrics: {reach: "actor('raft').position.x"}
"""


@pytest.fixture
def project(write, monkeypatch):
    """Writes a project with the river, given its scenario's extra keys and its own."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def project(keys="game: {River: {current: 2}}", default=""):
        write(PLUGIN, "river.py")
        write(f"assets: [ai]\nplugins: [river]\n{default}", "treeai.yaml")
        write(DRIFT % keys, "ai/drift.yaml")

    yield project
    sys.modules.pop("river", None)


def run(**options):
    return treeai.run_scenario(treeai.load_project(), "drift", **options)


@pytest.mark.parametrize("command", [["run", "drift"], ["test"], ["explain", "drift", "--at", "2"]])
def test_each_command_plays_the_game_and_closes_it(project, treeai_cli, command):
    project()
    assert treeai_cli(*command).exit_code == 0
    assert sys.modules["river"].log == ["start", "create_body", "step", "step", "step", "close"]


def test_pytest_plays_the_game(project):
    project()
    assert "ai/drift.yaml::drift PASSED" in run_pytest()


def test_the_game_steps_after_the_timeline_and_before_the_brains(project, write):
    project("game: River\ntimeline: [{at: 2, spawn: {id: late, brain: look, position: [10, 0]}}]")
    write("{behavior_tree: look, blackboard: {x: 0}, root: {set: {x: =self.position.x}}}", "ai/look.yaml")
    assert run().world.actor("late").brain.blackboard["x"] == 11


def test_an_actor_that_start_spawns_has_the_mocks_and_is_reported(project, write, treeai_cli):
    project("game: {River: {current: 2, guide: true}}\nmocks: {Row: running}")
    write("task: Row\n---\n{behavior_tree: rower, root: Row}", "ai/rower.yaml")
    assert run().world.actor("guide").brain.status is treeai.Status.RUNNING
    assert treeai_cli("explain", "drift", "--at", 1, "--unit", "guide").exit_code == 0


def test_each_run_has_its_own_game_and_parameters(project):
    project("game: {River: {cargo: [salt]}}")
    assets = treeai.load_project()
    games = [treeai.run_scenario(assets, "drift").world.game for _ in range(2)]
    assert [game.cargo for game in games] == [["salt", "fish"], ["salt", "fish"]]


@pytest.mark.parametrize(("keys", "reach"), [("", 6), ("game: River", 2), ("game: null", 0)])
def test_the_projects_game_is_for_scenarios_that_name_none(project, keys, reach):
    project(keys, "game: {River: {current: 3}}")
    assert run().metrics == {"reach": reach}


@pytest.mark.parametrize(
    ("keys", "default", "message"),
    [
        ("game: Rivr", "", "ai/drift.yaml:2:7: error: unknown game 'Rivr'. Did you mean 'River'?"),
        ("game: {River: {curent: 1}}", "", "unknown parameter 'curent' for River. Did you mean 'current'?"),
        ("", "game: Rivr", "treeai.yaml:3:7: error: unknown game 'Rivr'. Did you mean 'River'?\n    game: Rivr"),
        ("game: null", "game: {River: {current: fast}}", "treeai.yaml:3:25: error: 'current' must be a number"),
        ("planning_budget: 0", "", "ai/drift.yaml:2:18: error: "),
    ],
)
def test_a_mistake_is_one_located_error_at_load(project, keys, default, message):
    project(keys, default)
    with pytest.raises(treeai.AssetError) as caught:
        treeai.load_project()
    [diagnostic] = caught.value.diagnostics
    assert message in str(diagnostic)


@pytest.mark.parametrize(
    ("method", "line", "part"),
    [
        ("start", 2, "River.start"),
        ("create_body", 5, "an actor"),
        ("step", 2, "River.step"),
        ("close", 2, "River.close"),
    ],
)
def test_a_games_exception_fails_the_test_at_its_place(project, treeai_cli, method, line, part):
    project(f"game: {{River: {{current: 2, breaks_in: {method}}}}}")
    result = treeai_cli("test")
    assert result.exit_code == 1
    assert f"ai/drift.yaml:{line}:" in result.output
    assert f"KeyError: 'leak in {method}' (in {part} of 'drift'" in result.output
    assert "raised at river.py:18" in result.output
    assert sys.modules["river"].log.count("close") == 1


@pytest.mark.parametrize("command", [["run", "drift"], ["test"], ["explain", "drift", "--at", "2"]])
def test_a_failure_to_close_does_not_hide_the_first_error(project, treeai_cli, command):
    project("game: {River: {breaks_in: start and close}}")
    result = treeai_cli(*command)
    assert result.exit_code == 1
    assert "leak in start" in result.output


def test_a_game_that_ticks_the_world_is_told_not_to(project):
    project("game: {River: {breaks_in: ticking}}")
    result = run()
    assert (result.passed, result.metrics) == (False, {})
    assert "the scenario ticks the world, so the game must not" in result.failures[0]


@pytest.mark.parametrize("key", ["game.current", "game.River.current"])
@pytest.mark.parametrize("where", [("game: river", ""), ("game: {River: {current: 2}}", ""), ("", "game: River")])
def test_a_setting_reaches_a_games_parameter(project, where, key):
    project(*where)
    result = run(settings={key: 5})
    assert result.metrics == {"reach": 10}
    assert not result.passed
    assert "self.position.x == 4" in result.failures[0]


def test_a_misspelled_parameter_in_a_setting_is_refused(project):
    project()
    with pytest.raises(treeai.AssetError, match=r"Did you mean 'game\.current'"):
        run(settings={"game.curent": 5})


@pytest.mark.parametrize("key", ["game", "index_bodies", "planning_budget"])
def test_a_shared_key_that_is_named_like_a_scenario_key_is_written_in_full(project, key):
    project(f"shared: {{{key}: 1}}")
    with pytest.raises(treeai.AssetError, match=f"ambiguous. Write 'scenario.drift.{key}' or 'shared.{key}'"):
        run(settings={key: 2})
    assert run(settings={f"shared.{key}": [2, "b"]}).world.shared == {key: [2, "b"]}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_sweep_varies_a_parameter_of_the_projects_game(project, treeai_cli, tmp_path, jobs):
    project("", "game: River")
    arguments = ["--vary", "game.current=3,4", "--seeds", 1, "--jobs", jobs, "--output", "rows.csv"]
    assert treeai_cli("sweep", "drift", *arguments).exit_code == 0
    rows = (tmp_path / "rows.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert [list(map(float, row.split(",")[1:3])) for row in rows] == [[3, 6], [4, 8]]


def test_a_change_of_the_projects_game_is_no_change_of_its_scenarios(project, treeai_cli):
    project("", "game: River")
    git("init")
    git("add", ".")
    git("commit", "-m", "Save")
    project("", "game: {River: {current: 7}}")
    output = treeai_cli("diff", "HEAD").output
    assert "current: 7" in output
    assert "drift" not in output


def test_a_run_with_a_game_is_recorded(project, treeai_cli):
    project()
    assert treeai_cli("run", "drift", "--record", "run.rec").exit_code == 0
    assert treeai_cli("explain", "run.rec", "--at", 2, "--unit", "raft").exit_code == 0


def test_the_results_world_has_the_scenarios_keys_and_can_be_saved(project):
    project("game: {River: {current: 2}}\nindex_bodies: true\nplanning_budget: 3")
    result = run()
    assert (result.passed, result.failures) == (True, [])
    file = io.StringIO()
    result.world.save(file)
    assert re.search(r'"index_bodies": ?true.*"planning_budget": ?3', file.getvalue(), re.DOTALL)
    file.seek(0)
    river = sys.modules["river"].River()
    restored = treeai.World.restore(file, result.world.assets, game=river, bodies={"raft": result.world.game.boats[0]})
    assert restored.actor("raft").position == (4, 0)


def test_a_seed_reaches_the_games_parameters(project):
    project("game: {River: {current: =random()}}")
    first, again, other = (run(seed=seed).metrics for seed in (1, 1, 2))
    assert first == again != other


def test_games_are_listed_and_in_the_schemas(project, treeai_cli, tmp_path):
    project()
    assert "Games\n  River\n      Carries boats.\n        current: a number" in treeai_cli("tasks", "River").output
    treeai_cli("schema")
    for name, keys in [("asset", {"scenario": "s"}), ("project", {})]:
        schema = json.loads((tmp_path / f"schemas/{name}.schema.json").read_text(encoding="utf-8"))
        is_valid = jsonschema.Draft7Validator(schema).is_valid
        assert is_valid({**keys, "game": {"River": {"current": 2}}})
        assert not is_valid({**keys, "game": {"River": {"curent": 2}}})


@pytest.mark.parametrize("code", [lambda: None, dict, type("Odd", (treeai.Game,), {"binding": "pos"})])
def test_only_a_sound_game_can_be_registered(registry, code):
    with pytest.raises(TypeError, match=r"treeai\.(Game|Binding)"):
        registry.game(code, name="Odd")
