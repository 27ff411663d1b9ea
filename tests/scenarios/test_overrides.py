import pytest

import treeai
from treeai._assets.assets import library_of
from treeai._assets.loading.loader import load_sources
from treeai._scenarios.play import Play
from treeai._scenarios.settings import with_overrides

ASSETS = """
behavior_tree: walker
blackboard: {pace: 1, step: 2}
shared: {alarm: false}
root:
  sequence:
    - condition: pace + step > 0 or shared.alarm
    - subtree: rest
---
behavior_tree: rest
blackboard: {nap: 5}
root: {wait: =nap}
---
unit: scout
properties: {health: 10}
---
capacity_policy: tight
max_assignees_per_target: 1
---
plan: combat
batches:
  - &first {name: Attack, intent: Intent.Engage}
  - *first
  - {name: Hold, intent: Intent.Hold}
---
scenario: walk
duration: 0
actors:
  - {id: a, brain: walker, blackboard: {pace: 7}}
  - {id: b, brain: walker, unit: scout}
timeline:
  - {at: 0, spawn: {id: late, brain: walker, blackboard: {pace: 8}}}
"""


@pytest.fixture
def changed(load):
    assets = load(ASSETS)
    return lambda *settings: with_overrides(assets, library_of(assets).find("scenario", "walk"), settings)


def played(assets, scenario):
    play = Play(scenario, assets)
    list(play.ticks())
    return play.world


def paces(assets, scenario):
    return [actor.brain.blackboard["pace"] for actor in played(assets, scenario).actors]


def allocators(assets):
    return [batch.allocator_name == "Optimal" for batch in library_of(assets).find("plan", "combat").batches]


def test_a_bare_key_reaches_every_brain_that_declares_it(changed):
    assert paces(*changed("pace=0.5")) == [0.5, 0.5, 0.5]


@pytest.mark.parametrize(
    ("setting", "wanted"),
    [
        ("b.pace=3", [7, 3, 8]),
        ("late.pace=3", [7, 1, 3]),
        ("b.blackboard.pace=3", [7, 3, 8]),
        ("scenario.walk.actors.1.blackboard.pace=3", [7, 3, 8]),
    ],
)
def test_an_actor_narrows_a_key(changed, setting, wanted):
    assert paces(*changed(setting)) == wanted


@pytest.mark.parametrize("order", [1, -1])
def test_the_more_specific_setting_wins_in_any_order(changed, order):
    assert paces(*changed(*["pace=2", "b.pace=3"][::order])) == [2, 3, 2]
    batches = ["plan.combat.batches.*.allocator=Optimal", "plan.combat.batches.Hold.allocator=GreedyWithCapacity"]
    assert allocators(changed(*batches[::order])[0]) == [True, True, False]
    lanes = changed(*["lanes={count: 2, report_interval: 7}", "lanes.count=4"][::order])[1].lanes
    assert (lanes.count, lanes.report_interval) == (4, 7)


@pytest.mark.parametrize("keys", [("pace", "pace"), ("b.pace", "scenario.walk.actors.1.blackboard.pace")])
def test_two_settings_for_the_same_thing_are_refused(changed, keys):
    with pytest.raises(treeai.AssetError, match="sets the same thing"):
        changed(f"{keys[0]}=2", f"{keys[1]}=3")


def test_a_setting_may_end_a_run_before_its_timeline_without_a_warning(load):
    assets = load("{scenario: s, duration: 5, timeline: [{at: 4, spawn: {id: a}}]}")
    assert not with_overrides(assets, library_of(assets).find("scenario", "s"), ["duration=1"])[0].warnings


def test_a_key_that_only_a_subtree_declares_sets_its_default(changed):
    assets, _ = changed("nap=9")
    assert library_of(assets).find("tree", "rest").declared["nap"].value == 9


@pytest.mark.parametrize("key", ["alarm", "shared.alarm"])
def test_a_shared_key_gets_its_starting_value(changed, key):
    assert played(*changed(f"{key}=true")).shared["alarm"] is True


def test_scenario_keys_are_read_as_in_a_file(changed):
    _, scenario = changed("duration=250ms", "policy=tight", "lanes.count=3", "until=time >= 1", "scenario.walk.step=1")
    assert (scenario.duration, scenario.policy.name, scenario.lanes.count, scenario.step) == (0.25, "tight", 3, 1)
    assert scenario.until.text == "time >= 1"


def test_an_actors_properties_and_keys_can_be_set(changed):
    actor = played(*changed("b.health=3", "b.position=[4, 5]", "b.team=red")).actor("b")
    assert (actor.health, actor.position.y, actor.team) == (3, 5, "red")


@pytest.mark.parametrize(
    ("step", "wanted"), [("0", [True, False, False]), ("Hold", [False, False, True]), ("*", [True, True, True])]
)
def test_a_path_picks_entries_and_leaves_their_aliases_alone(changed, step, wanted):
    assert allocators(changed(f"plan.combat.batches.{step}.allocator=Optimal")[0]) == wanted


def test_settings_survive_a_reload_of_edited_files(changed, write):
    assets, _ = changed("b.pace=3", "capacity_policy.tight.max_assignees_per_target=4")
    write(ASSETS.replace("actors:\n", "actors:\n  - {id: first, brain: walker}\n"))
    assets = load_sources(library_of(assets).sources)
    assert paces(assets, library_of(assets).find("scenario", "walk")) == [1, 7, 3, 8]
    assert library_of(assets).find("capacity_policy", "tight").max_assignees_per_target == 4


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("pace", "KEY=VALUE"),
        ("pase=1", "Did you mean 'pace'?"),
        ("b.pase=1", "Did you mean 'b.pace'?"),
        ("b.speed=1", "The keys of 'b' are 'pace'"),
        ("b.properties.helth=1", "helth"),
        ("shared.alrm=1", "alrm"),
        ("zzz=1", "ACTOR.key"),
        ("step=1", "ambiguous. Write 'scenario.walk.step' or 'behavior_tree.walker.blackboard.step'"),
        ("duration=soon", "'duration' must be"),
        ("duration.x=1", "has no 'x'"),
        ("policy=tigth", "Did you mean 'tight'?"),
        ("b.position=[1,", "error"),
        ("plan.combt.batches.0.allocator=Optimal", "Did you mean 'plan.combat.batches.0.allocator'?"),
        ("plan.combat.batches.3.allocator=Optimal", "entry of 'batches'"),
        ("plan.combat.batches.0.alocator=Optimal", "Did you mean 'allocator'?"),
        ("plan.combat.batches.0.allocator=Optiml", "Did you mean 'Optimal'?"),
        ("plan.combat.plan=other", "rename"),
        ("plan.combat=1", "unknown key"),
        ("unit.scout.properties.helth=1", "Did you mean 'health'?"),
    ],
)
def test_a_bad_setting_is_refused_and_quoted(changed, setting, words):
    with pytest.raises(treeai.AssetError) as refusal:
        changed(setting)
    assert words in str(refusal.value)
    assert f"'{setting}': error" in str(refusal.value)
