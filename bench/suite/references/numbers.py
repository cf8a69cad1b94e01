"""Decimals with a range that holds any answer, and enough digits for a 10^18th power."""

import decimal
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Decimals: TypeAlias = NDArray[Any]
Vector: TypeAlias = NDArray[np.float64]

CONTEXT = decimal.Context(prec=38, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
# A reference that is less sure than this abstains.
WORST_ERROR = Decimal("1e-8")
# An error that is observed, and not proved, counts this many times.
CAUTION = 10
# What a sum of doubles may lose unobserved.
ROUNDING = Decimal("1e-13")


@dataclass(frozen=True)
class Estimate:
    value: Decimal
    error: Decimal
    """Absolute."""

    @property
    def is_sure(self) -> bool:
        return self.error <= WORST_ERROR * self.value


def decimals(values: NDArray[Any]) -> Decimals:
    return np.array([+Decimal(value) for value in values.ravel().tolist()], object).reshape(values.shape)


def from_two_runs(first: Decimal, second: Decimal) -> Estimate:
    return Estimate(first, CAUTION * abs(first - second) + ROUNDING * abs(first))


def geometric_sum(ratio: Decimal, terms: int) -> Decimal:
    if abs(1 - ratio) * terms < Decimal("1e-19"):  # Here the quotient would have fewer digits.
        return Decimal(terms)
    return (1 - ratio**terms) / (1 - ratio)
