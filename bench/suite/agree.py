"""Checks that two tools gave the same answer. A benchmark whose answers differ reports no figure."""

import decimal
from decimal import Decimal

from .measure import BenchmarkError

# kstep's default tolerance, and as much again for the other side.
TOLERANCE = 2e-9

_WIDE = decimal.Context(Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


def _differ(ours: object, theirs: object) -> BenchmarkError:
    return BenchmarkError(f"the answers differ: {str(ours)[:60]} against {str(theirs)[:60]}")


def exactly(ours: object, theirs: object) -> None:
    if ours != theirs:
        raise _differ(ours, theirs)


def closely(ours: str | float, theirs: str | float, tolerance: float = TOLERANCE) -> None:
    """Compares by relative error, in decimal: some answers are far beyond the range of a double."""
    try:
        with decimal.localcontext(_WIDE):
            close = abs(Decimal(ours) - Decimal(theirs)) <= Decimal(tolerance) * abs(Decimal(theirs))
    except decimal.InvalidOperation:
        close = False
    if not close:
        raise _differ(ours, theirs)
