"""How values are written: what is shared stays shared, and nothing is rounded."""

import io
import json
import math
import struct
import sys
from collections import deque
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai
from tests.world.counting import lines_run

ASSETS = treeai.load_text({"a.yaml": "{behavior_tree: idle, root: {wait: 9}}"})


@dataclass(eq=False)
class Box:
    inside: object = None


def saved(world):
    world.save(file := io.StringIO())
    return file.getvalue()


def restored(text, assets=ASSETS, **keys):
    return treeai.World.restore(io.StringIO(text), assets, types=[Box], **keys)


def after_a_save(value):
    world = treeai.World(ASSETS)
    world.shared["value"] = value
    return restored(saved(world)).shared["value"]


def shape(value, numbers):
    """A value with the bits of its floats, and with a number for each part that can change and was met before."""
    if isinstance(value, list | dict | deque | Box):
        if id(value) in numbers:
            return "again", numbers[id(value)]
        numbers[id(value)] = len(numbers)
    if isinstance(value, list | tuple | deque | dict | Box):
        parts = [value.inside] if isinstance(value, Box) else value.items() if isinstance(value, dict) else value
        return type(value), [shape(part, numbers) for part in parts]
    return type(value), struct.pack("d", value) if isinstance(value, float) and not math.isnan(value) else repr(value)


TAGS = st.sampled_from(["list", "object", "floats", "map", "zip", "actor", '\\"]', "\ud800"])
SCALARS = st.none() | st.booleans() | st.floats() | st.integers() | st.just(-(10**400)) | TAGS
PARTS = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11) | st.tuples(SCALARS), TAGS | st.integers()))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([list, dict, deque, Box]), min_size=12, max_size=12), PARTS)
def test_any_web_of_values_comes_back_with_its_sharing_and_its_cycles(kinds, parts):
    values = [kind() for kind in kinds]
    for index, other, key in parts:
        holder, part = values[index], values[other] if isinstance(other, int) else other[0]
        if isinstance(holder, Box):
            holder.inside = (part,)
        elif isinstance(holder, dict):
            holder[key] = part
        else:
            holder.append(part)
    assert shape(after_a_save(values[:3]), {}) == shape(values[:3], {})


@pytest.mark.parametrize("kind", [list, tuple, deque, dict.fromkeys, lambda floats: dict(enumerate(floats))])
@pytest.mark.parametrize("last", [0.5, 1, True])
def test_many_floats_are_exact_and_a_whole_number_among_them_stays_one(kind, last):
    value = kind([*(index / 7 for index in range(1, 40)), -0.0, math.inf, math.nan, 5e-324, last])
    assert shape(after_a_save([value, value]), {}) == shape([value, value], {})


@pytest.mark.parametrize(
    "wrap",
    [
        lambda inner, level: (inner,) if level % 10 else [inner],
        lambda inner, level: {level: inner},
        lambda inner, level: Box(inner) if level % 2 else deque([inner]),
    ],
)
def test_the_deepest_value_opens_in_a_process_that_has_not_met_it(wrap):
    value = None
    for level in range(499):
        value = wrap(value, level)
    world = treeai.World(ASSETS)
    world.shared["value"] = value
    text = saved(world)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    try:
        again = restored(text)
    finally:
        sys.setrecursionlimit(limit)
    assert saved(again) == text


def test_a_save_that_a_game_has_laid_out_again_still_opens():
    world = treeai.World(ASSETS)
    world.shared["name"] = "Åsa"
    text = json.dumps(json.loads(saved(world)), indent=2, ensure_ascii=False)
    assert restored(text).shared == {"name": "Åsa"}


@pytest.mark.parametrize(("old", "new"), [(":41", ":42"), (":41", ":NaN"), ('"sha256":"', '"sha256":"0')])
def test_an_edited_save_is_refused(old, new):
    world = treeai.World(ASSETS)
    world.shared["coins"] = 41
    with pytest.raises(treeai.SaveError, match="do not match its checksum"):
        restored(saved(world).replace(old, new))


def test_a_subtree_that_has_not_run_yet_is_linked_to_the_restored_keys(load, engine):
    assets = load("""
    {behavior_tree: outer, blackboard: {n: 1}, root: {sequence: [{wait: 1}, {subtree: {tree: mid, link: {m: n}}}]}}
    ---
    {behavior_tree: mid, blackboard: {m: 0}, root: {subtree: {tree: inner, link: {k: m}}}}
    ---
    {behavior_tree: inner, blackboard: {k: 0}, root: {set: {k: =k + 1}}}
    """)
    world = treeai.World(assets)
    world.spawn("npc", brain="outer")
    world.tick(0)
    world = restored(saved(world), assets, engine=engine)
    world.tick(1)
    assert world.actor("npc").brain.blackboard["n"] == 2


def test_an_idle_branch_costs_a_save_next_to_nothing_for_each_actor(load):
    def lines_for_ten_more(branches):
        world = treeai.World(load(f"{{behavior_tree: t, root: {{sequence: [{'{wait: 1}, ' * branches}]}}}}"))
        counts = []
        for _ in range(2):
            for _ in range(10):
                world.spawn(brain="t")
            world.tick(0)
            saved(world)
            counts.append(lines_run(lambda: saved(world)))
        return counts[1] - counts[0]

    assert lines_for_ten_more(102) - lines_for_ten_more(2) <= 10 * 100 * 3
