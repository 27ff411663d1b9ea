"""No position of a real file, whole or cut short, makes a request raise.

A seeded sample runs by default. HYPOTHESIS_PROFILE=thorough asks at every position of each file and of three copies
that are cut short, and at the end of many more.
"""

import os
import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.workspace import Workspace

from tests.assets.mutants import mutated
from tests.examples.test_tree_recipes import recipes
from treeai._tools.lsp import navigation, writing
from treeai._tools.lsp.diagnostics import quick_fixes
from treeai._tools.lsp.session import Session

ROOT = Path(__file__).parents[3]
FOLDERS = ("trees", "plans", "scenarios")
IS_THOROUGH = os.environ.get("HYPOTHESIS_PROFILE") == "thorough"
SHIPPED = sorted(file.relative_to(ROOT).as_posix() for folder in FOLDERS for file in (ROOT / folder).glob("*.yaml"))
RECIPES = recipes()


def session_of(folder):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    return Session(SimpleNamespace(workspace=Workspace(folder.as_uri()), client_capabilities=capabilities), (), ())


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    shipped = tmp_path_factory.mktemp("shipped")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, shipped / name)
    for name in ("treeai.yaml", "my_game.py"):
        shutil.copy(ROOT / name, shipped)
    recipes = tmp_path_factory.mktemp("recipes")
    for name, text in {**RECIPES, "treeai.yaml": "plugins: [treeai.sandbox]\n"}.items():
        (recipes / name).parent.mkdir(exist_ok=True)
        (recipes / name).write_text(text, encoding="utf-8")
    return {"shipped": (shipped, session_of(shipped)), "recipes": (recipes, session_of(recipes))}


def ask(session, uri, text, offsets):
    """How many of the requests have an answer."""
    session.server.workspace.put_text_document(types.TextDocumentItem(uri, "yaml", 0, text))
    answered = 0
    with session.document(uri) as document:
        for offset in offsets:
            params = SimpleNamespace(position=document.positions.position(offset))
            answered += bool(writing.completion(document, params).items)
            answered += bool(writing.hover(document, params)) + bool(navigation.definition(document, params))
    session.server.workspace.remove_text_document(uri)
    return answered


@pytest.mark.parametrize(
    ("project", "name"), [*(("shipped", n) for n in (*SHIPPED, "treeai.yaml")), *(("recipes", n) for n in RECIPES)]
)
def test_completion_hover_and_definition(projects, project, name):
    folder, session = projects[project]
    uri = (folder / name).as_uri()
    text = (folder / name).read_text(encoding="utf-8")
    rng = random.Random(name)

    def positions(length, sample):
        return range(length + 1) if IS_THOROUGH else [rng.randint(0, length) for _ in range(sample)]

    answered = ask(session, uri, text, positions(len(text), 12))
    for length in rng.sample(range(len(text)), 3 if IS_THOROUGH else 1):
        answered += ask(session, uri, text[:length], positions(length, 2))
    for length in rng.sample(range(len(text)), len(text) // 25 if IS_THOROUGH else 2):
        answered += ask(session, uri, text[:length], [length])
    assert answered or name == "treeai.yaml"  # which is mostly comments


@pytest.mark.parametrize("name", SHIPPED)
def test_whole_file_requests_after_random_slips(projects, name):
    folder, session = projects["shipped"]
    uri = (folder / name).as_uri()
    rng = random.Random(name)
    everything = types.Range(types.Position(0, 0), types.Position(9999, 0))
    params = types.CodeActionParams(types.TextDocumentIdentifier(uri), everything, types.CodeActionContext([]))
    for _ in range(40 if IS_THOROUGH else 2):
        text = mutated(mutated((folder / name).read_text(encoding="utf-8"), rng), rng)
        ask(session, uri, text, [rng.randint(0, len(text)) for _ in range(3)])
        session.server.workspace.put_text_document(types.TextDocumentItem(uri, "yaml", 0, text))
        with session.document(uri) as document:
            assert all(action.edit.changes[uri] for action in quick_fixes(document, params))
            assert min(writing.semantic_tokens(document, params).data, default=0) >= 0
            for symbol in navigation.document_symbols(document, params):
                for one in (symbol, *symbol.children):  # or VS Code drops them all
                    assert one.range.start <= one.selection_range.start <= one.selection_range.end <= one.range.end
        session.server.workspace.remove_text_document(uri)
