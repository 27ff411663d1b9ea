"""What claims add to treeai."""

from __future__ import annotations

from typing import Any

from treeai._systems.claims import functions
from treeai._systems.claims.checks import check_guards
from treeai._systems.claims.definitions import Pool
from treeai._systems.claims.system import Claims
from treeai._systems.registration import Registration


def _register(registry: Any) -> None:
    registry.function(functions.room, pure=True)
    registry.function(functions.holders, pure=True)


SYSTEM = Registration(
    register=_register, start=lambda runtime, options: [Claims(runtime)], asset_kinds=[Pool], check=check_guards
)
