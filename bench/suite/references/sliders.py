"""Sliders on an open board. They mix in some hundred steps, and from then on one mode is left."""

from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inputs.far import Case
from .chain import index, living
from .numbers import Estimate, decimals, from_two_runs, geometric_sum

# Two runs, which differ if the first has not yet settled.
SETTLING_STEPS = (400, 500)


class _Slider:
    def __init__(self, case: Case) -> None:
        rows, columns = (axis.ravel() for axis in np.indices(case.model.open.shape))
        straight, diagonal = [rows, columns], [rows + columns, rows - columns + columns.max()]
        self.lines = {"rook": straight, "bishop": diagonal, "queen": straight + diagonal}[case.model.slider]
        self.degrees = self.neighbours(np.ones(len(rows), int))
        self.case, self.is_alive = case, living(case)

    def neighbours(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each cell, the sum over the cells one move away."""
        total: NDArray[Any] = -len(self.lines) * values
        for line in self.lines:
            sums = np.zeros(line.max() + 1, values.dtype)
            np.add.at(sums, line, values)
            total += sums[line]
        return total

    def run(self, steps: int, settling: int) -> Decimal:
        case = self.case
        start, target = index(case.model, case.start), index(case.model, case.target)
        values = np.full(len(self.degrees), case.question in ("survive", "median"), np.longdouble)
        values[target] = 1
        if case.question == "reach":
            values = self.neighbours(values) / self.degrees
        values *= self.is_alive
        early = np.longdouble(0)
        for _ in range(min(steps, settling)):
            early += values[start]
            values = self.neighbours(values) / self.degrees * self.is_alive

        # The Rayleigh quotient has twice the digits of its vector. A bishop keeps to its colour.
        own_colour = self.lines[0] % 2 == self.lines[0][start] % 2
        mode = decimals(values.astype(float) * (own_colour if case.model.slider == "bishop" else 1))
        root = mode @ self.neighbours(mode) / (mode @ (mode * self.degrees)) if mode[start] else Decimal(1)
        later = max(steps - settling, 0)
        if case.question in ("reach", "visits"):
            return Decimal(float(early)) + Decimal(mode[start]) * geometric_sum(root, later)
        return Decimal(mode[start] * root**later)


def answer(case: Case, steps: int) -> Estimate:
    slider = _Slider(case)
    first, second = (slider.run(steps, settling) for settling in SETTLING_STEPS)
    return from_two_runs(second, first)
