"""Past a limit, a file is refused; at it, it works."""

import pytest

import treeai

TREE = "behavior_tree: guard\n"


def nested(levels, leaf="KeepRunning"):
    return TREE + "root: " + "{sequence: [" * (levels - 1) + leaf + "]}" * (levels - 1)


def doubling(form, first, times):
    return (
        TREE
        + f"blackboard:\n  a0: &a0 {first}\n"
        + "".join(f"  a{n + 1}: &a{n + 1} {form.replace('@', f'*a{n}')}\n" for n in range(times))
    )


def subtrees(count, calls):
    trees = (f"behavior_tree: t{n}\nroot: {{sequence: [{f'{{subtree: t{n + 1}}}, ' * calls}]}}" for n in range(count))
    return "\n---\n".join([*trees, f"behavior_tree: t{count}\nroot: Succeed"])


TOO_MUCH = {
    "alias bomb": (doubling("[@, @]", "x", 60), "aliases are expanded"),
    "merge bomb": (doubling("{<<: [@, @]}", "{x: 1}", 60), "aliases are expanded"),
    "long text under aliases": (doubling("[@, @]", "x" * 100_000, 12), "aliases are expanded"),
    "cyclic alias": (TREE + "root: &a {sequence: [*a]}", "cycle"),
    "nested lists": (TREE + "root: " + "[" * 100_000 + "]" * 100_000, "200 levels"),
    "nested dashes": (TREE + "root:\n" + "- " * 100_000 + "x", "200 levels"),
    "nested nodes": (nested(100_000), "200 levels"),
    "one level too many": (nested(201), "200 levels"),
    "wide subtrees": (subtrees(40, calls=2), "200,000 nodes"),
    "deep subtrees": (subtrees(120, calls=1), "200 levels"),
    "long expression": (TREE + "root: {condition: " + "1+" * 2048 + "1}", "4,096"),
    "deep expression": (TREE + "root: {condition: " + "-" * 4000 + "1}", "nested too deeply"),
    "large file": ("#" * (16 * 2**20 + 1), "16 MiB"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused_once(name, load):
    text, words = TOO_MUCH[name]
    with pytest.raises(treeai.AssetError) as refusal:
        load(text)
    [diagnostic] = refusal.value.diagnostics
    assert words in diagnostic.message


def test_a_tree_at_the_depth_limit_loads_ticks_and_stops(load, registry, engine):
    calls = []

    @registry.task
    def work(ctx):
        try:
            while True:
                calls.append("tick")
                yield
        finally:
            calls.append("exit")

    world = treeai.World(load(nested(200, "Work")), engine=engine)
    world.spawn("npc", brain="guard")
    world.tick(0)
    world.tick(1)
    world.close()
    assert calls == ["tick", "tick", "exit"]


def test_every_one_of_very_many_mistakes_is_reported(load):
    keys = "".join(f"  health_{n}: 1\n" for n in range(2000))
    nodes = "".join(f"  - condition: helth_{n}\n" for n in range(2000))
    with pytest.raises(treeai.AssetError) as refusal:
        load(f"{TREE}blackboard:\n{keys}root:\n  sequence:\n{nodes}")
    assert len(refusal.value.diagnostics) == 2000
    assert "Did you mean 'health_" in refusal.value.diagnostics[0].message
