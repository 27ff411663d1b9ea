"""Senses as text: mistakes, renames, completions, schemas and graphs."""

import jsonschema
import pytest
import yaml

import treeai
from treeai._assets.loading.analysis import analyze
from treeai._assets.registry import catalog_of
from treeai._assets.schemas import schemas
from treeai._editing.addresses import symbol_at
from treeai._editing.completion import Completer
from treeai._editing.rename import rename

PROJECT = """\
senses: eyes
sight: {range: 10}
levels: {Wary: 0.3, Alert: 1}
---
senses: keen
extends: eyes
sight: {cone: 90}
levels: {Alert: 0.8}
---
senses: eyes
unit: watchman
---
state_tree: watch
states:
  - name: Calm
    tasks: [{set: {self.senses: eyes}}]
    transitions:
      - {event: Sense.Level.Alert, to: Fight}
      - {event: Sense.Heard, if: "contact().level in ['Alert', 'Wary'] and self.senses == 'eyes'", to: Fight}
  - name: Fight
    tasks: [{send: {event: Look, to: {Contacts: {level: Alert}}}}]
---
scenario: night
duration: 1
actors: [{id: guard, senses: eyes, brain: watch}]
"""


def analysis_of(text):
    return analyze({"a.yaml": text}, treeai.Registry())


def test_a_unit_has_senses_wherever_the_key_stands(load, registry):
    assets = load(PROJECT)
    assert (assets.names("senses"), assets.names("unit"), assets.warnings) == (["eyes", "keen"], ["watchman"], ())
    assert treeai.World(assets).spawn(unit="watchman").senses == "eyes"
    validator = jsonschema.Draft7Validator(schemas(catalog_of(registry))["asset.schema.json"])
    assert all(map(validator.is_valid, yaml.safe_load_all(PROJECT)))
    assert not validator.is_valid({"senses": "eyes", "sight": {"cone": 90}})


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("extends: eyes", "hold: 1", 7, "missing the key 'range'"),
        ("{range: 10}", "{range: 10, lose_range: 8}", 2, "cannot be less than 'range'"),
        ("cone: 90", "cone: 400", 7, "from 0 to 360"),
        ("range: 10", "range: =candidate.size", 2, "candidate"),
        ("Alert: 0.8", "Alert: 80", 8, "from 0 to 1"),
        ("Alert: 0.8", "ALERT: 0.8", 8, "duplicate level"),
        ("Alert: 0.8", "Red.Alert: 0.8", 8, "cannot have a dot"),
        ("extends: eyes", "extends: keen", 6, "these senses form a cycle"),
        ("senses: eyes\nunit", "senses: eye\nunit", 10, "unknown senses 'eye'. Did you mean 'eyes'?"),
        ("self.senses: eyes", "self.senses: eye", 16, "unknown senses 'eye'"),
        ("Level.Alert", "Level.Alrt", 18, "no senses define the level 'Alrt'. Did you mean 'Alert'?"),
        ("Level.Alert", "Level.Panic", 18, "no senses define the level 'Panic'. Expected 'Alert' or 'Wary'"),
        ("'Wary']", "'Weary']", 19, "no senses define the level 'Weary'"),
        ("level: Alert", "level: Panic", 21, "no senses define the level 'Panic'"),
        ("Sense.Heard", "Sense.Haerd", 19, "Did you mean 'Sense.Heard'?"),
    ],
)
def test_a_mistake_is_found(old, new, line, words):
    [found] = analysis_of(PROJECT.replace(old, new)).diagnostics
    assert (found.location.line, words in found.message) == (line, True), found


@pytest.mark.parametrize(("address", "new"), [("senses:eyes", "sight_a"), ("level:Alert", "Alarmed")])
def test_a_rename_reaches_every_use(address, new):
    analysis = analysis_of(PROJECT)
    result = rename(analysis, symbol_at(analysis.index, address), new)
    assert result.texts == {"a.yaml": PROJECT.replace(address.partition(":")[2], new)}


@pytest.mark.parametrize(
    ("old", "new", "wanted", "unwanted"),
    [
        ("cone: 90", "|", {"gain", "if", "lose_range"}, {"hold"}),
        ("senses: eyes\nunit", "senses: |\nunit", {"eyes", "keen"}, {"watchman"}),
        ("self.senses: eyes", "self.senses: |", {"eyes", "keen"}, {"watchman"}),
        ("Sense.Heard", "|", {"Sense.Lost", "Sense.Level.Wary"}, set()),
        ("contact().level", "contact().|", {"awareness", "age"}, {"team"}),
        ("'Wary']", "'|']", {"Wary", "Alert"}, set()),
        ("level: Alert", "level: |", {"Wary", "Alert"}, set()),
    ],
)
def test_completion(old, new, wanted, unwanted):
    text = PROJECT.replace(old, new)
    options = Completer(analysis_of(PROJECT)).at("a.yaml", text.replace("|", ""), text.index("|")).options
    assert {option.name for option in options} & (wanted | unwanted) == wanted


def test_graphs_and_diffs_show_senses(write, treeai_cli):
    write(PROJECT, "old.yaml")
    write(PROJECT.replace("cone: 90", "cone: 45"), "new.yaml")
    assert "cone: 90" in treeai_cli("graph", "--assets", "old.yaml", "keen").output
    assert "cone: 45" in treeai_cli("diff", "old.yaml", "new.yaml").output
    graph = treeai.graph(treeai.load("old.yaml"))
    uses = {tuple(graph.nodes[end]["label"] for end in edge) for edge in graph.edges()}
    assert {("watchman", "eyes"), ("night", "eyes")} <= uses
