"""Every step in turn, in doubles. Nothing is subtracted, so the error is proved."""

from decimal import Decimal
from functools import cache
from typing import Any

import numba
import numpy as np

from .chain import Chain, Indices
from .numbers import Estimate, Vector

MOST_PRODUCTS = 2e9
# Less is dropped, since subnormal numbers are slow.
NEGLIGIBLE = 1e-290


def _step(rows: Indices, columns: Indices, chances: Vector, old: Vector, start: int, steps: int) -> Vector:
    """The start's entry at the last step, and its sum over the steps before."""
    new, total = np.empty_like(old), 0.0
    for _ in range(steps):
        total += old[start]
        for state in range(len(old)):
            mean = 0.0
            for entry in range(rows[state], rows[state + 1]):
                mean += chances[entry] * old[columns[entry]]
            new[state] = mean if mean > NEGLIGIBLE else 0.0
        old, new = new, old
    return np.array([old[start], total])


@cache
def _compiled() -> Any:
    return numba.njit(_step)


def is_affordable(chain: Chain, steps: int) -> bool:
    return (len(chain.chances) + chain.size) * steps <= MOST_PRODUCTS


def answer(chain: Chain, steps: int) -> Estimate:
    matrix = chain.matrix()
    rows, columns = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
    last, total = _compiled()(rows, columns, matrix.data, chain.values.astype(float), chain.start, steps)
    value = Decimal(total if chain.is_summed else last)
    roundings = (steps + 1) * (int(np.diff(rows).max()) + 2)
    return Estimate(value, value * roundings / 2**53 + Decimal(NEGLIGIBLE) * steps**2)
