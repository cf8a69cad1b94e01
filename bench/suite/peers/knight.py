"""The knight, as a careful user of numba or NumPy would write it."""

from pathlib import Path

import numba
import numpy as np
from numpy.typing import NDArray

from ..inputs.grids import read_open_cells
from ..measure import Measured, best_time

MOVES = [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)]


def _survival(side: int, steps: int, row: int, column: int, mask: NDArray[np.uint8] | None) -> float:
    """Gathers backward from ones, which keeps slow subnormal numbers out.

    A halo of zeros replaces the bounds tests. Indices into the row views are never negative, which
    lets the inner loop vectorise, and numba compiles the test of `mask` away.
    """
    old = np.zeros((side + 4, side + 4))
    new = np.zeros((side + 4, side + 4))
    old[2:-2, 2:-2] = 1.0
    if mask is not None:
        old[2:-2, 2:-2] *= mask
    for _ in range(steps):
        for i in range(side):
            up2, up1, down1, down2, out = old[i], old[i + 1], old[i + 3], old[i + 4], new[i + 2]
            for j in range(side):
                far = (up2[j + 1] + up2[j + 3]) + (down2[j + 1] + down2[j + 3])
                near = (up1[j] + up1[j + 4]) + (down1[j] + down1[j + 4])
                mean = (far + near) * 0.125
                out[j + 2] = mean if mask is None else mean * mask[i, j]
        old, new = new, old
    return float(old[row + 2, column + 2])


def _warm(side: int, steps: int, start: int, mask: NDArray[np.uint8] | None) -> Measured[float]:
    compiled = numba.njit(_survival)
    compiled(side, 1, start, start, mask)
    return best_time(lambda: compiled(side, steps, start, start, mask))


def survive(side: int, steps: int, start: int) -> Measured[float]:
    """From the cell (start, start) of an open board."""
    return _warm(side, steps, start, None)


def survive_on_map(path: Path, steps: int, start: int) -> Measured[float]:
    mask = read_open_cells(path).astype(np.uint8)
    return _warm(len(mask), steps, start, mask)


def count_exactly(side: int, steps: int) -> Measured[int]:
    """Walks from a corner, with Python's integers in NumPy object arrays."""

    def count() -> int:
        walks = np.zeros((side + 4, side + 4), dtype=object)
        walks[2, 2] = 1
        first, *rest = (walks[2 + i : 2 + i + side, 2 + j : 2 + j + side] for i, j in MOVES)
        for _ in range(steps):
            walks[2:-2, 2:-2] = sum(rest, first)
        return int(walks.sum())

    return best_time(count)
