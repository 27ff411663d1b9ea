"""Whatever is done to a valid asset, it loads or is refused with located errors."""

import random
from pathlib import Path

import pytest

import treeai
from tests.assets.mutants import mutated

CASES = sorted((Path(__file__).parents[1] / "cases" / "valid").glob("*.yaml"))
MUTANTS_A_CASE = 40


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_a_mutated_asset_loads_or_is_refused(case, write, registry):
    rng, refused = random.Random(case.stem), 0
    for _ in range(MUTANTS_A_CASE):
        text = case.read_text(encoding="utf-8")
        for _ in range(rng.randint(1, 3)):
            text = mutated(text, rng)
        try:
            treeai.load(write(text), registry=registry)
        except treeai.AssetError as error:
            refused += 1
            assert all(1 <= d.location.line <= text.count("\n") + 2 for d in error.diagnostics), text
            assert "error: " in str(error)
    assert refused
