"""The pytest plugin. It is outside the package so that pytest imports treeai only within a treeai project."""

from __future__ import annotations

from pathlib import Path

import pytest


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in (".yaml", ".yml"):
        return None
    if not any((folder / "treeai.yaml").is_file() for folder in file_path.parents):
        return None
    from treeai._scenarios.pytest_items import collector_for

    return collector_for(file_path, parent)
