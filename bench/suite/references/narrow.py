"""Chains with a narrow band, reversible or not, by elimination in decimals.

With r at the top of the spectrum and z just above it, w = (z - r) / (z - x) maps the spectrum into (0, 1].
There x^k is a smooth function of w, so a short Chebyshev series serves at any k, for one solve a term.
The last terms show the error. They stay large while the walker is still on its way to the target.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from operator import mul
from typing import Any

import numba
import numpy as np
from numpy.polynomial.chebyshev import chebinterpolate

from .chain import Chain
from .numbers import CAUTION, ROUNDING, Decimals, Estimate, Vector, decimals

WIDEST_BAND = 4
DEGREE = 46
LAST_TERMS = 6
# k (z - r) / r. The series converges fastest with about 0.7 of its degree.
SHIFT = 30
# How far elimination in doubles may misplace the top of the spectrum.
DOUBLES_ERROR = Decimal("1e-14")


def _eliminate(rows: Any, reach: int) -> bool:
    """Factorises z - A in place. Every pivot is positive just when z is above the spectrum."""
    for state in range(len(rows)):
        row = rows[state]
        if row[reach] <= 0:
            return False
        for down in range(1, min(reach + 1, len(rows) - state)):
            below = rows[state + down]
            factor = below[reach - down] = below[reach - down] / row[reach]
            for right in range(1, reach + 1):
                below[reach - down + right] -= factor * row[reach + right]
    return True


@cache
def _compiled() -> Any:
    return numba.njit(_eliminate)


def _shifted(band: Any, shift: Decimal | float) -> Any:
    rows = -band
    rows[:, band.shape[1] // 2] += shift
    return rows


def _bisect(
    is_above: Callable[[Decimal], bool], low: Decimal, high: Decimal, width: Decimal
) -> tuple[Decimal, Decimal]:
    while high - low > width:
        middle = (low + high) / 2
        low, high = (low, middle) if is_above(middle) else (middle, high)
    return low, high


def _top(band: Decimals, steps: int) -> Decimal:
    """The greatest eigenvalue, from above and to within 1 / k."""
    reach, doubles = band.shape[1] // 2, band.astype(float)
    low, high = _bisect(
        lambda z: _compiled()(_shifted(doubles, float(z)), reach), Decimal(0), Decimal(1), DOUBLES_ERROR
    )
    return _bisect(
        lambda z: _eliminate(_shifted(band, z).tolist(), reach),
        low - DOUBLES_ERROR,
        high + DOUBLES_ERROR,
        Decimal(1) / steps,
    )[1]


def _solver(band: Decimals, shift: Decimal) -> Callable[[Decimals], Decimals]:
    reach, rows = band.shape[1] // 2, _shifted(band, shift).tolist()
    if not _eliminate(rows, reach):
        raise ArithmeticError("the shift is inside the spectrum")
    lower = [row[:reach] for row in rows]
    upper = [(row[:reach:-1], 1 / row[reach]) for row in reversed(rows)]

    def solve(right: Decimals) -> Decimals:
        forward, backward = [Decimal(0)] * reach, [Decimal(0)] * reach
        for value, factors in zip(right.tolist(), lower, strict=True):
            forward.append(value - sum(map(mul, factors, forward[-reach:])))
        for value, (factors, inverse) in zip(reversed(forward), upper, strict=False):
            backward.append((value - sum(map(mul, factors, backward[-reach:]))) * inverse)
        return np.fromiter(reversed(backward), object, len(right))

    return solve


def _series(
    chain: Chain, band: Decimals, top: Decimal, steps: int, function: Callable[[Vector], Vector]
) -> Estimate:
    """Applies a function of the gap 1 - x / r. A factor w stands outside the series, to damp the far end."""

    def over_w(nodes: Vector) -> Vector:
        w = (nodes + 1) / 2
        return function(SHIFT / steps * (1 / w - 1)) / w

    margin = top * SHIFT / steps
    solve = _solver(band, top + margin)
    older = solve(chain.values) * margin
    old = solve(older) * (2 * margin) - older
    entries = [older[chain.start], old[chain.start]]
    while len(entries) <= DEGREE:
        older, old = old, solve(old) * (4 * margin) - old - old - older
        entries.append(old[chain.start])
    terms = decimals(chebinterpolate(over_w, DEGREE)) * entries
    return Estimate(terms.sum(), CAUTION * abs(terms[-LAST_TERMS:]).sum() + ROUNDING * abs(terms).sum())


def answer(chain: Chain, steps: int) -> Estimate:
    reach = max(chain.bandwidth, 1)
    band = np.full((chain.size, 2 * reach + 1), Decimal(0))
    np.add.at(band, (chain.sources, chain.targets - chain.sources + reach), chain.chances)

    def log_power(gaps: Vector) -> Vector:
        return np.asarray(float(steps) * np.log1p(-np.minimum(gaps, 1 - 1e-9)))

    def near_top(gaps: Vector) -> Vector:
        return -np.expm1(log_power(gaps)) / gaps if chain.is_summed else np.exp(log_power(gaps))

    def near_bottom(gaps: Vector) -> Vector:
        return np.exp(log_power(gaps)) / (np.minimum(gaps, 1) - 2 if chain.is_summed else 1)

    top = Decimal(1) if chain.is_summed else _top(band, steps)
    above, below = _series(chain, band, top, steps, near_top), Estimate(Decimal(0), Decimal(0))
    # The generator's wider bands have short odd cycles everywhere, and so no eigenvalue near -r.
    if reach == 1 and not all(band[:, reach]):
        below = _series(chain, -band, top, steps, near_bottom)
    scale = top**steps
    return Estimate((above.value + (-1) ** steps * below.value) * scale, (above.error + below.error) * scale)
