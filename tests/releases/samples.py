"""Writing and reading the files of a release's folder."""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import yaml

import treeai
from tests.releases import command_line, games, interface

HERE = Path(__file__).parent
RELEASES = sorted(file.parent for file in HERE.glob("*/api.json"))


def read(file):
    return json.loads(file.read_bytes())


def write(source, folder):
    assert Path(treeai.__file__).is_relative_to(source), f"the treeai in use is {treeai.__file__}"
    project = folder / "project"
    _freeze_project(source, project, folder.name)
    for game in games.GAMES.values():
        (folder / game.name).mkdir()
        _write_run(game, project, folder / game.name)
        _write_recording(game, project, folder / game.name)
    with tempfile.TemporaryDirectory() as empty:
        _write_json(folder / "api.json", interface.names(Path(empty)))
        for name, schema in interface.schemas(Path(empty)).items():
            _write_json(folder / f"{name}_keys.json", interface.yaml_keys(schema))


def _freeze_project(source, project, release):
    settings = yaml.safe_load((source / "treeai.yaml").read_bytes())
    for assets in settings["assets"]:
        shutil.copytree(source / assets, project / assets)
    for game in ("outpost", "caravan"):
        shutil.copy(HERE / game / f"{game}.yaml", project / "trees")
    settings["plugins"] = ["treeai.sandbox"]
    for plugin in (source / "my_game.py", HERE / "outpost" / "outpost.py"):
        # One process loads every release's plugins, so each needs a module name of its own.
        module = f"{plugin.stem}_{release.replace('.', '_')}"
        shutil.copy(plugin, project / f"{module}.py")
        settings["plugins"].append(module)
    _write_text(project / "treeai.yaml", yaml.safe_dump(settings, default_flow_style=None))


def _write_run(game, project, folder):
    digests = []
    with game.start(project, "compiled") as world:
        for tick, state in enumerate(games.play(game, world)):
            digests.append(games.digest(state))
            if tick in game.saved_after:
                world.save(folder / f"{tick}.save")
                if bodies := games.bodies_of(world):
                    _write_json(folder / f"{tick}.bodies.json", bodies)
        assert not world.diagnostics, world.diagnostics
    _write_text(folder / "digests.txt", "".join(f"{digest}\n" for digest in digests))
    _write_json(folder / "end.json", state)


def _write_recording(game, project, folder):
    recording = folder / "run.rec"
    if isinstance(game, games.Battle):
        command_line.run(project, "run", game.name, "--record", recording)
    else:
        # Inside the project, so that the recording names its files by relative paths.
        with chdir(project), game.start(project, "compiled") as world, treeai.Recorder(world, recording):
            list(games.play(game, world))
    explained = {
        str(time): json.loads(command_line.run(folder, "explain", recording, "--at", time, "--json"))
        for time in game.explained_at
    }
    _write_json(folder / "explained.json", explained)


def _write_json(file, mapping):
    """A line for each key, which is small and still readable."""
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in mapping.items())
    _write_text(file, f"{{\n{lines}\n}}\n")


def _write_text(file, text):
    file.write_text(text, encoding="utf-8", newline="\n")
