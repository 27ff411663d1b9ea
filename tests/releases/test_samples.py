"""Today's code opens each release's saves and recordings."""

import base64
import gzip
import json
import re
import shutil
import sys
import zlib
from contextlib import suppress
from itertools import accumulate

import pytest
import yaml
from click.testing import CliRunner

import treeai
from tests.releases import command_line, games, make, samples
from treeai._language.yaml.edits.splices import Refused
from treeai._language.yaml.edits.text import YamlText


def each(pattern):
    """Runs a test for each such file of each game of each release."""
    files = sorted(file for release in samples.RELEASES for file in release.glob(f"*/{pattern}"))
    assert files
    return pytest.mark.parametrize("file", files, ids=lambda file: "-".join(file.parts[-3:]))


def project_of(file):
    return file.parents[1] / "project"


def restored(file, assets, engine="compiled"):
    beside = file.with_suffix(".bodies.json")
    bodies = samples.read(beside) if beside.exists() else {}
    return games.restore(games.GAMES[file.parent.name], file, bodies, assets, engine)


@each("*.save")
def test_a_save_opens_as_it_was_and_plays_to_the_end(file, engine):
    tick = int(file.stem)
    with restored(file, treeai.load_project(project_of(file)), engine) as world:
        released = file.with_name("digests.txt").read_text(encoding="utf-8").split()
        assert games.digest(games.state_of(world)) == released[tick]
        list(games.play(games.GAMES[file.parent.name], world, tick + 1))
        assert world.diagnostics == []


def played(file, assets):
    with restored(file, assets) as world:
        states = [games.state_of(world), *games.play(games.GAMES[file.parent.name], world, int(file.stem) + 1)]
        return json.dumps(states), [one.message for one in world.diagnostics]


@pytest.fixture
def project(file, tmp_path, monkeypatch):
    for plugin in project_of(file).glob("*.py"):  # the copy's take their names
        monkeypatch.delitem(sys.modules, plugin.stem, raising=False)
    return shutil.copytree(project_of(file), tmp_path / "project")


@pytest.mark.slow
@each("*.save")
def test_a_save_outlasts_a_patch_that_adds_nodes_and_states_everywhere(file, project):
    expected = played(file, treeai.load_project(project))
    for path in project.glob("*/*.yaml"):
        documents = list(yaml.load_all(path.read_bytes(), yaml.BaseLoader)) if path.parent.name != "scenarios" else []
        text = YamlText(path.read_text(encoding="utf-8"))
        for address, key in reversed(list(lists_in(documents))):
            with suppress(Refused):  # an alias, which gets its anchor's
                text = text.insert((*address, 0), IDLE[key])
        path.write_text(text.text, encoding="utf-8")
    assert played(file, treeai.load_project(project)) == expected


IDLE = {
    "sequence": "Succeed",
    "selector": "Fail",
    "reactive_selector": "Fail",
    "states": {"name": "Added", "if": "time < 0"},
}


def lists_in(data, address=()):
    for key, part in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        if key in IDLE and isinstance(part, list):
            yield (*address, key), key
        yield from lists_in(part, (*address, key))


@pytest.mark.slow
@pytest.mark.parametrize(
    "file", sorted(samples.HERE.glob("*/outpost/*.save")), ids=lambda file: "-".join(file.parts[-3:])
)
def test_a_save_follows_renames_that_came_after_its_release(file, project):
    expected, _ = played(file, treeai.load_project(project))
    renames = {
        "key:warden.paces": "strides",
        "state:warden/Alert": "Roused",
        "tree:rounds": "beat",
        "command:melee": "slash",
    }
    for old, new in renames.items():
        command_line.run(project, "rename", old, new, may_warn=True)
    seen, warnings = played(file, treeai.load_project(project))
    for new, old in (('"strides"', '"paces"'), ('"Roused', '"Alert'), ('"slash"', '"melee"')):
        seen = seen.replace(new, old)
    assert (seen, warnings) == (expected, [])


def without_new_keys(today, released):
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: without_new_keys(today[key], released[key]) for key in today if key in released}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(without_new_keys, today, released))
    return today


@each("run.rec")
def test_a_recording_is_explained_with_the_same_facts(file, tmp_path):
    for time, released in samples.read(file.with_name("explained.json")).items():
        today = json.loads(command_line.run(tmp_path, "explain", file, "--at", time, "--json"))
        assert without_new_keys(today, released) == released
        assert today["orders"].keys() == released["orders"].keys()
        assert today["removed"] == released["removed"]


def values_in(data):
    if isinstance(data, dict | list):
        return set().union(*map(values_in, data.values() if isinstance(data, dict) else data))
    return {data}


@each("run.rec")
def test_a_recording_reaches_its_page_whole(file, tmp_path):
    """Every tick, actor, tree, label and brain is in the page's data, which is otherwise free to change."""
    command_line.run(tmp_path, "view", file, "-o", "page.html")
    blocks = re.findall(rb'<script type="application/octet-stream"[^>]*>([^<]*)', (tmp_path / "page.html").read_bytes())
    index, *chunks = (json.loads(zlib.decompress(base64.b64decode(block))) for block in blocks)
    _header, *frames = map(json.loads, gzip.decompress(file.read_bytes()).splitlines())
    assert index["about"]["complete"]
    times = [time for summary in index["summaries"] for time in accumulate(summary["times"])]
    assert times == [round(frame["time"] * 1e6) for frame in frames]
    recorded = [[frame.get(part) for part in ("trees", "labels", "brains")] for frame in frames]
    actors = {id for frame in frames for id in frame.get("positions", ())}
    assert actors
    assert (actors | values_in(recorded)) - values_in([index, chunks]) == set()


def test_samples_are_never_made_again(tmp_path):
    result = CliRunner().invoke(make.main, [str(tmp_path), samples.RELEASES[0].name])
    assert result.exit_code == 2
    assert "never made again" in result.output
