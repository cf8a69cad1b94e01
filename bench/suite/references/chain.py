"""A case as a matrix A and a vector v, built from the rules in the manual."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from ..inputs.far import Case, Cell, Model
from .numbers import Decimals, decimals

Indices: TypeAlias = NDArray[np.intp]
Edges: TypeAlias = tuple[Indices, Indices, Decimals]


@dataclass(frozen=True)
class Chain:
    """The answer is the start's entry of A^k v, or of the sum of A^j v over j < k."""

    sources: Indices
    targets: Indices
    chances: Decimals
    values: Decimals
    start: int
    is_summed: bool

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def bandwidth(self) -> int:
        return int(abs(self.sources - self.targets).max(initial=0))

    def matrix(self) -> Any:
        return sparse.csr_array((self.chances.astype(float), (self.sources, self.targets)), (self.size,) * 2)

    def is_zero(self, steps: int) -> bool:
        """Whether no walk gets to v, or none whose length has the right parity."""
        with_parity = sparse.kron([[0, 1], [1, 0]], self.matrix(), "csr")
        parities, states = np.divmod(_reached(with_parity, self.start), self.size)
        return not any(self.values[states if self.is_summed else states[parities == steps % 2]])


def _reached(matrix: Any, start: int) -> Indices:
    return np.sort(breadth_first_order(matrix, start, return_predecessors=False))


def _weights(model: Model, move: Cell, sources: Indices, targets: Indices, resistance: Decimals) -> Decimals:
    if model.band is not None:
        return decimals(model.band[sources, move[0] + model.band.shape[1] // 2])
    if model.resistance is not None:
        length = Decimal(sum(step * step for step in move)).sqrt()
        return np.asarray(1 / ((resistance[sources] + resistance[targets]) * length))
    return np.full(len(sources), Decimal(model.moves[move]))


def _edges(model: Model) -> Edges:
    """Between the cells in row-major order, with none yet lost."""
    shape, cells = model.open.shape, np.argwhere(model.open)
    everywhere = np.flatnonzero(model.open)
    written = [] if model.resistance is None else model.resistance.ravel().tolist()
    resistance = np.array([Decimal(f"{value:.3f}") for value in written], object)
    reach = 0 if model.band is None else model.band.shape[1] // 2
    parts, totals = [], np.full(model.open.size, Decimal(0))
    for move in model.moves or [(step,) for step in range(-reach, reach + 1)]:
        landings = np.ravel_multi_index(tuple((cells + move).T), shape, mode="clip")
        is_legal = ((cells + move >= 0) & (cells + move < shape)).all(axis=1) & model.open.ravel()[landings]
        sources, targets = everywhere[is_legal], landings[is_legal]
        weights = _weights(model, move, sources, targets, resistance)
        parts.append((sources, targets, weights))
        totals[sources] += weights

    is_leaper = model.band is None and model.resistance is None
    if is_leaper and model.edge != "legal":
        whole = Decimal(sum(model.moves.values()))
        stays = everywhere[totals[everywhere] < (whole if model.edge == "stay" else 0)]
        parts.append((stays, stays, whole - totals[stays]))
        totals[:] = whole
    else:
        stays = everywhere[totals[everywhere] == 0]
        totals[stays] = Decimal(1)
        parts.append((stays, stays, totals[stays]))
    sources, targets, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
    return sources, targets, weights / totals[sources] * (1 - Decimal(f"{model.absorption:g}"))


def index(model: Model, cell: Cell) -> int:
    return int(np.ravel_multi_index(cell, model.open.shape))


def living(case: Case) -> NDArray[np.bool_]:
    """The cells in which a walk goes on."""
    is_alive = case.model.open.copy()
    for cell in (*case.model.lost, *([case.target] if case.question == "reach" else [])):
        is_alive[cell] = False
    return is_alive.ravel()


def build(case: Case) -> Chain:
    """Only the states that the walker can get to are kept, in their order."""
    sources, targets, chances = _edges(case.model)
    cells, start, target = case.model.open.size, index(case.model, case.start), index(case.model, case.target)
    values = np.full(cells, Decimal(case.question in ("survive", "median")))
    if case.question == "reach":
        values[sources[targets == target]] = chances[targets == target]
    else:
        values[target] = Decimal(1)

    is_alive = living(case)
    goes_on = is_alive[sources] & is_alive[targets]
    graph = sparse.csr_array((np.ones(goes_on.sum()), (sources[goes_on], targets[goes_on])), (cells, cells))
    states = _reached(graph, start)
    kept = goes_on & np.isin(sources, states)
    return Chain(
        np.searchsorted(states, sources[kept]),
        np.searchsorted(states, targets[kept]),
        chances[kept],
        values[states],
        int(np.searchsorted(states, start)),
        case.question in ("reach", "visits"),
    )
