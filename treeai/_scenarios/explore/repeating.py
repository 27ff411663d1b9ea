"""Whether a scenario's runs repeat. Shrinking and a written find both rely on that."""

from __future__ import annotations

from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from treeai._assets.assets import Assets
from treeai._assets.scenarios.scenario import Scenario
from treeai._core.diagnostics import RunError
from treeai._scenarios.explore.trials import fault_of
from treeai._scenarios.inputs import TolerantPlay
from treeai._scenarios.verdict import Verdict, judging
from treeai._world.inspection import read_attributes


class Fingerprint(NamedTuple):
    """A run's failures and error, and a digest of its actors and plain values in every tick."""

    faults: list[object]
    digest: bytes


def fingerprint(scenario: Scenario, assets: Assets) -> Fingerprint:
    """Raises `AssetError` for a task without code."""
    play = TolerantPlay(
        replace(scenario, expect=tuple(one for one in scenario.expect if not one.can_return_to)), assets
    )
    verdict = Verdict(play.scenario)
    digest = sha256()
    try:
        with play:
            for _ in judging(play, verdict):
                values = list(play.world.shared.values())
                for actor in play.world.actors:
                    values += [actor.id, *actor.position]
                    values += read_attributes(actor, play.inspection.property_names(actor)).values()
                    if brain := actor.brain:
                        values += [str(brain.status), brain.state, *brain.blackboard.values()]
                plain = [value for value in values if isinstance(value, str | int | float)]
                digest.update(ascii((plain, play.mocks.calls)).encode())
    except RunError as error:
        verdict.error = verdict.error or error
    failures = [(failure.location, failure.time) for failure in verdict.failures]
    return Fingerprint([*failures, verdict.error and fault_of(verdict.error)], digest.digest())
