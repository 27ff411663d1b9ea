import pytest

import treeai


@pytest.fixture
def start(load, engine):
    """A world with the pool `p`, which has the given keys, and the tree `t`, which has that root and the key `got`."""

    def start(root, keys="", more="", **options):
        tree = f"{{behavior_tree: t, blackboard: {{got: null}}, root: {root}}}"
        return treeai.World(load(f"{{pool: p, {keys}}}\n---\n{tree}\n---\n{more}"), engine=engine, **options)

    return start
