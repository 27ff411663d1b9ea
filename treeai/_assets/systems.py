"""The systems that treeai is made with. Each is one folder, which only its line here and its public names refer to."""

from importlib import import_module
from types import ModuleType

from treeai._systems.registration import Registration

_FOLDERS = (
    "treeai._systems.lanes",
    "treeai._systems.tactics",
    "treeai._systems.senses",
    "treeai._systems.claims",
)


def modules_of_systems(name: str) -> list[ModuleType]:
    """The module of that name in each system's folder: `registration` for the runtime, or `view` for the tools."""
    return [import_module(f"{folder}.{name}") for folder in _FOLDERS]


SYSTEMS: tuple[Registration, ...] = tuple(module.SYSTEM for module in modules_of_systems("registration"))
SETTINGS = {name: cls for system in SYSTEMS for name, cls in system.settings.items()}
VALUES = tuple(cls for system in SYSTEMS for cls in system.values)
