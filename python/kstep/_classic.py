"""The two classic problems, as thin calls of the engine."""

from __future__ import annotations

from collections.abc import Sequence

from . import _native
from ._errors import InputError
from ._exact import integer
from ._real import Real, wrap


def knight_probability(n: int, k: int, row: int, column: int) -> Real:
    """The chance that a knight is still on an n by n board after k random moves from (row, column).

    Cells count from 0.

    >>> kstep.knight_probability(3, 2, 0, 0)
    0.0625
    """
    # Checking first would be a large part of a small call.
    try:
        answer = _native.knight_probability(n, k, row, column)
    except (TypeError, OverflowError, InputError):
        size = integer(n, "n", 1)
        cell = integer(row, "row", 0, size - 1), integer(column, "column", 0, size - 1)
        answer = _native.knight_probability(size, integer(k, "k"), *cell)
    chance: Real = wrap(answer.value(), answer)
    return chance


def _cell(cell: Sequence[int], name: str, shape: Sequence[int]) -> list[int]:
    if isinstance(cell, str) or not hasattr(cell, "__len__") or len(cell) != 2:
        raise InputError(f"`{name}` must be a row and a column, such as [1, 2], not {cell!r}")
    return [integer(at, name, 1, length) for at, length in zip(cell, shape, strict=True)]


def number_of_ways(n: int, m: int, k: int, source: Sequence[int], dest: Sequence[int]) -> int:
    """The number of ways for a rook to go from source to dest in exactly k moves, mod 10**9 + 7.

    The board has n rows and m columns, and cells count from 1.

    >>> kstep.number_of_ways(3, 4, 3, [1, 2], [2, 3])
    9
    """
    shape = [integer(n, "n", 1), integer(m, "m", 1)]
    ways: int = _native.number_of_ways(
        shape, integer(k, "k"), _cell(source, "source", shape), _cell(dest, "dest", shape)
    ).value()
    return ways
