"""Prices for the targets, at which the units would spread out by themselves.

SciPy's solver is slow when everyone wants the same targets, and quick once such prices are added to the costs. The
guess is Sinkhorn's scaling of a soft choice that hardens step by step. A poor one costs time, never exactness.
"""

from __future__ import annotations

from typing import Any

import numpy

_CROWDED = 0.1  # the share of units that cannot have their first choice
_STEPS = 8
_SCALINGS = 25
_HARDENING = 3
_ROUNDING = 2.0**-48  # of the largest cost that a unit pays


def guess_prices(costs: Any, room: Any) -> Any:
    """Positive for the targets that should fill up, and the lower the less wanted. Zeros if a guess would not pay."""
    units, targets = costs.shape
    prices = numpy.zeros(targets)
    if (numpy.bincount(costs.argmin(axis=1), minlength=targets) - room).clip(min=0).sum() < _CROWDED * units:
        return prices
    with numpy.errstate(all="ignore"):
        regrets = costs - costs.min(axis=1, keepdims=True)
        sample = regrets[::16][numpy.isfinite(regrets[::16])]
        # Not the few enormous ones, such as those that stand for infinite scores.
        spread = sample[sample <= numpy.quantile(sample, 0.8)].std() * 2 or sample.std()
        if not spread:
            return prices
        regrets = (regrets / spread).astype(numpy.float32)
        softness = 1.0
        for _ in range(_STEPS):
            softness /= _HARDENING
            prices = _settle(regrets, room, prices, softness)
    # Rounded, so that a processor's last bits seldom decide between equal solutions, and whole costs stay exact.
    step = 2.0 ** numpy.floor(numpy.log2(softness * spread))
    return (prices * spread / step).round() * step


def _settle(regrets: Any, room: Any, prices: Any, softness: float) -> Any:
    """Raise the price of whatever is in more demand than it has room for, and lower the rest."""
    start = prices.clip(min=0)
    appeal = regrets + start.astype(numpy.float32)
    appeal -= appeal.min(axis=1, keepdims=True)
    appeal *= -1 / numpy.float32(softness)
    numpy.exp(appeal.clip(min=-40, out=appeal), out=appeal)
    for _ in range(_SCALINGS):
        discount = numpy.exp(((start - prices.clip(min=0)) / softness).clip(-30, 30)).astype(numpy.float32)
        # einsum, because the sums of `@` depend on the number of threads.
        demand = numpy.einsum("u,ut->t", 1 / numpy.einsum("ut,t->u", appeal, discount), appeal)
        prices = _balanced(start / softness + numpy.log(demand / room), room, len(regrets)) * softness
    return prices


def _balanced(excess: Any, room: Any, units: int) -> Any:
    """Shift the logarithms of demand over room alike, so that the targets, none past its room, take all the units."""
    dearest_first = numpy.argsort(-excess, kind="stable")
    room = room[dearest_first]
    left_over = units - (room.cumsum() - room)
    rest = numpy.logaddexp.accumulate((excess[dearest_first] + numpy.log(room))[::-1])[::-1]
    return excess + (numpy.log(left_over[left_over > 0]) - rest[left_over > 0]).max()


def lowest_prices(costs: Any, target_of: Any) -> Any:
    """The lowest prices, from zero up, at which no unit would leave its target.

    The assignment must be the cheapest for its loads. It is the cheapest of all if only full targets need a price.
    """
    paid = costs[numpy.arange(len(costs)), target_of]
    rounding = _ROUNDING * numpy.abs(paid).max()
    by_target = numpy.argsort(target_of, kind="stable")
    used, starts = numpy.unique(target_of[by_target], return_index=True)
    gains = numpy.maximum.reduceat(paid[by_target, None] - costs[by_target], starts)
    among_used = gains[:, used]
    prices = numpy.zeros(len(used))
    raised = numpy.arange(len(used))
    for _ in used:
        needed = (among_used[raised] + prices[raised, None]).max(axis=0, initial=0)
        raised = numpy.flatnonzero(needed > prices + rounding)
        if not len(raised):
            break
        prices[raised] = needed[raised]
    needed = (gains + prices[:, None]).max(axis=0)
    return numpy.where(needed > rounding, needed, 0)
