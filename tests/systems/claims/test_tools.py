"""Pools in the loader, the editors, the graphs, `treeai explain` and the page."""

from pathlib import Path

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
from treeai._trace.replay.page import write_page

PROJECT = """\
pool: melee
capacity: 2
---
pool: voice
rest: 3s
---
behavior_tree: orc
blackboard: {foe: null}
root:
  reactive_selector:
    - {name: Taunt, max_runs: 1, claim: voice, Fail: }
    - {name: Swing, claim: {pool: melee, target: hero, into: foe}, KeepRunning: }
    - {if: "room('melee', 'hero') == 0 and foe == null", KeepRunning: }
---
plan: press
batches: [{intent: Intent.Engage, pool: melee}]
---
{command: hit, target: actor}
---
{unit: grunt, intents: {Intent.Engage: hit}}
---
scenario: brawl
step: 1
duration: 2
actors: [{id: hero}, {id: a, brain: orc}, {id: "<b>", brain: orc}, {id: c, brain: orc}, {id: d, brain: orc}]
"""
REFUSAL = "Swing was refused by its claim: melee on hero is full (2 of 2): a, <b>; second in line"


def analysis_of(text):
    return analyze({"a.yaml": text}, treeai.Registry())


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("claim: voice", "claim: vioce", 11, "Did you mean 'voice'?"),
        ("room('melee'", "room('mele'", 13, "Did you mean 'melee'?"),
        ("into: foe", "into: fo", 12, "Did you mean 'foe'?"),
        ("into: foe", "into: foe, cost: -1", 12, "-1"),
        ("Engage, pool: melee", "Engage, pool: mele", 16, "Did you mean 'melee'?"),
        ("capacity: 2", "per: [intent]", 2, "team"),
        ("claim: voice", "claim: [voice, melee]", 11, "a node has one claim"),
    ],
)
def test_a_mistake_is_found(old, new, line, words):
    assert analysis_of(PROJECT).diagnostics == ()
    [found] = [one for one in analysis_of(PROJECT.replace(old, new)).diagnostics if one.severity == "error"]
    assert (found.location.line, words in found.message) == (line, True)


def test_the_schema_accepts_it():
    schema = schemas(catalog_of(treeai.Registry()))["asset.schema.json"]
    for document in yaml.safe_load_all(PROJECT):
        jsonschema.validate(document, schema)


@pytest.mark.parametrize(
    ("address", "old"),
    [("pool:melee", "melee"), ("pool:voice", "voice"), ("key:orc.foe", "foe"), ("actor:hero", "hero")],
)
def test_a_rename_reaches_every_use(address, old):
    analysis = analysis_of(PROJECT)
    result = rename(analysis, symbol_at(analysis.index, address), "other")
    assert result.texts == {"a.yaml": PROJECT.replace(old, "other")}


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("claim: voice", "claim: |", {"melee", "voice"}),
        ("{pool: melee, t", "{pool: |, t", {"melee", "voice"}),
        ("Engage, pool: melee", "Engage, pool: |", {"melee", "voice"}),
        ("room('melee'", "room('|'", {"melee", "voice"}),
        ("pool: melee, target: hero, into: foe", "|", {"into", "cost"}),
        ("'hero')", "'|')", {"hero"}),
        ("into: foe", "into: |", {"foe"}),
        ("target: hero", "target: {|}", {"Actors", "Query"}),
        ("rest: 3s", "|", {"rest", "per", "capacity"}),
    ],
)
def test_completion(old, new, wanted):
    text = PROJECT.replace(old, new)
    options = Completer(analysis_of(PROJECT)).at("a.yaml", text.replace("|", ""), text.index("|")).options
    assert wanted <= {option.name for option in options}


def test_graphs_and_diffs_show_claims(write, treeai_cli):
    write(PROJECT, "old.yaml")
    write(PROJECT.replace("capacity: 2", "capacity: 5").replace("into: foe", "into: foe, cost: 2"), "new.yaml")
    assert "claim: voice" in treeai_cli("graph", "--assets", "old.yaml", "orc").output
    assert "pool: melee" in treeai_cli("graph", "--assets", "old.yaml", "press").output
    difference = treeai_cli("diff", "old.yaml", "new.yaml").output
    assert "2 → 5" in difference and "cost: 2" in difference
    graph = treeai.graph(treeai.load("old.yaml"))
    uses = {tuple(graph.nodes[end]["label"] for end in edge) for edge in graph.edges()}
    assert {("orc", "melee"), ("press", "melee")} <= uses


@pytest.fixture
def recording(write, treeai_cli):
    assert treeai_cli("run", write(PROJECT), "--record", "brawl.rec").exit_code == 0
    return "brawl.rec"


@pytest.mark.parametrize("run", ["assets.yaml", "brawl.rec"])
def test_explain_names_the_holders_and_the_place_in_line(recording, treeai_cli, run):
    output = treeai_cli("explain", run, "--at", 1, "--actor", "d").output
    assert REFUSAL in output
    assert "voice is full (1 of 1): 1 resting for 2s more; third in line" in output
    assert "d is in line for the pool melee on hero: 2 of 2 taken; held by a, <b>; in line: c, d" in output


def test_the_page_shows_the_holders_and_the_line(recording, browser, tmp_path):
    write_page(recording, tmp_path / "brawl.html")
    page = browser.new_page()
    errors = []
    page.on("pageerror", errors.append)
    page.goto(f"{(tmp_path / 'brawl.html').as_uri()}#t=1&actor=hero")
    page.wait_for_selector(".why.pool")
    rows = ["◆a holds room", "◆<b> holds room", "◇c is number 1 in line", "◇d is number 2 in line"]
    assert (page.locator(".why.pool li").all_inner_texts(), errors) == (rows, [])
    page.close()


def test_a_plan_says_who_holds_its_pool(write, treeai_cli):
    case = write((Path(__file__).parents[2] / "cases/valid/claims_with_a_plan.yaml").read_text(encoding="utf-8"))
    assert treeai_cli("run", case, "--record", "a.rec", "--report", "a.html").exit_code == 0
    output = treeai_cli("explain", "a.rec", "--at", 0, "--actor", "right").output
    assert "reach on knight is full (it takes 2): 1 assigned by this plan; rex" in output
    assert "knight for the pool reach: 2 of 2, 1 held by rex" in treeai_cli("explain", "a.rec", "--at", 0).output
    output = treeai_cli("explain", case, "--at", 0, "--actor", "right", "--set", "pool.reach.capacity=3").output
    assert "right holds room in the pool reach on knight: 3 of 3 taken" in output


@pytest.mark.parametrize(
    ("root", "warns"),
    [
        ("""{if: "room('p') > 0", claim: p, wait: 1}""", True),
        ("""{while: "self.keen and room('p', self)", sequence: [{claim: {pool: p, target: =self}, wait: 1}]}""", True),
        ("""{sequence: [{condition: "room('p') >= 1"}, {claim: p, wait: 1}]}""", True),
        ("""{selector: [{condition: "room('p') >= 1"}, {claim: p, wait: 1}]}""", False),
        ("""{sequence: [{claim: p, wait: 1}, {condition: "room('p') > 0"}]}""", False),
        ("""{if: "room('p') > 0 or self.keen", claim: p, wait: 1}""", False),
        ("""{if: "room('p') > 1", claim: p, wait: 1}""", False),
        ("""{if: "room('q') > 0", claim: p, wait: 1}""", False),
        ("""{if: "room('p') > 0", claim: {pool: p, target: =self}, wait: 1}""", False),
        ("""{if: "room('p', self) > 0", claim: {pool: p, target: Actors}, wait: 1}""", False),
        ("""{if: "room('p') > 0", claim: p, wait: 1}  # treeai: ignore[no-effect]""", False),
    ],
)
def test_asking_for_room_before_a_claim_draws_a_warning(root, warns):
    found = analysis_of(f"pool: p\n---\npool: q\n---\nbehavior_tree: t\nroot: {root}\n").diagnostics
    assert [(one.location.line, "never gets in line" in one.message) for one in found] == [(6, True)] * warns
