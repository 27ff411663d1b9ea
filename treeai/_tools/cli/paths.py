"""`~` and wildcards in paths, which no shell on Windows expands. Names, settings and `$NAMES` stay as they are."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from treeai._language.yaml.files import is_yaml, real


def expanded(path: str) -> list[str]:
    """The paths that a path stands for. One that exists as it is written, or that matches nothing, is only itself."""
    path = _at_home(path)
    return [path] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True)) or [path]  # noqa: PTH207


def expanded_if_path(word: str) -> list[str]:
    """The same for what may be an asset's name. A path has a folder or a file's ending, as `ai/s*` and `*.yaml` do."""
    return expanded(word) if len(Path(word).parts) > 1 or Path(word).suffix else [word]


def _at_home(path: str) -> str:
    return path if os.path.lexists(path) else os.path.expanduser(path)  # noqa: PTH111  # which never raises


def all_paths(ctx: click.Context, param: click.Parameter, given: Iterable[str]) -> tuple[Path, ...]:
    """The callback of a parameter that takes any number of paths."""
    return tuple(Path(path) for word in given for path in expanded(word))


def existing_paths(ctx: click.Context, param: click.Parameter, given: Iterable[str]) -> tuple[Path, ...]:
    return tuple(click.Path(exists=True, path_type=Path)(path, param, ctx) for path in all_paths(ctx, param, given))


def name_or_path(word: str) -> str:
    """The type of an argument that takes one name or path."""
    first, *others = expanded_if_path(word)
    if others:
        raise click.BadParameter(f"'{word}' matches {len(others) + 1} paths. Give one of them")
    return first


class InputFile(click.Path):
    def __init__(self) -> None:
        super().__init__(exists=True, dir_okay=False, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(name_or_path(str(value)), param, ctx)


class OutputPath(click.Path):
    """A path to write to. It takes no wildcards, which could choose a file to overwrite."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(_at_home(str(value)), param, ctx)


class OutputFile(OutputPath):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = super().convert(value, param, ctx)
        if is_yaml(path.name) or is_yaml(real(path).name):
            self.fail(f"'{value}' is a YAML file. No output may take a name for assets", param, ctx)
        return path
