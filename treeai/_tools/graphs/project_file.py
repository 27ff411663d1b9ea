"""`treeai.yaml` as an asset, so that a diff can compare it like any other."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from treeai._assets.project import Project, _read_project
from treeai._language.schema.references import Asset


@dataclass(frozen=True, eq=False, kw_only=True)
class ProjectFile(Asset, Project):
    kind: ClassVar[str] = "project"
    family: ClassVar[str] = "project"
    __eq__ = object.__eq__  # as for any asset, and not by its fields
    __hash__ = object.__hash__

    @classmethod
    def read(cls, file: Path) -> ProjectFile:
        return cls(name=file.name, **vars(_read_project(file)))


def listed_folders(file: Path) -> list[Path]:
    return [file.parent / folder.replace("\\", "/") for folder in _read_project(file).assets]
