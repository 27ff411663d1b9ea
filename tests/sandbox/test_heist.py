"""The starter's heist, off the path of its story."""

from pathlib import Path

import treeai
import treeai.sandbox

ROOT = Path(__file__).parents[2]


def test_a_guard_who_is_already_searching_goes_where_a_shout_says(registry):
    tree, scenario = ((ROOT / one / "heist.yaml").read_text(encoding="utf-8") for one in ("trees", "scenarios"))
    scenario = scenario.partition("\nexpect:")[0] + (
        "\ntimeline: [{at: 0.1, actor: thief, noise: {loudness: 2}}]"
        "\nexpect: [{at: 15, actor: gus, state: Search, that: spot == contact().position}]"
    )
    registry.add_plugin(treeai.sandbox)
    assets = treeai.load_text({"tree.yaml": tree, "scenario.yaml": scenario}, registry=registry)
    assert not treeai.run_scenario(assets, "heist").failures
