"""Reversible chains, from the slowest modes at both ends of the spectrum.

A diagonal similarity makes the matrix symmetric. The modes are found in doubles, and their eigenvalues are
Rayleigh quotients in decimals, which doubles the digits. A second run on a jittered matrix shows the error.
"""

from decimal import Decimal
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from .chain import Chain
from .numbers import Decimals, Estimate, Vector, decimals, from_two_runs, geometric_sum

MODE_COUNTS = (4, 40)
# A mode is dropped once it has fallen this many powers of e behind.
FADED = 45
JITTER = 4e-16
# Keeps a closed chain's matrix from being singular.
MARGIN = 1e-12
REFINEMENTS = 8


def _factorise(matrix: Any, shift: float) -> Any:
    """With no pivoting, even the tiny entries of a positive solution have small relative errors."""
    system = (shift * sparse.eye_array(matrix.shape[0]) - matrix).tocsc()
    return splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def _scales(chain: Chain) -> Decimals:
    """The square roots of the weights that balance the chain, with 1 at the start."""
    pairs = zip(chain.sources.tolist(), chain.targets.tolist(), strict=True)
    chance = dict(zip(pairs, chain.chances, strict=True))
    order, parents = (part.tolist() for part in breadth_first_order(chain.matrix(), chain.start))
    scales = np.full(chain.size, Decimal(1))
    for state in order[1:]:
        parent = parents[state]
        scales[state] = scales[parent] * (chance[parent, state] / chance[state, parent]).sqrt()
    return scales


class _Symmetric:
    def __init__(self, chain: Chain, steps: int) -> None:
        scales = _scales(chain)
        self.chain, self.steps = chain, steps
        self.entries = chain.chances * scales[chain.sources] / scales[chain.targets]
        self.values = (chain.values * scales).astype(float)
        self.ceiling = float(chain.matrix().sum(axis=1).max()) + MARGIN
        # A drift gives the faster modes a head start.
        self.faded = FADED + float((scales.max() / scales.min()).ln())

    def _eigenvalue(self, mode: Vector) -> Decimal:
        exact = decimals(mode)
        return Decimal(
            (self.entries * exact[self.chain.sources]) @ exact[self.chain.targets] / (exact @ exact)
        )

    def _slowest(self, matrix: Any, count: int, guess: Vector) -> tuple[Vector, Vector]:
        """The greatest eigenvalues in falling order, and their modes as rows."""
        solve = _factorise(matrix, self.ceiling).solve
        inverses, columns = eigsh(LinearOperator(matrix.shape, solve, dtype=float), count, v0=guess)
        modes = columns.T[::-1].copy()
        for _ in range(REFINEMENTS):  # The first mode of a drift has tiny entries, which matter.
            modes[0] = solve(modes[0])
            modes[0] /= np.linalg.norm(modes[0])
        return self.ceiling - 1 / inverses[::-1], modes

    def _sum_of_the_rest(self, matrix: Any, modes: list[Vector]) -> Decimal:
        """The other modes have faded, so their sum is that over all time."""
        known = np.reshape(modes, (-1, self.chain.size))
        solve, total = _factorise(matrix, 1 + MARGIN).solve, np.zeros(self.chain.size)
        term = self.values
        for _ in range(REFINEMENTS):  # A Neumann series takes the margin off again.
            term = solve(term - known @ term @ known)
            term -= known @ term @ known
            total += term
            term *= (1 + MARGIN) - 1
        return Decimal(total[self.chain.start])

    def run(self, count: int, jitter: float) -> Decimal | None:
        """None if more than `count` modes are still alive at one end."""
        chain, random = self.chain, np.random.default_rng(jitter > 0)
        # Rounding errs alike in equal entries, so a part of the jitter is common to all.
        entries = self.entries.astype(float) * (1 + jitter * random.normal(1, 1, len(self.entries)))
        matrix = sparse.csr_array((entries, (chain.sources, chain.targets)), (chain.size,) * 2)
        matrix = (matrix + matrix.T) / 2
        ends = [self._slowest(matrix, count, random.random(chain.size))]
        least = (1 if chain.is_summed else ends[0][0][0]) * np.exp(-self.faded / self.steps) - MARGIN
        if (_factorise(-matrix, least).U.diagonal() <= 0).any():  # Sylvester's law of inertia.
            ends.append(self._slowest(-matrix, count, random.random(chain.size)))
        if any(roots[-1] > least for roots, _ in ends):
            return None
        alive = [mode for roots, modes in ends for mode in modes[roots > least]]
        total = self._sum_of_the_rest(matrix, alive) if chain.is_summed else Decimal(0)
        for mode in alive:
            root = self._eigenvalue(mode)
            growth = geometric_sum(root, self.steps) if chain.is_summed else root**self.steps
            total += Decimal(mode[chain.start]) * Decimal(mode @ self.values) * growth
        return total


def answer(chain: Chain, steps: int) -> Estimate | None:
    symmetric = _Symmetric(chain, steps)
    for count in MODE_COUNTS:
        if count < chain.size and (first := symmetric.run(count, 0)) is not None:
            second = symmetric.run(count, JITTER)
            return None if second is None else from_two_runs(first, second)
    return None
