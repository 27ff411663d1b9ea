from types import SimpleNamespace

import pytest

from tests.systems.tactics.kit import enemy, orders, soldier, start

ARCHER = """
unit: archer
properties: {health: 1, ammo: 1}
intents:
  Intent: hold
  Intent.Engage:
    - {source_tag: Source.Mission, command: attack, variant: 1}
    - {if: unit.ammo > 0, command: attack}
"""


def answering(answer, **attributes):
    return SimpleNamespace(resolve_intent=lambda unit, intent, source_tag: answer, **attributes)


@pytest.mark.parametrize(
    ("source_tag", "ammo", "order"),
    [("source.mission.Rescue", 1, "attack (variant 1) orc"), ("Source.Enemy", 1, "attack orc"), ("Source", 0, "hold")],
)
def test_the_first_mapping_that_applies_wins_and_a_parent_intent_comes_last(make, source_tag, ammo, order):
    world = make(ARCHER)
    soldier(world, "a", unit="archer", properties={"ammo": ammo}), enemy(world, "orc")
    start(world, targets=[{"Actors": {"team": "red"}, "source_tag": source_tag}])
    assert orders(world) == {"a": order}


@pytest.mark.parametrize("first", range(5))
def test_the_body_is_asked_then_components_then_listed_resolvers_then_mappings(make, registry, first):
    body, one, two, listed = (("attack", rank + 1) if rank >= first else None for rank in range(4))
    registry.resolver(lambda unit, intent, source_tag: listed, name="Listed")
    world = make("{unit: elite, properties: {health: 1}, resolvers: [Listed], intents: {Intent.Engage: attack}}")
    a = soldier(world, "a", unit="elite", body=answering(body), components=[object(), answering(one), answering(two)])
    enemy(world, "orc")
    start(world)
    assert a.order.variant == (first + 1) % 5


@pytest.mark.parametrize("answer", ["no_such_command", 7, ("attack", "x")])
def test_an_invalid_answer_is_skipped_with_a_diagnostic(make, answer):
    world = make()
    soldier(world, "a", components=[answering(answer)]), enemy(world, "orc")
    start(world)
    assert orders(world) == {"a": "attack orc"}
    assert "a resolver of a was skipped" in world.diagnostics[0].message


def test_there_is_no_second_try_when_the_first_answer_is_rejected(make):
    world = make()
    soldier(world, "a", components=[answering("ritual")]), enemy(world, "orc")
    stop = start(world).evaluation.why("a")
    assert (orders(world), stop.stage) == ({}, "command")
    assert "not cancelable" in stop.reason


def test_a_resolver_is_asked_once_for_each_source_tag_and_once_without(make):
    asked = []
    world = make()
    soldier(world, "a", components=[SimpleNamespace(resolve_intent=lambda unit, *question: asked.append(question))])
    enemy(world, "orc"), enemy(world, "ogre")
    start(world, targets=[{"Actors": {"team": "red"}, "source_tag": tag} for tag in ("A", "B")])
    assert asked == [("Intent.Engage", "A"), ("Intent.Engage", "B"), ("Intent.Engage", None)]
