"""The recipes for trees do what their comments say."""

import treeai
from tests.test_docs import FILE_NAME, ROOT, blocks_of

PROJECT = ROOT / "examples" / "recipes" / "trees"
GUIDES = ("tree-recipes", "stealth-guard", "sharing-tokens-and-beds")


def recipes():
    """The text of each recipe by its file's name, from the guides too. Together they make one project."""
    files = {f"trees/{file.name}": file.read_text(encoding="utf-8") for file in sorted(PROJECT.glob("*.yaml"))}
    del files["trees/treeai.yaml"]
    for guide in GUIDES:
        blocks = blocks_of((ROOT / f"docs/guides/{guide}.md").read_text(encoding="utf-8"))
        files |= {named[1]: block.text for block in blocks if (named := FILE_NAME.match(block.text))}
    return files


def test_each_recipe_has_a_scenario_that_passes():
    assets = treeai.load_project(PROJECT)
    failures = {name: list(treeai.run_scenario(assets, name).failures) for name in assets.names("scenario")}
    assert len(failures) == 3
    assert failures == {name: [] for name in failures}
