"""Any rename in the shipped and recipe assets leaves every run as it was, and renaming back restores every byte."""

import contextlib
import json
import random
import shutil
from functools import cache

import pytest
from click.testing import CliRunner
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import treeai
from tests.examples.test_tree_recipes import recipes
from tests.test_docs import ROOT
from treeai._assets.assets import library_of
from treeai._assets.live.plugins import Plugins
from treeai._assets.loading.loader import load_analyzed
from treeai._assets.project import project_sources
from treeai._core.reachability import reachable
from treeai._editing.addresses import full_name, owner
from treeai._tools.cli.main import cli

NAMES = ["fresh", "yes", "Ünï_2", "名前"]


@contextlib.contextmanager
def own_modules():
    """A project and its copy have plugins of one name."""
    with Plugins().in_use():
        yield


@own_modules()
def treeai_in(folder, *arguments):
    with contextlib.chdir(folder):
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.yaml")}


@own_modules()
def runs(folder, scenarios):
    """All that each scenario's run ends with, apart from names."""
    assets = treeai.load_project(folder)
    found = []
    for name in scenarios:
        result = treeai.run_scenario(assets, name)
        with result.world as world:
            actors = [(actor.position, repr(actor.properties)) for actor in world.actors]
            found.append((result.failures, result.metrics, world.time, world.random.getstate(), actors))
    return found


class Project:
    @own_modules()
    def __init__(self, folder):
        self.folder = folder
        self.copy = folder.with_name(f"{folder.name}_copy")
        shutil.copytree(folder, self.copy)
        self.assets, analysis = load_analyzed(project_sources(folder / "treeai.yaml"))
        self.index = analysis.index
        self.symbols = [symbol for symbol in self.index.symbols if symbol.name_span]
        self.run = cache(lambda name: runs(folder, [name])[0])

    def scenarios_with(self, symbol):
        """The scenarios that use a symbol's asset, or all if none says that it does."""
        uses = library_of(self.assets).uses
        asset = self.index.assets.get(owner(symbol))
        scenarios = [one for one in uses if one.kind == "scenario"]
        using = [one for one in scenarios if asset in reachable([one], lambda used: uses.get(used, ()))]
        return [one.name for one in using or scenarios]

    def check(self, symbol, name):
        address = f"{symbol.kind}:{full_name(symbol)}"
        scenarios = self.scenarios_with(symbol)
        treeai_in(self.copy, "rename", address, name)
        try:
            now = [name] if symbol.kind == "scenario" else scenarios
            assert runs(self.copy, now) == list(map(self.run, scenarios))
            diff = json.loads(treeai_in(self.copy, "diff", str(self.folder), ".", "--json"))
            edits = [change["edits"] for asset in diff["assets"] for change in asset["changes"]]
            if symbol.kind == "actor":  # which is not recorded, so each use is a change
                assert contents(self.copy).keys() == contents(self.folder).keys()
            else:
                assert edits == [[{"key": "name", "old": symbol.name, "new": name}]]
        finally:
            treeai_in(self.copy, "rename", address.removesuffix(symbol.name) + name, symbol.name)
        assert contents(self.copy) == contents(self.folder)


@pytest.fixture(scope="module", params=["shipped", "recipes", "squads"])
def project(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "shipped":
        treeai_in(folder, "init", ".")
    elif request.param == "squads":
        for file in (ROOT / "examples/recipes/squads").glob("*.yaml"):
            (folder / file.name).write_text(file.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    else:
        treeai_in(folder, "init", ".", "--empty")
        for name, text in recipes().items():
            (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)  # so that what loading adds to the path is undone too
        yield Project(folder)


@settings(max_examples=settings.default.max_examples // 8, phases=[Phase.generate])
@given(st.integers(), st.sampled_from(NAMES))
def test_a_rename_changes_no_run_and_can_be_taken_back(project, seed, name):
    project.check(random.Random(seed).choice(project.symbols), name)
