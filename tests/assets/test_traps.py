"""The traps that a load warns of, each beside the near cases that must stay silent."""

import pytest

import treeai
from treeai._core.diagnostics.typos import Spellings

WRITERS = """
command: hold
target: none
---
unit: grunt
tags: [Role.Fighter]
properties: {health: 50, max_speed: 2}
intents: {Hold: hold}
---
behavior_tree: writer
root:
  sequence:
    - send: Alert.Loud
    - set: {self.morale: 1, self.tags: [Wounded], self.team: "='rebels' if time else 'guards'"}
---
scenario: s
duration: 1
actors: [{id: a, team: raiders, tags: [Leader], properties: {armor: 1}}]
timeline: [{at: 0, actor: a, send: Retreat}]
---
"""


@pytest.fixture
def warnings_of(registry):
    return lambda text: treeai.load_text({"a.yaml": text}, registry=registry).warnings


@pytest.fixture
def codes_of(warnings_of):
    return lambda text: [warning.code for warning in warnings_of(text)]


def tree(node):
    return f"behavior_tree: t\nroot: {node}"


def condition(text):
    return tree(f'{{condition: "{text}"}}')


def source(text):
    return tree(f"{{send: {{event: Hi, to: {text}}}}}")


@pytest.mark.parametrize(
    ("text", "kind", "typo", "meant"),
    [
        ("state_tree: t\nstates: [{name: A, transitions: [{event: Alret, to: A}]}]", "event", "Alret", "Alert"),
        ("state_tree: t\nstates: [{name: A, defer: [Retraet]}]", "event", "Retraet", "Retreat"),
        (tree("{wait_for: Alert.Luod}"), "event", "Alert.Luod", "Alert.Loud"),
        (tree("{wait_for: {event: AlertLoud}}"), "event", "AlertLoud", "Alert.Loud"),
        (tree("{wait_for: Tactics.Availble}"), "event", "Tactics.Availble", "Tactics.Available"),
        ("state_tree: t\ntasks: [{condition: \"has_tag(event.tag, 'Alret')\"}]", "event", "Alret", "Alert"),
        (source("{Actors: {tags: [Leadr]}}"), "tag", "Leadr", "Leader"),
        (source("{SquadMembers: {role: Role.Figther}}"), "tag", "Role.Figther", "Role.Fighter"),
        (condition("has_tag(actor('a'), 'Wonded')"), "tag", "Wonded", "Wounded"),
        (condition("'Wonded' in self.tags"), "tag", "Wonded", "Wounded"),
        (source("{Actors: {team: raider}}"), "team", "raider", "raiders"),
        (source("{Actors: {team: others}}"), "team", "others", "other"),
        (condition("self.team == 'Raiders'"), "team", "Raiders", "raiders"),
        (condition("self.team in ['raiders', 'rebles']"), "team", "rebles", "rebels"),
        (condition("self.helth < 2"), "property", "helth", "health"),
        (condition("actor('a').maxSpeed"), "property", "maxSpeed", "max_speed"),
        (condition("self.moralle"), "property", "moralle", "morale"),
        (condition("has_property(self, 'armour')"), "property", "armour", "armor"),
        (tree("{log: =self.positon}"), "property", "positon", "position"),
        ("command: c\ntarget: actor\nscore: -target.helth", "property", "helth", "health"),
    ],
)
def test_a_typo_of_a_label_is_pointed_at(warnings_of, text, kind, typo, meant):
    [warning] = warnings_of(WRITERS + text)
    assert warning.code == f"misspelled-{kind}"
    assert warning.message.endswith(f"'{typo}'. Did you mean '{meant}'?")
    assert warning.source_line[warning.location.column - 1 :].startswith(typo)


@pytest.mark.parametrize(
    "text",
    [
        tree("{wait_for: alert}"),
        tree("{wait_for: Alert.Quiet}"),
        tree("{wait_for: Damaged}"),
        tree("{wait_for: Leadr}"),  # like a tag, but like no event
        condition("self.stamina < self.wealth"),
        condition("has_tag(self, 'role')"),
        condition("'self.helth' == 'raider'"),
        tree("{sequence: [{set: {self.helth: 1}}, {condition: self.helth}]}"),
        "behavior_tree: t\nblackboard: {cue: Alerts}\nroot: {parallel: [{wait_for: Alerts}, {send: =cue}]}",
        "behavior_tree: t\nshared: {helth: 1}\nroot: {condition: shared.helth}",
        "state_tree: t\ntasks: [{condition: event.payload.armour}]",
    ],
)
def test_a_label_that_is_written_or_only_unknown_is_silent(codes_of, text):
    assert codes_of(WRITERS + text) == []


def test_what_the_games_python_names_may_be_written_by_it(codes_of, registry):
    text = WRITERS + tree("{sequence: [{condition: self.moral}, {wait_for: Alerts}]}")
    assert codes_of(text) == ["misspelled-property", "misspelled-event"]

    @registry.task
    def preach(ctx) -> None:
        ctx.actor.moral = True
        ctx.send("Alerts.All")

    assert codes_of(text) == []


def test_a_team_that_a_games_task_is_given_may_be_read_or_written(codes_of, registry):
    @registry.task
    def muster(ctx, team: str) -> None: ...

    assert codes_of(WRITERS + tree("{Muster: {team: raidrs}}")) == ["misspelled-team"]
    both = "{sequence: [{Muster: {team: rebel}}, {condition: self.team == 'rebel'}]}"
    assert codes_of(WRITERS + tree(both)) == []


@pytest.mark.parametrize(
    "pair",
    "wood/food Phase2/Phase3 team_a/team_b Unlock/Lock min_hp/max_hp Heal/Hear Charge/Charged Wave12/Wave21".split(),  # noqa: SIM905
)
def test_similar_words_are_no_typos(pair):
    one, other = pair.split("/")
    assert Spellings([one]).meant(other) is Spellings([other]).meant(one) is None


def state(body, other=""):
    return f"state_tree: t\nstates:\n  - {{name: A, {body}}}\n  - {{name: B}}\n{other}"


LATER = "transitions: [{after: 3s, to: B}]"


@pytest.mark.parametrize(
    "text",
    [
        state(f"tasks: [{{log: hi}}], {LATER}"),
        state("tasks: [{sequence: [Succeed, {log: hi}]}], transitions: [{event: Go, delay: 1s, to: B}]"),
        state("tasks: [Succeed], transitions: [{outcome: success, after: =time + 1, to: B}]"),
        state(f"tasks: [Succeed, {{background: true, KeepRunning: }}], {LATER}"),
        state(f"tasks: [Succeed, KeepRunning], complete: any, {LATER}"),
        state(f"tasks: [{{subtree: bark}}], {LATER}", "---\nbehavior_tree: bark\nroot: {log: hi}"),
        state(f"states: [{{name: Only, tasks: [Succeed]}}], {LATER}"),
    ],
)
def test_a_state_that_completes_before_its_timer(codes_of, text):
    assert codes_of(text) == ["instant-state"]


@pytest.mark.parametrize(
    "text",
    [
        state(f"tasks: [{{log: hi, background: true}}], {LATER}"),
        state(f"tasks: [Succeed, {{wait: 5s}}], {LATER}"),
        state(f"tasks: [{{log: hi, repeat: forever}}], {LATER}"),
        state(f"tasks: [{{subtree: \"='t'\"}}], {LATER}"),
        state(f"tasks: [Succeed], states: [{{name: Child}}], {LATER}"),
        state("tasks: [Succeed], transitions: [{after: 0, to: B}]"),
        state("tasks: [Succeed], transitions: [{outcome: success, delay: 3s, to: B}]"),
        state("tasks: [Succeed], transitions: [{outcome: any, do: [Succeed]}, {after: 3s, to: B}]"),
        state(f"states: [{{name: X, tasks: [Succeed], transitions: [{{outcome: any, to: Y}}]}}, {{name: Y}}], {LATER}"),
    ],
)
def test_a_state_that_can_last_is_silent(codes_of, text):
    assert codes_of(text) == []


@pytest.mark.parametrize(("mapped", "codes"), [("swing", ["not-cancelable"]), ("[swing, jab]", [])])
def test_an_intent_that_leads_only_to_commands_that_no_plan_gives(warnings_of, mapped, codes):
    warnings = warnings_of(
        "command: swing\ntarget: none\ncancelable: false\n---\ncommand: jab\ntarget: none\n---\n"
        f"unit: u\nintents: {{Fight: {mapped}}}\n---\nplan: p\nbatches: [{{intent: Fight.Close}}]"
    )
    assert [warning.code for warning in warnings] == codes
    assert all("'swing'" in warning.message and "uninterruptible" in warning.message for warning in warnings)


@pytest.mark.parametrize(("alias", "crosses"), [("stats", True), ("stat", False)])
def test_an_anchor_of_an_earlier_asset(warnings_of, alias, crosses):
    with pytest.raises(treeai.AssetError) as raised:
        warnings_of(f"unit: a\nproperties: &stats {{health: 1}}\n---\nunit: b\nproperties: *{alias}")
    [error] = raised.value.diagnostics
    assert error.location.line == 5
    assert ("anchors end at '---'" in error.message) == ("'extends'" in error.message) == crosses
