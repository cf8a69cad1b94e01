"""Every way of giving a board, and the classic problems."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import kstep
from kstep import Board

OPEN = np.array([[1, 1, 1, 0], [1, 0, 1, 1], [1, 1, 1, 1]], dtype=bool)
RESISTANCE = np.array([[1, 2, 4], [3, np.nan, 1]])


def test_the_classic_problems():
    assert kstep.knight_probability(3, 2, 0, 0) == 0.0625
    assert kstep.knight_probability(n=1, k=0, row=0, column=0) == 1
    assert kstep.knight_probability(np.int64(8), 1e3, 2, 3) == Board(8).survive(start=(2, 3), steps=1000)
    assert kstep.number_of_ways(3, 2, 2, [1, 1], [2, 2]) == 2
    ways = Board((7, 9), "rook").count(start=(0, 1), to=(4, 1), steps=50)
    assert kstep.number_of_ways(7, 9, 50, (1, 2), np.array([5, 2])) == ways % (10**9 + 7)


@pytest.mark.parametrize(
    ("board", "shape"),
    [
        (8, (8, 8)),
        ("8x5", (8, 5)),
        ([4, 4, 4], (4, 4, 4)),
        ((9,), (9,)),
        ((math.inf, "Z", 1e9), (None, None, 10**9)),
        (np.array([2, 3]), (2, 3)),
    ],
)
def test_shapes(board, shape):
    assert Board(board).shape == shape


@pytest.mark.parametrize(
    "options",
    [
        {"board": OPEN},
        {"board": np.asfortranarray(OPEN)},
        {"board": OPEN.astype(int).tolist()},
        {"board": (3, 4), "blocked": ~OPEN},
        {"board": (3, 4), "blocked": [(0, 3), [1, 1]]},
        {"board": (3, 4), "blocked": np.argwhere(~OPEN)},
        {"board": (3, 4), "blocked": "0,3;1,1"},
        {"board": (3, 4), "blocked": lambda cell: not OPEN[cell]},
        {"board": (3, 4), "blocked": ~OPEN, "one_based": True},
        {"map": ["...#", ".#..", "...."]},
        {"map": "\n    ...#\n    .#..\n    ....\n    "},
    ],
)
def test_every_form_of_a_blocked_board(options):
    moves = Board(piece="wazir", **options).count(each=True, steps=1).to_numpy(dtype=float)
    np.testing.assert_array_equal(moves, [[2, 2, 2, np.nan], [2, np.nan, 3, 2], [2, 2, 3, 2]])


def test_cells_boxes_and_weights():
    board = Board(4, "king")

    def share(cells):
        return board.at(start="all", to=cells, steps=0, exact=True) * 16

    assert [share(cells) for cells in ([1, 2], np.array([1, 2]), np.s_[1:3, :], (0, range(3)), [])] == [
        1,
        1,
        8,
        3,
        0,
    ]
    weights = np.diag([0.25, 0, 0, 0.75])
    assert board.at(start=weights, steps=0).to_dict() == {(0, 0): 0.25, (3, 3): 0.75}
    assert board.reward(start=(1, 1), reward=np.arange(16).reshape(4, 4), steps=1) == 5


def test_on_a_line_a_list_is_several_cells():
    line = Board(line=10)
    for cells, count in [([2, 5], 2), (range(2, 5), 3), (range(0, 10, 2), 5), (7, 1), ((7,), 1)]:
        assert line.at(start="all", to=cells, steps=0, exact=True) == Fraction(count, 10)


@pytest.mark.parametrize("moves", ["0,1:3;1,0:1", {(0, 1): 0.75, (1, 0): 0.25}, [(0, 1)] * 3 + [(1, 0)]])
def test_every_form_of_moves(moves):
    assert Board(5, moves=moves).at(start=(0, 0), steps=1).to_dict() == {(0, 1): 0.75, (1, 0): 0.25}


@pytest.mark.parametrize(
    "resistance",
    [
        "hills.asc",
        Path("hills.asc"),
        RESISTANCE,
        RESISTANCE.tolist(),
        RESISTANCE.astype(np.float32),
        np.ma.masked_equal([[1, 2, 4], [3, -9, 1]], -9),
    ],
)
@pytest.mark.parametrize("absorption", [0.3, "30%", np.full((2, 3), 0.3, dtype=np.float32)])
def test_every_form_of_a_landscape(resistance, absorption):
    land = Board(resistance=resistance, absorption=absorption, piece="wazir")
    assert land.at(start=(0, 0), steps=1).to_dict() == pytest.approx({(0, 1): 0.4, (1, 0): 0.3}, rel=1e-12)


def test_exact_answers_of_any_size_are_python_numbers():
    assert Board(line=3, wrap=True).count(start=0, steps=20_000) == 2**20_000
    chance = Board(3).survive(start=(0, 0), steps=9000, exact=True)
    assert type(chance) is Fraction and chance == Fraction(1, 4**9000)
    assert Board(3, edge="stay").lifetime(start=(0, 0)) == math.inf
