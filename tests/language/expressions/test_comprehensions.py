"""Comprehensions, and the functions on lists, texts and grids."""

import pytest

import treeai
from treeai._core.runtime import Detail
from treeai._language.expressions.names import names_in
from treeai._world.world import probe_of

KEYS = "{xs: [3, 0, 9], x: 100, sum: 7, out: null}"


def value(load, text, engine="compiled", traced=False):
    root = f'{{sequence: [{{condition: "[{text}] != 0"}}, {{set: {{out: "={text}"}}}}]}}'
    world = treeai.World(load(f"behavior_tree: main\nblackboard: {KEYS}\nroot: {root}"), engine=engine)
    if traced:
        probe_of(world).attach(id, Detail.VISITS)
    npc = world.spawn("npc", brain="main", properties={"marks": {"b", "c", "a"}, "stream": iter([1])})
    world.tick(1)
    return npc.brain.blackboard["out"]


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[x * 2 for x in xs if x > 0] + [x]", [6, 18, 100]),
        ("[x for x in [x, x + 1]]", [100, 101]),
        ("[len([b for b in xs if b < c]) for c in xs]", [1, 0, 2]),
        ("[c.id for c in [self]] + [m for m in self.marks]", ["npc", "a", "b", "c"]),
        ("sum(w for w in xs) + sum", 19),
        ("sum(vector([w, 1]) for w in xs) / len(xs)", (4, 1)),
        ("[any(xs), all(xs), any([]), all([]), int(-2.7), exp(0)]", [True, False, False, True, -2, 1]),
        ("[lerp(2, 4, 0.25), lerp(self, [4, 8], 0.5), pick([]), pick([5])]", [2.5, (2, 4), None, 5]),
        ("[chebyshev(self, [3, -4]), manhattan([3, -4, 1], self)]", [4, 8]),
        ("text(self, ': ', 6 / 2, ' ', 0.1 + 0.2, ' ', true, ' ', null, xs)", "npc: 3 0.3 true null[3, 0, 9]"),
    ],
)
def test_values(load, engine, traced, text, expected):
    assert value(load, text, engine, traced) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[a for a in xs for b in xs]", "one 'for'"),
        ("[a for a in xs if a if x]", "at most one 'if'"),
        ("[a for a, b in xs]", "one name after 'for'"),
        ("[1 for self in xs]", "reserved name"),
        ("[a for a in xs] + [a]", "unknown blackboard key 'a'"),
        ("[a.__class__ for a in xs]", "private"),
    ],
)
def test_mistakes_are_found_at_load(load, text, message):
    with pytest.raises(treeai.AssetError, match=message):
        value(load, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[[0 for a in xs * 99] for b in xs * 99] == 0 for c in xs * 99]", "too long"),
        ("[0 for a in [0] * 9999 if [0] * 99999]", "too long"),
        ("[0 for big in [xs * 3000] if [0 for a in big if 1 in big]]", "too long"),
        ("[big for big in [xs * 9000] * 3 if true] * 2", "too large"),
        ("[a.brain for a in [self]]", "cannot read 'brain'"),
        ("[a for a in self.stream]", "expected a list"),
        ("sum(null)", "expected a list, not null"),
        ("any(x)", "expected a list, not 100"),
        ("text('a' * 60000, 'b' * 60000)", "too large"),
    ],
)
def test_size_and_cost_are_bounded(load, text, message):
    with pytest.raises(treeai.RunError, match=message):
        value(load, text)


def test_a_games_own_function_keeps_its_name(load, registry):
    registry.function(lambda number: -number, name="text")
    assert value(load, "text(x)") == -100


def test_a_variable_is_no_use_of_the_key_that_it_hides():
    text = "x + sum([x for x in [x] if (x if x else 'for y in')]) + x + y"
    assert [name.start for name in names_in(text) if name.text in "xy"] == [0, 21, 56, 60]
