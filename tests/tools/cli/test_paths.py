"""Arguments as they come from a shell that expands nothing, as on Windows."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import click.core
import pytest

from tests.tools.importer.trees import xml
from treeai._tools.cli import main

SCENARIO = "{scenario: %s, duration: 0, shared: {k: 0}, expect: [{at: 0, that: 'true'}]}"


@pytest.fixture(autouse=True)
def project(write, tmp_path, monkeypatch):
    write("assets: [scenarios]", "treeai.yaml")
    for name in ("s1", "s2", "other"):
        write(SCENARIO % name, f"scenarios/{name}.yaml")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["test", "s*"], "2 passed"), (["run", "s1", "--set", "k=$OS"], "shared: k $OS")],
)
def test_on_windows_names_and_settings_stay_as_they_are(monkeypatch, capsys, arguments, words):
    monkeypatch.setenv("OS", "Windows_NT")
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["treeai", *arguments])
    with pytest.raises(SystemExit) as ended:
        main.main()
    assert ended.value.code == 0
    assert words in capsys.readouterr().out.replace("'", "").replace('"', "")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["test", "scenarios/s*"], "2 passed"),
        (["test", "~/**/o*.yaml"], "1 passed"),
        (["validate", "scenarios/*.yaml"], "3 files checked"),
        (["validate", "--assets", "~/scen*"], "3 files checked"),
        (["validate", "none/*.yaml"], "none/*.yaml: error: there is no such file"),
        (["run", "~/scenarios/o*.yaml"], "other"),
        (["run", "scenarios/s*.yaml"], "matches 2 paths"),
    ],
)
def test_paths_are_expanded(treeai_cli, arguments, words):
    assert words in treeai_cli(*arguments).output


def test_a_path_that_exists_is_taken_as_it_is_and_an_output_is_never_a_pattern(write, treeai_cli):
    write(xml("<A/>"), "[a].xml")
    write("not XML", "a.xml")
    write("kept", "r.txt")
    assert treeai_cli("import", "[a].xml", "-o", "~/out").exit_code == 0
    assert treeai_cli("test", "--junit", "[r].txt").exit_code == 0
    assert (Path("out").is_dir(), Path("r.txt").read_text()) == (True, "kept")
