import gc
import importlib.util
import os
import shutil
import sys
import textwrap

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, is_hypothesis_test, settings
from py_trees.blackboard import Blackboard

import treeai
from treeai._scenarios.py_trees_blackboard import PrivateBoard
from treeai._tools.cli.main import cli

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")

# Seeded, and never timed. HYPOTHESIS_PROFILE=thorough searches further.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that are marked slow or browser")


def pytest_configure(config):
    if config.option.quick:
        chosen = f" and ({config.option.markexpr})" if config.option.markexpr else ""
        config.option.markexpr = f"not slow and not browser{chosen}"


def pytest_itemcollected(item):
    if "browser" in getattr(item, "fixturenames", ()):
        item.add_marker("browser")
    if is_hypothesis_test(getattr(item, "obj", None)):
        item.add_marker("slow")


def pytest_collection_finish():
    gc.freeze()  # or each garbage collection in a test would walk all the collected tests and imported modules


def forgetting_plugins(tmp_path_factory):
    """Forget the projects' plugins afterwards, as a new process would. A process has one module of each name."""
    sys.modules.pop("my_game", None)  # the repository's own, which every starter project has too
    before, path = set(sys.modules), list(sys.path)
    yield
    sys.path[:] = path
    for name in sys.modules.keys() - before:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if name == "my_game" or str(file).startswith(str(tmp_path_factory.getbasetemp())):
            del sys.modules[name]


@pytest.fixture(autouse=True, scope="module")
def plugins_of_a_module(tmp_path_factory):
    yield from forgetting_plugins(tmp_path_factory)


@pytest.fixture(autouse=True)
def plugins_of_a_test(tmp_path_factory):
    yield from forgetting_plugins(tmp_path_factory)


@pytest.fixture(autouse=True, scope="module")
def recursion_limit_of_a_module():
    """A deep tree raises the limit. With it left that high, a later test of deep input overflows Windows' stack."""
    limit = sys.getrecursionlimit()
    yield
    sys.setrecursionlimit(limit)


@pytest.fixture(params=["compiled", "py_trees"])
def engine(request):
    return request.param


@pytest.fixture
def registry():
    return treeai.Registry()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in an empty current folder."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="assets.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def load(write, registry):
    """Loads YAML text, with the `registry` fixture."""
    return lambda text: treeai.load(write(text), registry=registry)


@pytest.fixture
def treeai_cli():
    """Runs the command in this process. An exception, which a user would see as a traceback, fails the test."""
    return lambda *arguments: CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None or importlib.util.find_spec("playwright") is None:
        reason = "the pages' tests need Playwright, and Chromium on the PATH"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def clear_blackboard():
    """Clear py_trees' own blackboard, which is one for the process."""
    PrivateBoard().remove()  # that of a play which an earlier test left open
    Blackboard.clear()
    yield
    Blackboard.clear()
