"""What if says that nothing differs only if both worlds end alike, and always says so after a rename."""

import io
import json
import random
import re
from collections import Counter
from contextlib import suppress

import pytest

import treeai
from treeai._assets.assets import library_of
from treeai._assets.loading.analysis import analyze
from treeai._editing.rename import rename
from treeai._editing.rename_record import recorded
from treeai._language.yaml.edits.splices import Refused
from treeai._scenarios.play import Play
from treeai._tools.studio.what_if.comparison import Baseline, finished

PROJECT = """\
state_tree: captain
blackboard: {foes: 0, sight: 12, last: null}
shared: {alarms: 0}
evaluators:
  - {CountActors: {team: red, within: =sight, into: foes}, every: 1}
states:
  - name: Calm
    tasks: [{wait: 30}]
    transitions:
      - {if: foes > 0, to: Fight}
      - {event: Horn, to: Fight}
  - name: Fight
    tasks:
      - set: {shared.alarms: =shared.alarms + 1, last: =self.id}
      - RunTacticalAssignmentPlan:
          plan: defend
          assignee_sources: [SquadMembers]
          target_sources: [{Actors: {team: red}}]
    transitions:
      - {after: 40, to: Calm}
      - {if: foes == 0, delay: 20, to: Calm}
---
plan: defend
reevaluation_interval: 2
blackboard: {zeal: 1}
batches:
  - {name: Charge, intent: Intent.Engage, score_adjustment: zeal}
---
command: strike
target: actor
blackboard: {reach: 2}
score: -distance(unit, target)
run:
  sequence:
    - MoveTo: {to: =target, within: =reach}
    - Attack: {target: =target}
---
capacity_policy: pairs
max_assignees_per_target: 2
---
unit: knight
tags: [Foe.Armed]
properties: {health: 90, speed: 3, range: 3, damage: 7, accuracy: 0.8}
intents: {Intent.Engage: strike}
---
unit: raider
properties: {health: 30, speed: 2, range: 2, damage: 4, accuracy: 0.5}
---
behavior_tree: hunter
blackboard: {victim: null, kind: null}
root:
  selector:
    - {if: self.health < 10, cooldown: 50, Howl: {pitch: =kind}}
    - sequence:
        - FindNearest: {tags: [Foe.Armed], into: victim}
        - set: {kind: =self.unit, self.mark: =victim.id}
        - {MoveTo: {to: =victim, within: 2}, timeout: 25}
        - Attack: {target: =victim}
    - wait: 3
---
task: Howl
parameters: {pitch: any}
---
behavior_tree: horde
blackboard: {waves: [2, 1], pause: 2}
root:
  sequence:
    - for_each:
        in: =waves
        as: size
        do:
          sequence:
            - Spawn: {unit: raider, brain: hunter, team: red, count: =size, scatter: 3}
            - subtree: {tree: rest, with: {span: =pause}}
    - {send: {event: Horn, to: cap, payload: {loud: 5}}, max_runs: 1}
    - {wait: 60, chance: 0.9}
---
behavior_tree: rest
blackboard: {span: 1}
root: {wait: =span}
---
scenario: siege
seed: 4
step: 0.5
duration: 7
policy: pairs
shared: {alarms: 0}
mocks: {Howl: success}
actors:
  - {id: cap, brain: captain, squad: one, team: blue}
  - {id: ann, unit: knight, squad: one, team: blue, position: [2, 1]}
  - {id: bob, unit: knight, squad: one, team: blue, position: [1, 4]}
  - {id: rock, tags: [Foe.Still], position: [5, 5], properties: {health: 70}}
  - {id: gate, brain: horde, position: [11, 2]}
timeline:
  - {at: 6, spawn: {id: late, brain: rest, position: [30, 30]}}
  - {at: 7, actor: bob, order: {command: strike, target: rock, queue: true}}
metrics:
  seen: {actor: cap, value: foes}
expect:
  - {at: 1, actor: cap, state: Calm}
  - {at: 3, actor: cap, that: foes > 9 or shared.alarms > 9}
"""
WORDS = {"red": "blue", "Armed": "Still", "Horn": "Drum", "<": ">", ">": "<", "sequence": "selector", "ann": "rock"}
WORDS |= {"true": "false", "+": "-", "one": "two", "self.id": "self.team", "=victim": "=self"}
DEFINITIONS = {"assets", "shapes", "defaults"}  # the parts of a save that copy the assets


@pytest.fixture
def baseline(registry):
    registry.add_plugin("treeai.sandbox")
    return Baseline(treeai.load_text({"ai.yaml": PROJECT}, registry=registry))


def says_nothing_differs(baseline, assets):
    (name,) = assets.names("scenario")
    report = finished(baseline.compare(assets, name))
    assert (report["verdict"] == "same") == ("Nothing differs" in report["headline"])
    return report["verdict"] == "same"


def final_save(assets, leaving_out):
    file = io.StringIO()
    with Play(library_of(assets).find("scenario", "siege"), assets) as play:
        with suppress(treeai.Error):
            list(play.ticks())
        play.world.save(file)
    return json.loads(file.getvalue(), object_hook=lambda data: {k: v for k, v in data.items() if k not in leaving_out})


def edited(draws):
    """The project with another number or word, or without a line; and whether nodes may have moved."""
    if draws.random() < 0.15:
        line = draws.choice(list(re.finditer(r"(?m)^ +- .*\n", PROJECT)))
        return PROJECT[: line.start()] + PROJECT[line.end() :], True
    words = "|".join(rf"(?<!\w){re.escape(word)}(?!\w)" for word in WORDS)
    found = draws.choice(list(re.finditer(rf"\b\d+(\.\d+)?\b|{words}", PROJECT)))
    new = WORDS.get(found[0]) or f"{float(found[0]) + draws.choice([1, -1, 0.001, 10]):g}"
    return PROJECT[: found.start()] + new + PROJECT[found.end() :], found[0] == "sequence"


def random_edits(baseline, registry, seeds):
    """Check one edit for each seed. Gives how often the saves were alike, and how often What if said so."""
    counts = Counter()
    layouts = (DEFINITIONS | {"sha256"}, DEFINITIONS | {"sha256", "nodes", "shape"})
    before = [final_save(baseline.assets, leaving_out) for leaving_out in layouts]
    for seed in seeds:
        text, has_moved = edited(random.Random(seed))
        try:
            assets = treeai.load_text({"ai.yaml": text}, registry=registry)
        except treeai.AssetError:
            continue
        is_alike = final_save(assets, layouts[has_moved]) == before[has_moved]
        says_so = says_nothing_differs(baseline, assets)
        assert is_alike or not says_so, (seed, set(text.splitlines()) ^ set(PROJECT.splitlines()))
        counts[is_alike, says_so] += 1
    return counts


@pytest.mark.slow
def test_nothing_differs_only_if_the_final_saves_are_alike(baseline, registry):
    counts = random_edits(baseline, registry, range(60))
    assert counts[False, False] >= 20 and counts[True, True] >= 5


@pytest.mark.slow
def test_nothing_differs_after_any_rename(baseline, registry):
    analysis = analyze({"ai.yaml": PROJECT}, registry)
    kinds = set()
    for symbol in analysis.index.symbols:
        try:
            result = rename(analysis, symbol, "bandit")
        except Refused:
            continue
        texts = result.texts | recorded(analysis, result, "bandit", "renames.yaml")
        assets = treeai.load_text(texts, registry=registry)
        report = finished(baseline.compare(assets, *assets.names("scenario")))
        assert (report["verdict"], report["notes"]) == ("same", []), (symbol, report["difference"], report["ending"])
        assert report["after"]["error"] is None
        kinds.add(symbol.kind)
    assert kinds >= {"tree", "plan", "command", "unit", "capacity_policy", "scenario", "task", "state", "key", "shared"}
