"""Walks in the quarter plane, with Python's integers in NumPy object arrays."""

import numpy as np

from ..measure import Measured, best_time

GESSEL = [(1, 0), (-1, 0), (1, 1), (-1, -1)]


def excursions(steps: int) -> Measured[int]:
    """Walks from the corner back to it. A step touches only the cells that leave time to return."""

    def count() -> int:
        walks = np.zeros((steps // 2 + 3,) * 2, dtype=object)
        walks[1, 1] = 1
        for done in range(1, steps + 1):
            end = min(done, steps - done) + 2
            first, *rest = (walks[1 - i : end - i, 1 - j : end - j] for i, j in GESSEL)
            walks[1:end, 1:end] = sum(rest, first)
        return int(walks[1, 1])

    return best_time(count)
