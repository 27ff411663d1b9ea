"""Orders that flip or restart, beside the near cases that must stay silent."""

import pytest

UNITS = """
command: go
target: any
run: {RUN}
---
unit: grunt
intents: {{Go: go, Stay: go}}
---
behavior_tree: t
root: {ROOT}
"""


def plan(batches, source, run="{wait: 9s}"):
    sources = f"assignee_sources: [Context], target_sources: [{source}]"
    root = f"{{RunTacticalAssignmentPlan: {{inline_plan: {{batches: [{batches}]}}, {sources}}}}}"
    return UNITS.format(RUN=run, ROOT=root)


def direct(target):
    return UNITS.format(RUN="{wait: 9s}", ROOT=f"{{GiveOrder: {{unit: =self, command: go, target: {target}}}}}")


PLACES = "{From: [[0, 0], [5, 0]]}"
GO = "{intent: Go}"
ALTERNATING = "{From: [=floor(time * 2) % 2, 0]}"


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (plan(GO, ALTERNATING), "order-flips", "'go (0, 0)' and 'go (1, 0)'"),
        (
            plan("{intent: Go, assignee_filters: [{where: time % 1 < 0.5}]}", "{From: [0, 0]}"),
            "order-flips",
            "no order",
        ),
        (plan(GO, "{Ring: {around: [=time, 0], radius: 1, count: 1}}"), "order-restarts", "'follow: true'"),
        (direct("[1, 1]"), "task-restarts", "wait has been interrupted"),
    ],
)
def test_an_order_that_never_gets_anywhere(watch, text, code, words):
    [warning] = watch(text, unit="grunt")
    assert warning.code == code
    assert words in warning.message
    assert ("commit_for" in warning.message) == code.startswith("order")


@pytest.mark.parametrize(
    "text",
    [
        plan("{intent: Go, commit_for: 2s, score_adjustment: 'target.position[0] * (time % 1 - 0.2)'}", PLACES),
        plan(GO, "{Ring: {around: [=time, 0], radius: 1, count: 1, follow: true}}"),
    ],
)
def test_the_key_that_a_warning_names_ends_it(watch, text):
    assert watch(text, unit="grunt") == []
    assert len(watch(text.replace("commit_for: 2s, ", "").replace(", follow: true", ""), unit="grunt")) == 1


def test_two_batches_that_take_a_unit_in_turn_are_one_warning(watch):
    first = "{intent: Go, assignee_filters: [{where: time % 1 < 0.5}], score_adjustment: 'target.position[0]'}"
    text = plan(f"{first}, {{intent: Stay, score_adjustment: '-target.position[0]'}}", PLACES)
    assert [warning.code for warning in watch(text, unit="grunt")] == ["order-flips"]


@pytest.mark.parametrize(
    "text",
    [
        plan(GO, "{From: [0, 0]}", run="{wait: 0.2s}"),
        plan(GO, ALTERNATING, run="{wait: 0.2s}"),
        plan(GO, "{From: [=floor(time / 2) % 2, 0]}"),
        plan(GO, "{From: [=floor(time), 0]}"),
        plan(GO, "{From: [=time, 0]}").replace("run: {wait: 9s}", ""),
        direct("[=time, 0]"),
    ],
)
def test_an_order_that_finishes_changes_slowly_or_has_nothing_to_restart_is_silent(watch, text):
    assert watch(text, seconds=40, unit="grunt") == []
