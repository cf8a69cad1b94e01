"""Seeded questions on 1,000 to 50,000 states, at 10^5 to 10^18 steps."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

Cell: TypeAlias = tuple[int, ...]
Moves: TypeAlias = dict[Cell, int]

FEWEST_STATES = 1000
MOST_STATES = 50_000
WAZIR: Moves = {(0, 1): 1, (0, -1): 1, (1, 0): 1, (-1, 0): 1}
KING: Moves = {(i, j): 1 for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j}


@dataclass(frozen=True)
class Model:
    """The options that give it, and enough to build its matrix without kstep."""

    options: str
    open: NDArray[np.bool_]
    loses: bool
    moves: Moves = field(default_factory=dict)
    edge: str = "lose"
    lost: tuple[Cell, ...] = ()
    slider: str = ""
    resistance: NDArray[np.float64] | None = None
    absorption: float = 0.0
    band: NDArray[np.int64] | None = None
    """For each state, the weights of the moves from -b to b."""


@dataclass(frozen=True)
class Case:
    family: str
    model: Model
    question: str
    """survive, at, reach, visits or median."""
    start: Cell
    target: Cell
    steps: int

    @property
    def arguments(self) -> str:
        words = ["lifetime --stat median" if self.question == "median" else self.question, self.model.options]
        words.append(f"--from {_spelt(self.start)}")
        if self.question in ("at", "reach", "visits"):
            words.append(f"--to {_spelt(self.target)}")
        if self.model.lost:
            words.append(f"--lost '{';'.join(map(_spelt, self.model.lost))}'")
        if self.question != "median":
            words.append(f"--steps {self.steps}")
        return " ".join(words)


def _spelt(cell: Cell) -> str:
    return ",".join(map(str, cell))


def _log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _rectangle(random: Generator, states: int) -> tuple[int, int]:
    rows = round((states / _log_uniform(random, 1, 4)) ** 0.5)
    return rows, states // rows


def _any_cell(random: Generator, is_open: NDArray[np.bool_]) -> Cell:
    return tuple(int(at) for at in random.choice(np.argwhere(is_open)))


def _leaper(random: Generator, shape: Cell, moves: Moves) -> Model:
    edge = str(random.choice(["lose", "stay"]))
    everywhere = np.ones(shape, dtype=np.bool_)
    lost = (_any_cell(random, everywhere),) if edge == "stay" and random.random() < 0.5 else ()
    place = f"--line {shape[0]}" if len(shape) == 1 else f"--board {shape[0]}x{shape[1]}"
    spelt = ";".join(f"{_spelt(move)}:{weight}" for move, weight in moves.items())
    return Model(
        f"{place} --moves '{spelt}' --edge {edge}",
        everywhere,
        edge == "lose" or bool(lost),
        moves,
        edge,
        lost,
    )


def _line(random: Generator, states: int, _: Path) -> Model:
    weights = [{1: 1}, {0: 2, 1: 1}, {1: 3, 2: 1}][random.integers(3)]
    return _leaper(random, (states,), {(sign * step,): w for step, w in weights.items() for sign in (1, -1)})


def _drift(random: Generator, states: int, _: Path) -> Model:
    def weight() -> int:
        return 1000 + round(int(random.choice([-1, 1])) * _log_uniform(random, 1, 500))

    if random.random() < 0.4:
        return _leaper(random, (states,), {(1,): weight(), (-1,): 1000})
    return _leaper(random, _rectangle(random, states), {move: weight() for move in WAZIR})


def _rooms(random: Generator, states: int, stem: Path) -> Model:
    """Rooms in a row, with scattered pillars, and a door or a corridor through each wall."""
    rows, columns = _rectangle(random, states)
    is_open = random.random((rows, columns)) >= random.choice([0, 0.05, 0.15])
    rooms = int(random.integers(2, 5))
    for wall in range(1, rooms):
        span = slice(
            wall * columns // rooms, wall * columns // rooms + int(random.integers(1, columns // 8 + 1))
        )
        door = int(random.integers(rows))
        is_open[:, span] = False
        is_open[door, span.start - 1 : span.stop + 1] = True
    stem.with_suffix(".txt").write_text("\n".join("".join(np.where(row, ".", "#")) for row in is_open))
    piece, moves = ("wazir", WAZIR) if random.random() < 0.7 else ("king", KING)
    edge = str(random.choice(["lose", "stay", "stay", "legal"]))
    lost = (_any_cell(random, is_open),) if edge != "lose" and random.random() < 0.7 else ()
    options = f"--map {stem.name}.txt --piece {piece} --edge {edge}"
    return Model(options, is_open, edge == "lose" or bool(lost), moves, edge, lost)


def _slider(random: Generator, states: int, _: Path) -> Model:
    shape = _rectangle(random, states)
    piece = str(random.choice(["rook", "bishop", "queen"]))
    everywhere = np.ones(shape, dtype=np.bool_)
    lost = tuple({_any_cell(random, everywhere) for _ in range(random.integers(3))})
    return Model(
        f"--board {shape[0]}x{shape[1]} --piece {piece}", everywhere, bool(lost), lost=lost, slider=piece
    )


def _landscape(random: Generator, states: int, stem: Path) -> Model:
    rows, columns = _rectangle(random, states)
    height = gaussian_filter(random.random((rows, columns)), random.choice([1, 4]))
    contrast = random.choice([10, 1000])
    resistance = np.round(contrast ** ((height - height.min()) / np.ptp(height)), 3)
    header = f"ncols {columns}\nnrows {rows}\nxllcorner 0\nyllcorner 0\ncellsize 1"
    np.savetxt(stem.with_suffix(".asc"), resistance, fmt="%.3f", header=header, comments="")
    absorption = 10.0 ** -int(random.integers(4, 13))
    piece, moves = ("rook", WAZIR) if random.random() < 0.5 else ("queen", KING)
    everywhere = np.ones((rows, columns), dtype=np.bool_)
    lost = (_any_cell(random, everywhere),) if random.random() < 0.5 else ()
    options = f"--resistance {stem.name}.asc --absorption {absorption:g} --piece {piece}"
    return Model(options, everywhere, True, moves, lost=lost, resistance=resistance, absorption=absorption)


def _banded(random: Generator, states: int, stem: Path) -> Model:
    """A move past either end is left out. The weights are the same in every row, or vary about their mean."""
    reach = int(random.integers(1, 5))
    means = random.integers(200, 1000, 2 * reach + 1)
    if random.random() < 0.6:
        means = (means + means[::-1]) // 2
    band = means + random.integers(-1, 2, (states, len(means))) * random.choice([0, 10, 100])
    sources, offsets = np.indices(band.shape)
    targets = sources + offsets - reach
    band[(targets < 0) | (targets >= states)] = 0
    totals = band.sum(axis=1)[sources]
    lines = (
        f"{i},{j},{w}/{t}\n"
        for i, j, w, t in zip(*(part[band > 0] for part in (sources, targets, band, totals)), strict=True)
    )
    stem.with_suffix(".csv").write_text("from,to,probability\n" + "".join(lines))
    lost = tuple((end,) for end in (0, states - 1) if random.random() < 0.5)
    return Model(
        f"--chain {stem.name}.csv", np.ones(states, dtype=np.bool_), bool(lost), lost=lost, band=band
    )


FAMILIES: dict[str, Callable[[Generator, int, Path], Model]] = {
    "line": _line,
    "rooms": _rooms,
    "drift": _drift,
    "slider": _slider,
    "landscape": _landscape,
    "banded": _banded,
}


def case(seed: int, folder: Path) -> Case:
    """The families take turns, and the size and the steps are uniform in their logarithms."""
    random = np.random.default_rng(seed)
    family = list(FAMILIES)[seed % len(FAMILIES)]
    states = round(_log_uniform(random, FEWEST_STATES, MOST_STATES))
    model = FAMILIES[family](random, states, folder / f"far-{seed}")
    alive = model.open.copy()
    for cell in model.lost:
        alive[cell] = False
    questions = ["at", "at", "reach", "visits"] + (
        ["survive", "survive", "survive", "median"] if model.loses else []
    )
    steps = round(_log_uniform(random, 1e5, 1e18))
    return Case(
        family,
        model,
        str(random.choice(questions)),
        _any_cell(random, alive),
        _any_cell(random, alive),
        steps,
    )
