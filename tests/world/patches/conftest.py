import io
import textwrap

import pytest

import treeai
from tests.world.patches.kit import run


@pytest.fixture
def calls(registry):
    calls = []

    @registry.task
    class Do(treeai.Task):
        what: str
        ticks: int = 99

        def enter(self, ctx):
            self._left = self.ticks
            calls.append(self.what)

        def tick(self, ctx):
            self._left -= 1
            return treeai.Status.RUNNING if self._left else True

    return calls


@pytest.fixture(params=["reload", "restore"])
def switch(request, engine):
    """Gives the world that goes on from a running one in other assets."""

    def switch(world, assets):
        if request.param == "reload":
            world.reload(assets)
            return world
        world.save(file := io.StringIO())
        return treeai.World.restore(io.StringIO(file.getvalue()), assets, engine=engine)

    return switch


@pytest.fixture
def patch(switch, load, engine, calls):
    """Runs `npc` for some ticks, edits the text, and gives the world that goes on. `calls` has the later entries."""

    def patch(text, old, new, ticks=1, prepare=lambda world: world.spawn("npc", brain="tree")):
        text = textwrap.dedent(text)
        assert old in text
        world = treeai.World(load(text), engine=engine)
        prepare(world)
        run(world, ticks)
        calls.clear()
        return switch(world, load(text.replace(old, new)))

    return patch
