"""Answers that are tables."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol, overload

from . import _native
from ._arrays import Axis, dense, labelled_axis, objects
from ._display import Plot, Tabular
from ._errors import InputError, RangeWarning, warn
from ._exact import path as file_name
from ._pickles import Pickled
from ._plan import Plan, origin_of
from ._real import Real, wrap
from ._states import Cells, Space, States

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

_VALUES = ("value", "hazard")


class Asked(Protocol):
    """What a table needs of its model."""

    @property
    def _handle(self) -> _native.Board | _native.Chain: ...

    @property
    def _space(self) -> Space: ...

    def _is_small(self) -> bool: ...


def _warn_of_range(count: int) -> None:
    if count:
        warn(
            f"{count} of the values are beyond the range of a float, and lost their digits or became 0 or "
            "inf; dtype=object keeps them",
            RangeWarning,
        )


class Table(Tabular, Pickled):
    """An answer of several values, in long form: the key columns, then `value` and maybe `hazard`.

    Iterating gives the rows as tuples, and `table["value"]` one column as a list. It also has the
    `question`, the names of its `columns`, its worst `relative_error`, and the `accuracy`, `plan`
    and `notes` that a `Real` has.

    >>> table = kstep.Board(3).survive(start=(0, 0), steps=range(3))
    >>> table
    step   value
       0       1
       1    0.25
       2  0.0625
    >>> table["step"], list(table)[1]
    ([0, 1, 2], (1, 0.25))
    """

    question: str
    columns: tuple[str, ...]
    accuracy: str
    relative_error: float
    plan: Plan
    notes: tuple[str, ...]

    # Columns are fetched from the answer when they are first needed. A pickle holds them all instead.
    _answer: _native.Answer | None
    _fetched: dict[str, Sequence[Any]]
    _length: int
    _asked: tuple[Asked, dict[str, Any]] | None
    # The shape and the first coordinate of a board, or None.
    _board: tuple[tuple[int | None, ...], int] | None

    def __init__(self) -> None:
        raise TypeError("a Table comes from a question, such as Board.survive")

    @classmethod
    def _of(cls, answer: _native.Answer, model: Asked, question: str, options: dict[str, Any]) -> Table:
        table, space = cls.__new__(cls), model._space
        vars(table).update(origin_of(answer))
        table.question, table.columns = question, tuple(answer.columns())
        table.relative_error = answer.relative_error()
        table._answer, table._fetched, table._length, table._asked = answer, {}, len(answer), (model, options)
        table._board = (space.shape, space.base) if isinstance(space, Cells) else None
        return table

    def _coordinates(self, prefix: str) -> list[str]:
        """The columns of a board's cells, or with the prefix "start_", of its starts."""
        axes = 0 if self._board is None else len(self._board[0])
        names = ["row", "column"] if axes == 2 else [f"x{axis}" for axis in range(axes)]
        return [prefix + name for name in names if prefix + name in self.columns]

    def _column(self, name: str) -> Sequence[Any]:
        """A column; or "starts", "steps" or "states", which are all that were asked about."""
        if name not in self._fetched:
            assert self._answer is not None and self._asked is not None
            self._fetched[name] = self._fetch(self._answer, self._asked[0]._space, name)
        return self._fetched[name]

    def _fetch(self, answer: _native.Answer, space: Space, name: str) -> Sequence[Any]:
        import numpy as np

        if name in _VALUES:
            return self._values(name, 0, len(self))
        if name == "states":
            return space.all if isinstance(space, States) else ()
        if name in ("starts", "steps"):
            return answer.all_steps() if name == "steps" else list(map(space.state, answer.all_starts()))
        if name in ("start", "state"):
            return list(map(space.state, answer.states(name == "start")))
        if name in ("fate", "statistic", "kind"):
            keys = zip(answer.states(False), answer.labels(), strict=True)
            return [space.state(state) if label is None else label for state, label in keys]
        if name == "step":
            packed = answer.steps()
        else:
            prefix = "start_" if name.startswith("start_") else ""
            packed = answer.coordinates(bool(prefix), self._coordinates(prefix).index(name))
        integers: Any = np.frombuffer(packed, "<i8")
        return integers  # type: ignore[no-any-return]

    def _values(self, name: str, first: int, count: int) -> list[Any]:
        if self._answer is None or name in self._fetched:
            return list(self._fetched[name][first : first + count])
        origin = {"accuracy": self.accuracy, "plan": self.plan, "notes": self.notes}
        return [wrap(value, origin) for value in self._answer.values(name == "hazard", first, count)]

    def _part(self, name: str, first: int, count: int) -> list[Any]:
        if name in _VALUES:
            return self._values(name, first, count)
        return _as_list(self._column(name)[first : first + count])

    def _rows(self, first: int, count: int) -> list[tuple[Any, ...]]:
        return list(zip(*(self._part(name, first, count) for name in self.columns), strict=True))

    def _headers(self) -> Sequence[str]:
        return self.columns

    def _caption(self) -> str:
        error = (
            "exact"
            if self.accuracy == "exact"
            else f"relative error {self.relative_error:.0e} ({self.accuracy})"
        )
        return f"{self.question}: {len(self)} rows, {error}"

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self._rows(0, len(self)))

    def __getitem__(self, column: str) -> list[Any]:
        if column not in self.columns:
            raise KeyError(f"{column!r} is not one of the columns {self.columns}; to_dict() looks up rows")
        return _as_list(self._column(column))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table):
            return NotImplemented
        return self.columns == other.columns and list(self) == list(other)

    def _check_values(self, column: str) -> None:
        if column not in _VALUES or column not in self.columns:
            raise InputError(f"`column` must be 'value', or 'hazard' after hazard=True, not {column!r}")

    def to_dict(self, column: str = "value") -> dict[Any, Any]:
        """The values by their keys. With several key columns, a key is a tuple.

        >>> kstep.Board(3).at(start=(0, 0), steps=1).to_dict()
        {(1, 2): 0.125, (2, 1): 0.125}
        """
        self._check_values(column)
        keys = [self[name] for name in self.columns if name not in _VALUES] or [[None]]
        values = dict(zip(keys[0] if len(keys) == 1 else zip(*keys, strict=True), self[column], strict=True))
        if len(values) < len(self):
            raise InputError("a state has the same name as another fate; use the rows, or rename the state")
        return values

    def _flat(self, column: str, dtype: Any) -> Any:
        """A column of values as an array."""
        import numpy as np

        keep = dtype is not None and np.dtype(dtype) == np.dtype(object)
        packed = None if keep or self._answer is None else self._answer.doubles(column == "hazard")
        if packed is not None:
            _warn_of_range(packed[1])
            return np.frombuffer(packed[0], "<f8").astype(dtype or float)
        values = self._column(column)
        whole = all(type(value) is int and value.bit_length() < 64 for value in values)
        if whole and values and not keep:
            return np.array(values, dtype=np.int64).astype(dtype or np.int64)
        if keep or (dtype is None and any(isinstance(value, int | Fraction) for value in values)):
            return objects(values)
        cores = [None if value is None or isinstance(value, float) else Real(value)._core for value in values]
        _warn_of_range(sum(not core.fits_float() for core in cores if core is not None))
        pairs = zip(cores, values, strict=True)
        floats = [value if core is None else core.to_float() for core, value in pairs]
        return np.array(floats, dtype=float).astype(dtype or float)

    def to_pandas(self, *, dtype: DTypeLike | None = None) -> Any:
        """A DataFrame with the same columns.

        Reals become floats, and integers that fit become int64; other exact values stay objects.
        `dtype=object` keeps every value as it is, and `dtype=float` makes every one a float.

        >>> kstep.Board(3).survive(start=(0, 0), steps=[1, 2]).to_pandas()
           step   value
        0     1  0.2500
        1     2  0.0625
        """
        import pandas as pd

        def series(name: str) -> Any:
            column = self._flat(name, dtype) if name in _VALUES else self._column(name)
            return pd.Series(column, dtype=getattr(column, "dtype", None))

        return pd.DataFrame({name: series(name) for name in self.columns})

    def _cell_axes(self, prefix: str) -> list[Axis]:
        names = self._coordinates(prefix)
        if not names or self._board is None:
            return []
        import numpy as np

        shape = Cells(*self._board).finite_shape("to_numpy(), unlike to_pandas(),")
        positions = (np.asarray(self._column(name), dtype=np.intp) - self._board[1] for name in names)
        return list(map(Axis, shape, positions))

    def to_numpy(self, column: str = "value", *, dtype: DTypeLike | None = None) -> NDArray[Any]:
        """An array with an axis for each key: the start, the step, then the state or other key.

        A board keeps its shape. States are in the model's order, with 0 where the table has no row;
        cells that were not asked about as a start hold NaN. `dtype` is as for `to_pandas`.

        >>> kstep.Board(3).count(steps=2, each=True).to_numpy()
        array([[4, 4, 4],
               [4, 0, 4],
               [4, 4, 4]])
        """
        import numpy as np

        self._check_values(column)
        start_axes = self._cell_axes("start_")
        axes = list(start_axes)
        for name in self.columns:
            if name in ("start", "step", "state"):
                axes.append(labelled_axis(self._column(name + "s"), self[name]))
            elif name in ("fate", "statistic", "kind"):
                axes.append(labelled_axis(list(dict.fromkeys(self[name])), self[name]))
        axes += self._cell_axes("")
        array: NDArray[Any] = dense(axes or [Axis(1, [0])], self._flat(column, dtype))
        shape = array.shape[: len(start_axes)]
        if start_axes and self._board is not None and len(self._column("starts")) < math.prod(shape):
            unasked = np.ones(shape, dtype=bool)
            unasked[tuple(np.array(self._column("starts"), dtype=np.intp).T - self._board[1])] = False
            array = array if array.dtype.kind == "f" else array.astype(object)
            array[unasked] = np.nan
        return array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.to_numpy(dtype=dtype)

    @overload
    def plot(self, path: None = None) -> Plot: ...

    @overload
    def plot(self, path: str | os.PathLike[str]) -> None: ...

    def plot(self, path: str | os.PathLike[str] | None = None) -> Plot | None:
        """Draw a curve over steps, a heat map of a board, or bars over states.

        It goes to an .svg or .png file; without a path, it is returned for a notebook to show. A table
        that came from a pickle asks its question again.

        >>> kstep.Board(8).survive(steps=10, each=True).plot("survival.png")
        """
        if self._answer is None:
            if self._asked is None:
                raise InputError(
                    "this table came from a pickle without its model or its reward file, so it cannot be "
                    "drawn; plot it before pickling, or use to_pandas().plot()"
                )
            answer = _native.ask(self._asked[0]._handle, self.question, self._asked[1], None)
        else:
            answer = self._answer
        if path is None:
            return Plot(answer.svg().decode())
        answer.plot(file_name(path, "path"))
        return None

    def _save(self) -> dict[str, Any]:
        names = [*self.columns, *(name + "s" for name in ("step", "state") if name in self.columns)]
        names += ["starts"] * self.columns[0].startswith("start")
        data = {name: _as_list(self._column(name)) for name in names}
        for name in set(_VALUES) & set(data):
            data[name] = [value._core.parts() if isinstance(value, Real) else value for value in data[name]]
        asked = self._asked
        # A large model would outweigh its answers, and a file may have changed.
        if asked is not None and (not asked[0]._is_small() or "reward_file" in asked[1]):
            asked = None
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {"public": public, "data": data, "board": self._board, "asked": asked}

    def _load(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved["public"])
        self._answer, self._board, self._asked = None, saved["board"], saved["asked"]
        self._fetched, self._length = dict(saved["data"]), len(saved["data"]["value"])
        origin = {"accuracy": self.accuracy, "plan": self.plan, "notes": self.notes}
        for name in set(_VALUES) & set(self.columns):
            self._fetched[name] = [
                wrap(_native.Real(*value), origin) if isinstance(value, tuple) else value
                for value in self._fetched[name]
            ]


def _as_list(column: Any) -> list[Any]:
    return list(column.tolist() if hasattr(column, "tolist") else column)
