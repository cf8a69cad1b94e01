"""Long tables as dense arrays, and users' arrays as packed numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import _native
from ._errors import InputError, LimitError
from ._states import MOST_CELLS


@dataclass
class Axis:
    """One axis of a dense array: its length, and the position of each row of the table along it."""

    length: int
    positions: Any


def labelled_axis(labels: Sequence[Any], column: Sequence[Any]) -> Axis:
    import numpy as np

    position = {label: at for at, label in enumerate(labels)}
    return Axis(len(labels), np.fromiter((position[label] for label in column), np.intp, len(column)))


def dense(axes: Sequence[Axis], values: Any) -> Any:
    """An array with the values in their places, and zero in all others."""
    import numpy as np

    shape = [axis.length for axis in axes]
    if math.prod(shape) > max(5 * MOST_CELLS, len(values)):
        raise LimitError(f"an array of shape {tuple(shape)} is too large; use to_pandas(), which is sparse")
    array = np.zeros(shape, dtype=values.dtype)
    array[tuple(axis.positions for axis in axes)] = values
    return array


def objects(values: Sequence[Any]) -> Any:
    """An array of one axis, even if the values are tuples."""
    import numpy as np

    return np.fromiter(values, dtype=object, count=len(values))


def as_array(value: Any, what: str) -> Any:
    """The user's array or nested lists. Lists keep their numbers as they are."""
    import numpy as np

    try:
        return np.asarray(value, dtype=object if isinstance(value, list | tuple) else None)
    except ValueError as error:
        raise InputError(f"{what} is not a rectangular array: {error}") from None


def doubles(array: Any) -> Any:
    """Floats as the little-endian doubles that print the same."""
    import numpy as np

    if array.dtype == np.float32:
        return np.frombuffer(_native.widen(array.astype("<f4").tobytes()), "<f8").reshape(array.shape)
    return np.asarray(array.astype(str) if array.dtype == np.float16 else array, dtype="<f8")
