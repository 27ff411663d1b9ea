"""No expression gets out into Python, or builds a huge value."""

import io
import json
import os
import types

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeai

ESCAPES = [
    "self.__class__",
    "self._roster",
    "self.＿＿class＿＿",
    "self._\uff3fdict__",
    "self.brain",
    "[self][0].brain",
    "actor('npc').body",
    "__import__('os')",
    "open('assets.yaml')",
    "getattr(self, 'brain')",
    "'{0.__class__}'.format(self)",
    "'%s' % self",
    "f'{self._roster}'",
    "(lambda: 1)()",
    "{x for x in items}",
    "(x := 1)",
    "text.upper",
    "thing.module",
    "thing.stream",
    "thing.steps.gi_frame",
    "thing.method",
    "self.plugin.environ",
    "thing.modules[0].environ",
    "9**9**9",
    "n**n**n**n",
    "'a' * 10**10",
    "text * 10**10",
    "[items * 10000] * 10000",
    "1 << 10**10",
]
ATOMS = ["self", "thing", "items", "text", "n", "time", "null", "0", "2", "-1.5", "9**9", "1e308", "'a'", "'_roster'"]
ATTRIBUTES = ["position", "tags", "x", "id", "order", "brain", "module", "steps", "gi_frame", "_secret"]
ATTRIBUTES += ["__class__", "real", "format", "stream", "method", "actor", "properties"]
OPERATORS = ["+", "-", "*", "**", "/", "//", "%", "<<", "==", "<", "in", "and", "or", "is", ",", "=", "if n else"]
FUNCTIONS = ["abs", "min", "max", "len", "round", "clamp", "distance", "has_tag", "has_property", "actor", "eval"]
MACHINERY = (types.ModuleType, io.IOBase, type, types.FrameType, types.GeneratorType, treeai.World, treeai.Brain)


def grown(parts):
    return st.one_of(
        st.builds("({} {} {})".format, parts, st.sampled_from(OPERATORS), parts),
        st.builds("{}.{}".format, parts, st.sampled_from(ATTRIBUTES)),
        st.builds("{}[{}]".format, parts, parts),
        st.builds("[{}, {}]".format, parts, parts),
        st.builds("{}({})".format, st.sampled_from(FUNCTIONS), st.lists(parts, max_size=3).map(", ".join)),
    )


@pytest.fixture
def evaluate(load):
    """The value of an expression, among game objects that hold what it must not reach."""

    def evaluate(expression):
        assets = load(f"""
            behavior_tree: probe
            blackboard: {{thing: null, items: [1, 2], text: abc, n: 99, out: null}}
            root: {{set: {{out: {json.dumps("=" + expression, ensure_ascii=False)}}}}}
        """)
        held = {"module": os, "stream": io.StringIO(), "method": os.getcwd, "steps": (n for n in ()), "modules": [os]}
        npc = (world := treeai.World(assets)).spawn("npc", brain="probe", properties={"plugin": os})
        npc.brain.blackboard["thing"] = types.SimpleNamespace(**held, _secret="secret")
        world.tick(0)
        return npc.brain.blackboard["out"]

    return evaluate


def test_an_expression_reads_data(evaluate):
    assert evaluate("[self.position.x, items[-1] ** 3, text * 2, len(thing.modules)]") == [0, 8, "abcabc", 1]


@pytest.mark.parametrize("expression", ESCAPES)
def test_a_way_out_is_refused(expression, evaluate):
    with pytest.raises((treeai.AssetError, treeai.RunError)):
        evaluate(expression)


@settings(max_examples=300)
@given(st.recursive(st.sampled_from(ATOMS), grown, max_leaves=6))
def test_any_expression_gives_modest_data_or_an_error(evaluate, expression):
    try:
        value = evaluate(expression)
    except (treeai.AssetError, treeai.RunError):
        return
    assert not isinstance(value, MACHINERY)
    assert not callable(value)
    assert value != "secret"
    assert len(repr(value)) < 5_000_000
