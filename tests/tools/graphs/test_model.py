import networkx
import pytest

import treeai
from tests.tools.graphs.samples import GUARD, NPC, SQUAD
from treeai._assets.assets import library_of
from treeai._tools.graphs import draw, graph, shade


def text(*arguments, **options):
    return draw(graph(*arguments, **options), "text").decode()


def links(model, relation):
    edges = (edge for edge in model.edges(data="relation") if edge[2] == relation)
    return [(model.nodes[start]["label"], model.nodes[end]["label"]) for start, end, _ in edges]


def test_a_behavior_tree_shows_parameters_guards_and_modifiers(load):
    assets = load(GUARD)
    assert networkx.is_arborescence(graph(assets, "guard"))
    assert text(assets, "guard").splitlines() == [
        "guard: behavior_tree",
        "│    blackboard:",
        "│      home: [0, 0]",
        "│      intruder: null",
        "└─ reactive_selector",
        "   ├─ Flee: send(Help, payload: {to: =home, n: 1}) [while: self.health < 25]",
        "   ├─ Fight: sequence [while: intruder != null]",
        "   │  ├─ service log(looking) [every: 1s]",
        "   │  ├─ wait(1.5s) [timeout: 5s]",
        "   │  ├─ log(hit)",
        "   │  └─ Fail",
        "   └─ parallel",
        "      ├─ KeepRunning",
        "      └─ condition(time > 3)",
    ]


def test_states_nest_and_each_transition_carries_its_trigger(load):
    assert text(load(NPC), "npc").splitlines()[3:] == [
        "├─ if hurt → Heal",
        "├─ Calm: state  (start)",
        "│  ├─ on Alarm → Combat  (event)",
        "│  ├─ after 9s → Combat",
        "│  ├─ Idle: state  (start)",
        "│  │  ├─ wait(2)",
        "│  │  └─ on success → Calm/Move  (outcome)",
        "│  └─ Move: state",
        "├─ Combat: state [if: not hurt]",
        "│  └─ Move: state  (start)",
        "│     ├─ sequence",
        "│     │  ├─ Succeed",
        "│     │  └─ Fail",
        "│     └─ on Died → finish: failure  (event)",
        "└─ Heal: state",
    ]


def test_a_plan_goes_from_sources_through_batches_and_intents_to_commands(load):
    model = graph(load(SQUAD), "combat")
    assert links(model, "assignees") == [("SquadMembers", "combat")]
    assert links(model, "targets") == [("Actors", "Attack"), ("Context", "Intent.Hold")]
    assert links(model, "intent") == [("Attack", "Intent.Engage"), ("Intent.Hold", "Intent.Hold")]
    commands = [(d["label"], d["type"], d["modifiers"]) for d in model.nodes.values() if d["kind"] == "command"]
    assert commands == [
        ("archer", "shoot", ("if: unit.ammo > 0",)),
        ("archer", "melee", ()),  # it always applies, so the mapping of the parent tag is never asked
        ("swordsman", "melee", ()),
        ("archer", "hold", ()),
        ("swordsman", "hold", ()),
    ]


def test_a_plan_shows_the_values_that_it_is_given_and_the_policies_that_it_runs_under(load):
    assets = load("""
        plan: raid
        blackboard: {most: 2}
        batches: [{intent: A, max_assignments: =most}]
        ---
        behavior_tree: boss
        root: {RunTacticalAssignmentPlan: {plan: raid, with: {most: 3}, assignee_sources: [Context]}}
        ---
        capacity_policy: apart
        per: [team]
        ---
        capacity_policy: elsewhere
        ---
        {scenario: fight, duration: 1, policy: apart, actors: [{id: a, brain: boss}]}
        ---
        {scenario: peace, duration: 1, policy: elsewhere}
    """)
    model = graph(assets, "raid")
    assert (links(model, "with"), links(model, "capacity")) == ([("with", "raid")], [("apart", "raid")])
    assert "with(most: 3, given by: boss)" in text(assets, "raid")
    assert "apart: capacity_policy(per: [team], used by: fight)" in text(assets, "raid")


def test_an_expanded_plan_shows_each_command_once(load):
    assets = load(SQUAD)
    assert "strikes" not in text(assets, "combat")
    assert text(assets, "combat", expand=True).count("log(strikes)") == 1


def test_subtrees_are_expanded_only_on_request_and_only_once(load):
    assets = load(f"{NPC}---\nbehavior_tree: top\nroot: {{sequence: [{{subtree: npc}}, {{subtree: npc}}]}}")
    assert len(graph(assets, "top")) == 4
    assert len(graph(assets, "top", expand=True)) == 4 + len(graph(assets, "npc"))
    assert links(graph(assets, "top", expand=True), "calls") == [("subtree", "npc")] * 2


def test_an_inline_plan_is_drawn_with_its_batches(load):
    task = "{inline_plan: {batches: [{name: Go, intent: A}]}, assignee_sources: [Context]}"
    model = graph(load(f"behavior_tree: t\nroot: {{RunTacticalAssignmentPlan: {task}}}"), "t")
    assert links(model, "batch") == [("inline_plan", "Go")]


def test_without_a_name_the_graph_shows_which_assets_use_which(load):
    assert links(graph(load(SQUAD)), "uses") == [
        *[("skirmish", used) for used in ("squad", "pairs", "archer")],
        *[("squad", used) for used in ("combat", "Cheer")],
        *[("archer", used) for used in ("hold", "melee", "shoot")],
        *[("swordsman", used) for used in ("hold", "melee")],
    ]


def test_a_task_uses_the_assets_that_its_parameters_are_typed_to_name(load, registry):
    @registry.task
    def hatch(ctx, unit: str, kind: treeai.UnitName, mind: treeai.TreeName) -> None: ...

    nest = "behavior_tree: nest\nroot: {Hatch: {unit: metre, kind: imp, mind: guard}}"
    assets = load(f"{GUARD}---\nunit: imp\n---\nunit: metre\n---\n{nest}")
    assert links(graph(assets), "uses") == [("nest", "guard"), ("nest", "imp")]


def test_a_name_means_the_tree_before_other_kinds(load):
    assets = load(f"{GUARD}---\nunit: guard\n---\nunit: hold\n---\ncommand: hold\ntarget: none")
    assert text(assets, "guard").startswith("guard: behavior_tree")
    assert text(assets, "unit:guard") == "guard: unit\n"
    with pytest.raises(LookupError, match="'command:hold' or 'unit:hold'"):
        graph(assets, "hold")
    with pytest.raises(LookupError, match="Did you mean 'guard'"):
        graph(assets, "gaurd")


def test_shading_marks_the_nodes_states_transitions_and_batches_at_those_places(load):
    assets = load(f"{NPC}---{SQUAD}")
    chart, batch = library_of(assets).find("tree", "npc").chart, library_of(assets).find("plan", "combat").batches[0]
    places = {chart.find("Heal").at, chart.transitions[0].at, chart.nodes[0].at, batch.written.at}
    drawn = "".join(draw(shade(graph(assets, name), places), "text").decode() for name in ("npc", "combat"))
    marked = [line.strip("│├└─ ") for line in drawn.splitlines() if "unreached" in line]
    assert marked == [f"{part}  (unreached)" for part in ("if hurt → Heal", "wait(2)", "Heal: state", "Attack: batch")]


def test_commands_and_policies_that_are_written_in_python_are_drawn(load, registry):
    @registry.command(name="dance")
    class Dance(treeai.Command):
        def tick(self, ctx):
            return treeai.Status.RUNNING

    @registry.capacity_policy
    def pairs(ctx, target):
        return 2

    assets = load("unit: bard\nintents: {Party: dance}\n---\nplan: feast\nbatches: [{intent: Party}]")
    assert text(assets, "feast", expand=True).endswith("└─ Dance\n")
    assert text(assets, "pairs") == "pairs: capacity_policy\n"
