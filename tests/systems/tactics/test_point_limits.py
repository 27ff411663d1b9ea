"""A `Grid` or a `Ring` has up to 100,000 points."""

import pytest

import treeai
from tests.systems.tactics.kit import MOVE, soldier, start

TREE = """
behavior_tree: leader
root:
  RunTacticalAssignmentPlan:
    inline_plan: {batches: [{intent: Intent.Move}]}
    assignee_sources: [SquadMembers]
    target_sources:
      - %s
"""


@pytest.mark.parametrize(
    "source",
    [
        "Grid: {radius: 158}",
        "Grid: {radius: 1, spacing: 0.001}",
        "Grid: {radius: 1.0e+300, spacing: 1.0e-300}",
        "Grid: {radius: 500, around: =self.position}",
        "Query: {generate: {Grid: {radius: 500}}, budget: 10}",
        "Ring: {radius: 1, count: 100001}",
    ],
)
def test_too_many_constant_points_are_refused_at_load(make, source):
    with pytest.raises(treeai.AssetError, match=r"100,?000") as refusal:
        make(TREE % source)
    [diagnostic] = refusal.value.diagnostics
    assert diagnostic.location.line == 7


@pytest.mark.parametrize("source", ["Grid: {radius: 157}", "Ring: {radius: 1, count: 100000}"])
def test_as_many_points_as_the_limit_allows_are_taken(make, source):
    world = make(TREE % f"Query: {{generate: {{{source}}}, budget: 10}}")
    soldier(world, "s", brain="leader")
    world.tick(1)
    assert (len(world.tactics.sessions), world.diagnostics) == (1, [])


def test_a_constant_grid_from_python_is_refused_as_its_session_opens(make):
    world = make()
    with pytest.raises(treeai.AssetError, match="100,000"):
        start(world, MOVE, targets=[{"Grid": {"radius": 1000}}])
    assert not world.tactics.sessions


@pytest.mark.parametrize("source", [{"Grid": {"radius": "=self.size"}}, {"Ring": {"radius": 1, "count": "=self.size"}}])
def test_too_many_computed_points_give_nothing_and_a_warning(make, source):
    world = make()
    world.actor("lead").size = 10**9
    unit = soldier(world, "s")
    start(world, MOVE, targets=[source, {"Targets": [{"position": [7, 7]}]}])
    [warning] = world.diagnostics
    assert "100000" in warning.message.replace(",", "")
    assert unit.order.target.position == (7, 7)
