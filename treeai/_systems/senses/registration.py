"""What the senses add to treeai."""

from __future__ import annotations

from typing import Any

from treeai._systems.registration import Registration
from treeai._systems.senses import tasks
from treeai._systems.senses.definitions import Senses
from treeai._systems.senses.memory import Contact
from treeai._systems.senses.system import SenseSystem


def _register(registry: Any) -> None:
    registry.task(tasks.make_noise)
    registry.task(tasks.notice)
    registry.function(tasks.contact, pure=True)
    registry.function(tasks.contacts, pure=True)
    registry.source(tasks.known_actors, name="Contacts")


SYSTEM = Registration(
    register=_register, start=lambda runtime, options: [SenseSystem(runtime)], asset_kinds=[Senses], values=[Contact]
)
