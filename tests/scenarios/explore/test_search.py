"""Planted faults are found, shrunk and written as tests that their mends pass. Each file's head names its mend."""

import re
from pathlib import Path

import pytest

import treeai
from treeai._assets.assets import library_of
from treeai._scenarios.explore.search import Search
from treeai._scenarios.explore.shrinking import Shrinker
from treeai._scenarios.explore.writing import with_name

PLANTED = Path(__file__).with_name("planted")
FEWEST_INPUTS = {"archer": 2, "arm": 1, "ferry": 3, "haggler": 8, "pump": 1, "vault": 5}


def texts(name):
    text = (PLANTED / f"{name}.yaml").read_text(encoding="utf-8")
    wrong, right = re.search(r"# mend: (.*) -> (.*)", text).groups()
    return text, text.replace(wrong, right)


def search_of(text, seed=0, registry=None):
    assets = treeai.load_text({"a.yaml": text}, registry=registry)
    return Search(library_of(assets).find("scenario", "day"), assets, seed)


def finds_in(text, runs=100, registry=None):
    return list(filter(None, search_of(text, registry=registry).play(runs)))


def passes(text, find, registry=None):
    assets = treeai.load_text({"a.yaml": text, "b.yaml": with_name("found", find.body)}, registry=registry)
    assert assets.warnings == ()
    return treeai.run_scenario(assets, "found").passed


@pytest.mark.slow
@pytest.mark.parametrize("name", FEWEST_INPUTS)
def test_a_planted_fault_becomes_a_test_that_its_mend_passes(name):
    faulty, mended = texts(name)
    find = next(filter(None, search_of(faulty).play(1000)))
    assert len(find.trial.inputs) == len({one.tick for one in find.trial.inputs}) == FEWEST_INPUTS[name]
    assert not passes(faulty, find)
    assert passes(mended, find)
    assert finds_in(mended) == []


@pytest.mark.parametrize("name", ["archer", "arm", "pump"])
def test_an_inferred_block_finds_it_too_and_goes_into_the_find(name):
    faulty, mended = (text.partition("\nexplore:")[0] + "\n" for text in texts(name))
    search = search_of(faulty)
    find = next(filter(None, search.play(1000)))
    assert find.body.endswith(search.inferred)
    assert not passes(faulty, find)
    assert passes(mended, find)
    assert finds_in(mended + search.inferred) == []


def test_a_story_has_the_mocks_the_inputs_and_what_they_led_to():
    [find] = finds_in(texts("arm")[0])
    steps = [(step.time, step.text) for step in find.story.steps]
    assert steps[0] == (None, "Lift gives failure 3 times, and then success")
    assert (0.5, "arm is sent Part") in steps
    assert steps[-2:] == [(find.time, "arm: Carry -> Home (on failure)"), (find.time, "the expectation fails")]
    assert "it is false, where gripping is true" in find.story.explanation


GAUGE = """
behavior_tree: gauge
blackboard: {ratio: 0}
root: {sequence: [{set: {ratio: =1 / (self.level - 7)}}, Show]}
---
scenario: day
description: "007: a, b"
step: 1/2
duration: 5
mocks: {Show: {results: [success], instant: true}}
actors: [{id: a, brain: gauge, properties: {level: 0}}, {id: 007, brain: gauge, properties: {level: 0}}]
timeline: [{at: 1, spawn: {id: late, properties: {level: 0}}}, {at: 2, actor: a, set: {self.level: 1}}]
metrics: {length: time}
explore:
  may:
    - {actor: {one_of: [a, 007, late]}, set: {self.level: {between: [0, 9]}}}
    - {actor: {one_of: [a, 007]}, remove: true}
  mocks: {Show: [failure]}
"""


def test_each_fault_is_found_once_and_an_input_to_a_removed_actor_is_none():
    text = GAUGE + "expect: [{actor: a, always: self.level < 9}, {at: 3, actor: a, that: self.level == 1}]"
    finds = finds_in(text, 300)
    assert sorted(find.fault.cause for find in finds) == ["", "ZeroDivisionError"]
    assert not any(passes(text, find) for find in finds)


def test_a_find_keeps_the_other_keys_and_later_actors_and_is_a_test_without_expectations():
    [find] = finds_in(GAUGE, 300)
    assets = treeai.load_text({"a.yaml": GAUGE, "b.yaml": with_name("found", find.body)})
    own, found = (library_of(assets).find("scenario", name) for name in ("day", "found"))
    for key in ("description", "step", "duration", "mocks", "actors", "metrics", "explore"):
        assert found.written.get(key).content() == own.written.get(key).content()
    assert [entry.spawn and entry.spawn.id for entry in found.timeline] == ["late", None]
    assert found.expect


def test_a_scenario_with_only_until_gets_an_end():
    text = GAUGE.replace("duration: 5", "until: actor('a') and actor('a').level == 1")
    [find] = finds_in(text, 300)
    assert find.fault.cause == "ZeroDivisionError"
    assert "duration: 7.5\n" in find.body


def test_a_scenario_of_one_tick_gets_its_inputs_in_that_tick():
    [find] = finds_in(GAUGE.replace("duration: 5", "duration: 0"), 300)
    assert [one.tick for one in find.trial.inputs] == [0]


def test_noises_and_a_game_are_explored(registry):
    @registry.game
    class Pond(treeai.Game):
        def step(self, world, dt):
            if world.actor("duck").brain.state == "Flying":
                raise RuntimeError("no flying here")

    text = """
{senses: ears, hearing: {range: 5}}
---
state_tree: duck
states: [{name: Swimming, transitions: [{event: Sense.Heard, to: Flying}]}, {name: Flying}]
---
scenario: day
game: Pond
duration: 1
actors: [{id: duck, brain: duck, senses: ears}]
explore: {may: [{noise: {position: {between: [[3, 0], [20, 1]]}}}]}
"""
    [find] = finds_in(text, registry=registry)
    assert "no flying here" in find.story.headline
    assert "noise: {position: [3, 0]}" in find.body
    assert not passes(text, find, registry)


def test_a_trap_is_a_warning_and_an_entry_that_never_happens_is_told():
    text = """
state_tree: mill
states:
  - {name: Idle, transitions: [{after: 0.2s, to: Grinding}]}
  - {name: Grinding, tasks: [{repeat: forever, Grind: }]}
---
scenario: day
duration: 1
mocks: {Grind: success}
actors: [{id: m, brain: mill}]
explore: {may: [{actor: nobody, send: Part}], mocks: {Grind: [failure]}}
"""
    search = search_of(text)
    assert not any(search.play(60))
    assert [warning.code for warning in search.warnings] == ["forever-ended"]
    assert [entry.partition(": ")[2] for entry in search.unused] == ["{actor: nobody, send: Part}"]


FICKLE = """
{behavior_tree: fickle, root: Act}
---
scenario: day
duration: 2
actors: [{id: a, brain: fickle, properties: {mood: 0}}]
expect: [{actor: a, always: self.mood < 1}]
explore: {may: [{actor: a, send: Poke}]}
"""


@pytest.mark.parametrize(
    ("mood", "found"),
    [(lambda calls: calls % 50 == 49, 1), (lambda calls: calls > 200, 1), (lambda calls: -calls, 0)],
    ids=["now and then", "from some run on", "harmlessly"],
)
def test_a_plugin_that_keeps_state_gets_a_warning_and_no_test(registry, mood, found):
    calls = []

    @registry.task
    def Act(ctx):
        calls.append(None)
        ctx.actor.mood = mood(len(calls))
        return True

    search = search_of(FICKLE, registry=registry)
    finds = list(filter(None, search.play(20)))
    assert [(find.body, "did not repeat" in find.story.explanation) for find in finds] == [(None, True)] * found
    assert [warning.code for warning in search.warnings] == ["unrepeatable-run"]
    assert len(calls) < 21 * 100


def test_ctrl_c_while_shrinking_keeps_that_find(monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(Shrinker, "_sooner", interrupt)
    faulty = texts("pump")[0]
    finds = []
    with pytest.raises(KeyboardInterrupt):
        finds.extend(filter(None, search_of(faulty).play(100)))
    [find] = finds
    assert not passes(faulty, find)


def test_what_is_inferred():
    text = """
state_tree: clerk
blackboard: {limit: 30}
states:
  - name: Desk
    tasks: [{sequence: [Stamp, Wait, {set: {self.stamps: 1}}, {send: {event: Done, to: =self}}]}]
    transitions:
      - {event: Bell, if: event.payload.rings > 2, to: Away}
      - {event: Letter, to: Away, do: [{log: =event.payload.sender}]}
      - {event: Done, to: Away}
      - {if: self.energy < limit or self.ill or self.stamps > 3 or self.energy > self.most, to: Away}
      - {if: "actor('boss').mood == 'sour'", to: Away}
  - name: Away
---
scenario: day
duration: 1
mocks: {Stamp: success, Wait: running}
actors:
  - {id: cleo, brain: clerk, properties: {energy: 80, most: 90, ill: false, stamps: 0}}
  - {id: boss, properties: {mood: fine}}
  - {id: cat}
expect: [{always: "actor('boss') != null"}]
"""
    assert search_of(text).inferred.splitlines() == [
        "explore:",
        "  may:",
        "    - {actor: cleo, send: Bell, payload: {rings: {between: [0, 3]}}}",
        "    - {actor: cleo, set: {self.energy: {between: [0, 80]}}}",
        "    - {actor: cleo, set: {self.ill: {one_of: [false, true]}}}",
        "    - {actor: boss, set: {self.mood: {one_of: [fine, sour]}}}",
        "    - {actor: cat, remove: true}",
        "  mocks: {Stamp: [failure, running]}",
    ]


SQUAD = """
{command: heal, target: actor, valid_target: target.health < 50}
---
{unit: medic, intents: {Intent.Heal: heal}}
---
{plan: care, batches: [{intent: Intent.Heal}]}
---
behavior_tree: captain
root:
  RunTacticalAssignmentPlan: {plan: care, assignee_sources: [SquadMembers], target_sources: [{Actors: {tags: [Hurt]}}]}
---
scenario: day
duration: 4
step: 0.5
until: actor('base').health == 0
actors:
  - {id: cap, brain: captain, squad: s}
  - {id: doc-1, unit: medic, squad: s}
  - {id: doc, tags: [Hurt], properties: {health: 100}}
  - {id: base, properties: {health: 100}}
expect:
  - description: The doc is seen to.
    actor: doc
    whenever: self.health < 50
    within: 2s
    that: self.health >= 50 or actor('doc-1').order != null
"""


def test_no_removal_is_inferred_that_could_only_break_the_scenario_itself():
    search = search_of(SQUAD)
    assert [line for line in search.inferred.splitlines() if "remove" in line] == ["    - {actor: doc, remove: true}"]
    assert not any(search.play(100))


LAMP = """
state_tree: lamp
states:
  - {name: Dark, tasks: [{wait: 1min}], transitions: [{event: Flip, to: Lit}]}
  - {name: Lit, transitions: [{event: Flip, to: Dark}]}
---
scenario: day
duration: 6
actors: [{id: a, brain: lamp, properties: {heat: 0}}]
explore: {may: [{actor: a, send: Flip}, {actor: a, set: {self.heat: {between: [0, 9]}}}]}
"""
PORTER = """
{command: rest, target: none, run: {wait: 1min}}
---
{unit: porter, commands: [rest]}
---
behavior_tree: porter
root: {reactive_sequence: [IsClear, {wait: 1min}]}
---
scenario: day
duration: 6
mocks: {IsClear: {results: [success], instant: true}}
actors: [{id: a, unit: porter, brain: porter}]
explore: {may: [{actor: a, order: {command: rest}}], mocks: {IsClear: [failure]}}
"""


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (LAMP, []),
        (LAMP.replace("brain: lamp", "brain: lamp, tick_interval: 0.3"), []),
        (PORTER, []),
        (PORTER.replace("{actor: a, order: {command: rest}}", ""), []),
        (LAMP.replace("event: Flip", "if: self.heat == 7"), ["state-loop"]),
    ],
    ids=["events", "events that pile up", "orders", "mocks", "its own"],
)
def test_only_what_a_tree_repeats_by_itself_is_a_trap(text, codes):
    search = search_of(text)
    assert not any(search.play(200))
    assert [warning.code for warning in search.warnings] == codes


def test_a_whenever_that_could_not_have_failed_is_told():
    lines = [
        "{actor: a, whenever: {event: Flop}, within: 1s, state: Lit}",
        "{actor: a, whenever: {event: Flip}, within: 7s, state: Lit}",
        "{actor: a, whenever: {event: Flip}, within: 1s, that: self.heat < 10}",
    ]
    search = search_of(f"{LAMP}expect: [{', '.join(lines)}]")
    assert not any(search.play(30))
    assert [entry.partition(": ")[2] for entry in search.untested] == lines[:2]
