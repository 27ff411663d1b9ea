"""The project file and the plugins, read again and again in one process."""

import sys

import pytest

from treeai._assets.live.project import ReloadingProject
from treeai._assets.registry import catalog_of

PLUGIN = "def NAME(ctx): ...\n\n\ndef register(registry):\n    registry.task(NAME)\n"


@pytest.fixture
def project(write, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    write(PLUGIN.replace("NAME", "dig"), "mine.py")
    project = ReloadingProject(write("plugins: [mine]\n", "treeai.yaml"))
    assert project.is_stale and project.read()
    return project


def tasks(project):
    return {"Dig", "Hop"} & catalog_of(project.sources.registry).extensions["node"].keys()


def test_a_plugin_is_imported_anew_although_its_size_and_its_second_are_the_same(project, write):
    assert not project.is_stale and tasks(project) == {"Dig"}
    write(PLUGIN.replace("NAME", "hop"), "mine.py")
    assert project.read() and tasks(project) == {"Hop"}
    assert "mine" not in sys.modules and not sys.dont_write_bytecode


def test_a_save_during_the_import_is_not_missed(project, write):
    write(PLUGIN.replace("NAME", "dig") + f"open(__file__, 'w').write({PLUGIN.replace('NAME', 'hop')!r})\n", "mine.py")
    assert project.read() and tasks(project) == {"Dig"}
    assert project.is_stale and project.read() and tasks(project) == {"Hop"}
    assert not project.is_stale
