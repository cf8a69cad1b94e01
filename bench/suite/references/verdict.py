"""Picks a reference for a case, and holds kstep's answer against it."""

import decimal
import math
from dataclasses import dataclass
from decimal import Decimal

from ..inputs.far import Case
from . import chain, modes, narrow, sliders, stepping
from .numbers import CONTEXT, Estimate

HALF = Decimal("0.5")
# The other references take it that the middle of the spectrum has faded.
FEWEST_FAR_STEPS = 1000
# The decimals have too few digits for a higher power.
MOST_STEPS = 10**24


@dataclass(frozen=True)
class Verdict:
    is_wrong: bool
    reference: str


def _estimate(case: Case, steps: int) -> Estimate | None:
    if case.question == "reach" and case.start == case.target:
        return Estimate(Decimal(1), Decimal(0))
    if case.model.slider:
        return sliders.answer(case, steps)
    built = chain.build(case)
    if built.is_zero(steps):
        return Estimate(Decimal(0), Decimal(0))
    can_step = stepping.is_affordable(built, steps)
    if can_step and (stepped := stepping.answer(built, steps)).is_sure:
        return stepped
    if steps < FEWEST_FAR_STEPS:
        return None
    if built.bandwidth <= narrow.WIDEST_BAND:
        return narrow.answer(built, steps)
    return modes.answer(built, steps)


def reference(case: Case, steps: int) -> Estimate | None:
    """The answer after these steps, or None to abstain. For a median, it is the chance of survival."""
    with decimal.localcontext(CONTEXT):
        estimate = _estimate(case, steps) if steps <= MOST_STEPS else None
        return estimate if estimate and estimate.is_sure else None


def _judge_median(case: Case, median: Decimal, error: Decimal) -> Verdict | None:
    """Survival must pass a half within the stated error of the median."""
    if not median.is_finite():
        return None
    early, late = math.ceil(median * (1 - error)) - 1, math.floor(median * (1 + error))
    before, after = reference(case, early), reference(case, late)
    if before is None or after is None:
        return None
    is_wrong = before.value + before.error <= HALF or after.value - after.error > HALF
    return Verdict(is_wrong, f"survival {before.value:.15g} at {early} and {after.value:.15g} at {late}")


def judge(case: Case, printed: str, relative_error: float) -> Verdict | None:
    """An answer is wrong if it is further from the reference than their two errors allow."""
    with decimal.localcontext(CONTEXT):
        value, error = Decimal(printed), Decimal(relative_error)
        if case.question == "median":
            return _judge_median(case, value, error)
        truth = reference(case, case.steps)
        if truth is None:
            return None
        is_wrong = abs(value - truth.value) > error * truth.value + truth.error
        doubt = truth.error / truth.value if truth.value else 0
        return Verdict(is_wrong, f"{truth.value:.15g} within {float(doubt):.1e}")
