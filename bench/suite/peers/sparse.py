"""SciPy's sparse products and solves, and FLINT's recurrences. Building a matrix is never timed."""

import math
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import flint
import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from numpy.typing import NDArray

from ..inputs import banded
from ..inputs.grids import read_open_cells, read_raster
from ..measure import Measured, MemoryMeter, best_time, timed
from .knight import MOVES as KNIGHT

Vector = NDArray[np.float64]
WAZIR = [(-1, 0), (0, -1), (0, 1), (1, 0)]
KING = [*WAZIR, (-1, -1), (-1, 1), (1, -1), (1, 1)]


def _board(side: int, weights: Mapping[tuple[int, int], float]) -> Any:
    """The matrix of the moves that stay on a square board."""
    shift = scipy.sparse.eye_array
    moves = (
        w * scipy.sparse.kron(shift(side, k=i), shift(side, k=j), format="csr")
        for (i, j), w in weights.items()
    )
    return sum(moves)


def _factorise(system: Any) -> Any:
    """The fastest of SuperLU's settings for these matrices: minimum degree on A + A', and no pivoting."""
    options = {"SymmetricMode": True}
    return scipy.sparse.linalg.splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)


def _lifetimes(moves: Any) -> Measured[Vector]:
    system = (scipy.sparse.eye_array(moves.shape[0]) - moves).tocsc()
    meter = MemoryMeter()
    solved = timed(lambda: _factorise(system).solve(np.ones(moves.shape[0])))
    return Measured(solved.answer, solved.seconds, meter.peak_bytes())


def _power(moves: Any, vector: Vector, steps: int) -> Vector:
    for _ in range(steps):
        vector = moves @ vector
    return vector


def wazir_lifetime(side: int, drawn: Path | None) -> Measured[float]:
    """From the centre of an open board, or of a map whose blocked cells lose the walker."""
    is_open = np.ones(side * side, dtype=np.bool_) if drawn is None else read_open_cells(drawn).ravel()
    solved = _lifetimes(_board(side, dict.fromkeys(WAZIR, 0.25))[is_open][:, is_open])
    centre = np.count_nonzero(is_open[: side // 2 * (side + 1)])
    return Measured(float(solved.answer[centre]), solved.seconds, solved.peak_bytes)


def _landscape(resistance: Path, absorption: Path) -> Any:
    ground = read_raster(resistance)
    moves = _board(len(ground), {move: math.hypot(*move) for move in KING}).tocoo()
    moves.data = 2 / ((ground.ravel()[moves.row] + ground.ravel()[moves.col]) * moves.data)
    moves.data *= ((1 - read_raster(absorption).ravel()) / moves.sum(axis=1))[moves.row]
    return moves.tocsr()


def landscape_survival(resistance: Path, absorption: Path, steps: int, state: int) -> Measured[float]:
    moves = _landscape(resistance, absorption)
    return best_time(lambda: float(_power(moves, np.ones(moves.shape[0]), steps)[state]))


def landscape_lifetimes(resistance: Path, absorption: Path) -> Measured[Vector]:
    return _lifetimes(_landscape(resistance, absorption))


def banded_chance(states: int, steps: int, stride: int) -> Measured[float]:
    """The chance of standing on a multiple of `stride`, from a uniform start."""
    moves = banded.matrix(states)
    target = (np.arange(states) % stride == 0).astype(np.float64)
    return best_time(lambda: float(_power(moves, target, steps).mean()))


def knight_count(side: int, steps: int, prime: int) -> Measured[int]:
    """Walks from a corner: two terms for each cell, their minimal polynomial, and x^steps modulo that."""
    moves = _board(side, dict.fromkeys(KNIGHT, 1)).astype(np.int64)

    def count() -> int:
        walks, terms = np.ones(side * side, dtype=np.int64), []
        for _ in range(2 * side * side):
            terms.append(int(walks[0]))
            walks = moves @ walks % prime
        minimal = flint.fmpz_mod_poly_ctx(prime).minpoly(terms)
        modulus = flint.nmod_poly([int(coefficient) for coefficient in minimal.coeffs()], prime)
        power = flint.nmod_poly([0, 1], prime).pow_mod(steps, modulus)
        return (
            sum(int(coefficient) * term for coefficient, term in zip(power.coeffs(), terms, strict=False))
            % prime
        )

    return best_time(count)


def knight_survival_by_eigenvector(side: int, all_steps: tuple[int, ...]) -> list[str]:
    """Survival from the centre of an even board, for steps so many that only the top eigenvector counts.

    The board is folded by its eight symmetries. The eigenvalue's distance from 1 is found directly,
    so that it keeps its digits.
    """
    folded = np.minimum(np.arange(side), np.arange(side)[::-1])
    names = np.maximum.outer(folded, folded) * side + np.minimum.outer(folded, folded)
    _, orbit, sizes = np.unique(names.ravel(), return_inverse=True, return_counts=True)
    fold = scipy.sparse.csr_array((np.ones(side * side), (np.arange(side * side), orbit)))
    leak = (
        fold.T @ (scipy.sparse.eye_array(side * side) - _board(side, dict.fromkeys(KNIGHT, 0.125))) @ fold
    ).tocsc()
    factors, mode = _factorise(leak), np.ones(len(sizes))
    for _ in range(30):
        mode = factors.solve(sizes * mode)
        mode /= math.sqrt(sizes @ mode**2)
    gap = math.fsum(mode * (leak @ mode))
    weight = Decimal(float(mode[orbit[side // 2 * (side + 1)]] * (sizes @ mode)))
    return [str(weight * (steps * Decimal(math.log1p(-gap))).exp()) for steps in all_steps]


def last_cell_in_the_long_run(side: int, chances: Mapping[tuple[int, int], float]) -> Measured[float]:
    """Its share of time, where a move off the board stays put. The others are solved for in its units."""
    moves = _board(side, chances)
    balance = (scipy.sparse.diags_array(moves.sum(axis=1)) - moves).T.tocsc()
    system, inflow = balance[:-1, :-1], -balance[:-1, [-1]].toarray().ravel()
    return best_time(lambda: float(1 / (1 + _factorise(system).solve(inflow).sum())))
