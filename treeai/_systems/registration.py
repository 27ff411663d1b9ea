"""What a system's folder tells treeai about itself. Its `registration.py` has one `Registration`, named `SYSTEM`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from treeai._behavior.nodes.definitions import Node
from treeai._core.diagnostics import Diagnostic
from treeai._core.runtime import Runtime, System
from treeai._language.schema.references import Asset


@dataclass(frozen=True, kw_only=True)
class Registration:
    """All that a system adds to the loader, to a world and to a save.

    Attributes:
        register: Adds its tasks, functions and sources to a `Registry`, as a plugin would.
        start: Makes its parts of a new world from the world's options, in the order in which they are restored.
        asset_kinds: The classes of its assets, in the order in which they are read.
        check: Finds problems between assets. It is given all the assets, and all their nodes.
        options: The keywords of `World` that it reads, which `World` must declare. Its parts save each under that name.
        settings: For an option that is a mapping, its dataclass, with a `check_on` as `LaneSettings` has.
        values: Its frozen dataclasses that a blackboard may hold, and so a save.
    """

    register: Callable[[Any], None]
    start: Callable[[Runtime, Mapping[str, Any]], Sequence[System]]
    asset_kinds: Sequence[type[Asset]] = ()
    check: Callable[[Sequence[Asset], Sequence[Node]], Iterable[Diagnostic]] = lambda assets, nodes: ()
    options: Sequence[str] = ()
    settings: Mapping[str, type] = field(default_factory=dict)
    values: Sequence[type] = ()
