import pytest

import treeai
from tests.systems.tactics.kit import ARMY


@pytest.fixture
def make(write, registry):
    """Makes a world of `ARMY` and more YAML, with the context `lead` of squad alpha and team blue."""

    def make(text=None, **options):
        files = [write(ARMY, "army.yaml"), *([write(text)] if text else [])]
        world = treeai.World(treeai.load(*files, registry=registry), **options)
        world.spawn("lead", team="blue", squad="alpha")
        return world

    return make


@pytest.fixture(params=["lists", "arrays"])
def path(request, monkeypatch):
    """Forces either way of scoring and allocating, whatever the size of the problem."""
    monkeypatch.setattr(
        "treeai._systems.tactics.pipeline.pairing.VECTOR_FROM", 0 if request.param == "arrays" else 10**9
    )
