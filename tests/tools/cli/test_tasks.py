import json

import pytest

PLUGIN = '''
    import treeai

    def dig(ctx, depth: float, at: treeai.Position = treeai.Position([1, 2]), most: float = float("inf")) -> None:
        """Digs a hole.

        Args:
            depth: How deep.
        """

    def register(registry):
        registry.task(dig)
'''


@pytest.fixture(autouse=True)
def project(write):
    write("plugins: [digging]", "treeai.yaml")
    write(PLUGIN, "digging.py")
    write("task: Climb\nparameters: {height: {type: number, default: 2}}\n---\nbehavior_tree: broken\nroot: Nothing")


def test_a_task_is_listed_with_its_parameters(treeai_cli):
    assert treeai_cli("tasks", "dig", "Climb").output.splitlines() == [
        "Tasks",
        "  Climb (long, no code yet)",
        "        height: a number (default 2).",
        "  Dig (instant)",
        "      Digs a hole.",
        "        depth: a number (required). How deep.",
        "        at: a position, such as [3, 4] (default [1.0, 2.0]).",
        '        most: a number (default ".inf").',
    ]


def test_everything_is_listed_as_json(treeai_cli):
    entries = {(entry["role"], entry["name"]): entry for entry in json.loads(treeai_cli("tasks", "--json").output)}
    assert {("node", "wait"), ("function", "clamp"), ("source", "Query"), ("allocator", "Optimal")} < entries.keys()
    depth = {"name": "depth", "type": "a number", "required": True, "default": None, "description": "How deep."}
    assert entries["task", "Dig"]["parameters"][0] == depth


def test_no_default_shows_an_address_or_the_order_of_a_set(write, treeai_cli):
    odd = "def odd(a=object(), b=[lambda: 0], c=frozenset('dcbea')): pass\ndef register(r): r.function(odd)"
    write(odd, "digging.py")
    text = treeai_cli("tasks", "--json").output
    assert " at 0x" not in text
    entry = next(entry for entry in json.loads(text) if entry["name"] == "odd")
    assert [one["default"] for one in entry["parameters"]] == ["<object object>", ["<function <lambda>>"], [*"abcde"]]


def test_an_unknown_name_gets_a_suggestion(treeai_cli):
    result = treeai_cli("tasks", "Climbb")
    assert (result.exit_code, "Did you mean 'Climb'?" in result.output) == (2, True)
