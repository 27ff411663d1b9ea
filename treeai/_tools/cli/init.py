"""`treeai init`."""

from __future__ import annotations

import tempfile
from pathlib import Path

import click

from treeai._assets.live.plugins import Plugins
from treeai._assets.loading.loader import vocabulary_of
from treeai._assets.project import project_sources
from treeai._assets.schemas import FOLDER, editor_settings, write_schemas
from treeai._core.diagnostics import Location, asset_error
from treeai._language.yaml.files import PROJECT_FILE, files_in
from treeai._tools.cli.options import OUTPUT_FOLDER, json_option
from treeai._tools.cli.output import echo, print_json
from treeai._tools.cli.shell import command_line

_FOLDERS = ("trees", "plans", "scenarios")
_PLUGIN = "my_game.py"
_EMPTY_PROJECT = """\
# The project file. Every command finds it from this folder or any folder below.
assets: [trees, plans, scenarios]   # searched recursively for .yaml and .yml
plugins:                            # modules with a register(registry): the only code that assets can reach
  - treeai.sandbox                  # MoveTo, Attack and the like. Remove it to give those names to your own tasks
  - my_game
"""
_EMPTY_PLUGIN = '''\
"""Your game's own tasks. treeai.yaml names this module as a plugin, and `treeai tasks` lists what it adds."""

import treeai


def register(registry: treeai.Registry) -> None:
    """Add each task here, as `registry.task(open_door)`."""
'''
_STARTER_STEPS = ("run heist", "run squad_skirmish", "run lane_battle", "test", "graph squad -o squad.svg", "studio")


@click.command("init")
@click.argument("folder", metavar="DIR", type=OUTPUT_FOLDER)
@click.option(
    "--empty", is_flag=True, help="Leave out the scenarios and the custom task, so that their names are free."
)
@json_option
def command(folder: Path, empty: bool, as_json: bool) -> None:
    """Write a starter project: a heist, two battles, a custom task, and schemas for your editor.

    It never overwrites a file. If one of the project's is in the way, it writes nothing.
    """
    project = _empty_files() if empty else _starter_files()
    if taken := [name for name, content in project.items() if _is_in_the_way(folder, name, content)]:
        more = f" and {len(taken) - 3} more" if len(taken) > 3 else ""
        raise asset_error(
            f"{', '.join(taken[:3])}{more} would be overwritten, so nothing was written", Location(str(folder))
        )
    written = _write(folder, project)
    extras = _schemas(folder) | {name: text.encode() for name, text in editor_settings().items()}
    kept = [name for name, content in extras.items() if _is_in_the_way(folder, name, content)]
    written += _write(folder, {name: content for name, content in extras.items() if name not in kept})
    if as_json:
        print_json({"folder": str(folder), "written": written, "kept": kept})
    else:
        echo(_summary(folder, written, kept, ("tasks", "studio") if empty else _STARTER_STEPS))


def _starter_files() -> dict[str, bytes]:
    """The starter project's files by name. A wheel carries them, and an editable install finds them in the checkout."""
    package = Path(__file__).parents[2]
    root = package / "_starter" if (package / "_starter").is_dir() else package.parent
    files = [root / PROJECT_FILE, root / _PLUGIN, *(file for name in _FOLDERS for file in files_in(root / name))]
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def _empty_files() -> dict[str, bytes]:
    """A project without assets. Git keeps no empty folder and `validate` needs a file, so each folder has one."""
    note = "# Write your {} here, or in any other .yaml file in this folder.\n"
    folders = {f"{name}/my_{name}.yaml": note.format(name).encode() for name in _FOLDERS}
    return {PROJECT_FILE: _EMPTY_PROJECT.encode(), _PLUGIN: _EMPTY_PLUGIN.encode(), **folders}


def _schemas(folder: Path) -> dict[str, bytes]:
    with Plugins().in_use():
        catalog, mocked = vocabulary_of(project_sources(folder / PROJECT_FILE))
    with tempfile.TemporaryDirectory() as scratch:
        return {f"{FOLDER}/{file.name}": file.read_bytes() for file in write_schemas(catalog, Path(scratch), mocked)}


def _is_in_the_way(folder: Path, name: str, content: bytes) -> bool:
    """Whether writing a file would overwrite something. An identical file does not count, so `init` can resume."""
    file = folder / name
    if file.exists() or file.is_symlink():
        return not file.is_file() or file.read_bytes() != content
    return any(parent.exists() and not parent.is_dir() for parent in file.parents)


def _write(folder: Path, files: dict[str, bytes]) -> list[str]:
    missing = [name for name in files if not (folder / name).exists()]
    for name in missing:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as file:
            file.write(files[name])
    return missing


def _summary(folder: Path, written: list[str], kept: list[str], commands: tuple[str, ...]) -> str:
    steps = [f"treeai {command}" for command in commands]
    if folder.resolve() != Path.cwd():
        steps.insert(0, command_line(["cd", f"./{folder}" if str(folder).startswith("-") else str(folder)]))
    lines = [f"Wrote {len(written)} files in {folder}." if written else f"The starter project is in {folder} already."]
    lines += [f"Kept your own {name}." for name in kept]
    return "\n".join([*lines, "Try:", *(f"  {step}" for step in steps)])
