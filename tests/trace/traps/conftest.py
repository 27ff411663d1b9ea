import pytest

import treeai
from treeai._trace.traps.watching import watch_for_traps


@pytest.fixture
def watch(engine, registry):
    """Runs the tree `t` on an actor while watching, and gives the warnings. `each_tick` plays the game's part."""

    def watch(text, seconds=20, each_tick=lambda world: None, step=0.1, **spawn):
        with treeai.World(treeai.load_text({"a.yaml": text}, registry=registry), engine=engine) as world:
            watch_for_traps(world)
            world.spawn("a", brain="t", **spawn)
            for _ in range(round(seconds / step)):
                each_tick(world)
                world.tick(step)
        return list(world.diagnostics)

    return watch
