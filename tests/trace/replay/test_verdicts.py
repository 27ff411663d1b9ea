"""What the page says of a unit's order, or of its lack of one."""

import pytest

import treeai
from treeai._trace.replay.page import write_page

SQUAD = """
behavior_tree: chief
root:
  RunTacticalAssignmentPlan:
    inline_plan: {reevaluation_interval: 1, batches: BATCHES}
    assignee_sources: [SquadMembers]
    target_sources: [{Formation: {}}]
---
{command: march, target: location, run: RUN}
---
{unit: soldier, intents: {Intent.Move: march}}
"""
MOVE = "{name: Move, intent: Intent.Move}"
REFUSING = "{name: Never, intent: Intent.Move, if: 1 > 2}, {name: Many, intent: Intent.Move, min_assignments: 5}"


@pytest.fixture
def squad(load):
    def squad(batches, run="KeepRunning"):
        world = treeai.World(load(SQUAD.replace("BATCHES", f"[{batches}]").replace("RUN", run)))
        world.spawn("chief", brain="chief", squad="a", position=(10, 10))
        world.spawn("ann", unit="soldier", squad="a", position=(0, 0))
        return world

    return squad


def story(show, world):
    viewer = show(world, ticks=3)
    viewer.select("ann")
    viewer.press("End")
    return viewer, "\n".join(viewer.texts(".verdict p"))


@pytest.mark.parametrize(
    ("batches", "run", "phrases"),
    [
        (REFUSING, "KeepRunning", ["ann is idle", "Never is passed over", "its min_assignments is 5"]),
        (f"{REFUSING}, {MOVE}", "KeepRunning", ["from the batch Move", "Never is passed over", "min_assignments is 5"]),
        ("{intent: Intent.Move, commit_for: 9}", "KeepRunning", ["it is committed until 10s"]),
        (MOVE, "{KeepRunning: , uninterruptible: true}", ["is uninterruptible just now"]),
    ],
    ids=["idle", "passed over", "committed", "in mid-swing"],
)
def test_a_units_story_gives_each_batchs_reason(show, squad, batches, run, phrases):
    _, told = story(show, squad(batches, run))
    assert [phrase for phrase in phrases if phrase not in told] == []


def test_an_order_that_outranks_the_plan_shows_its_priority(show, squad):
    world = squad(MOVE)
    world.give_order("ann", "march", (5, 5), priority=7)
    world.give_order("ann", "march", (6, 6), queue=True)
    viewer, told = story(show, world)
    assert "has the higher priority 7" in told
    assert "idle" not in told + viewer.text(".verdict h3")
    assert (viewer.fact("priority"), viewer.fact("queue")) == ("7", "march → (6, 6)")


def test_an_order_is_drawn_to_where_its_slot_has_moved(squad, viewer, tmp_path):
    world = squad(MOVE)
    with treeai.Recorder(world, tmp_path / "run.rec"):
        world.tick(1)
        order = world.actor("ann").order
        world.actor("chief").position = (40, 10)
        world.tick(1)
    assert world.actor("ann").order is order
    write_page(tmp_path / "run.rec", tmp_path / "run.html")
    viewer.open(tmp_path / "run.html", "#t=1&actor=ann")
    assert viewer.fact("order") == "march → (10, 10)"
    before, _ = viewer.pixels("#field", "ffd866")
    viewer.press("End")
    assert viewer.fact("order") == "march → (40, 10)"
    assert viewer.pixels("#field", "ffd866")[0] > before + 20
