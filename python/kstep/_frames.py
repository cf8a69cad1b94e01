"""DataFrames as transition tables and as event logs."""

from __future__ import annotations

import datetime
import numbers
import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from ._arrays import objects
from ._entries import Entries, Positions, from_edges, matrix_blocks
from ._errors import InputError
from ._exact import integer, is_a, text

_SOURCES = ("from", "source", "src", "origin", "from_state", "state_from")
_TARGETS = ("to", "target", "dst", "dest", "destination", "to_state", "state_to")
_ENTRIES = ("probability", "prob", "p", "weight", "count", "value")
_TOTALS = ("total", "sum", "all")


def column_named(frame: Any, names: Sequence[str]) -> int | None:
    """The position of the column with the first of these names that there is, in any case."""
    headers = [str(header).strip().lower() for header in frame.columns]
    return next((headers.index(name) for name in names if name in headers), None)


def cells_of(column: Any) -> list[Any]:
    """The numbers of a Series, with 0 for those that are empty."""
    return [
        0 if empty or (isinstance(cell, str) and cell.strip() in ("", "-")) else cell
        for cell, empty in zip(column.array, column.isna(), strict=True)
    ]


def _holds_names(column: Any) -> bool:
    def is_number(cell: Any) -> bool:
        return isinstance(cell, numbers.Number) or bool(re.fullmatch(r"[-+\d.,eE/% ]*", str(cell)))

    return column.dtype.kind not in "biuf" and not all(map(is_number, column.dropna()))


def _is_unlabelled(index: Any) -> bool:
    return is_a(index, "pandas", "RangeIndex") and index.start == 0 and index.name is None


def _labels(index: Any, what: str) -> list[Hashable]:
    if not index.is_unique:
        raise InputError(
            f"the {what} {index[index.duplicated()][0]!r} comes twice; add them up, or rename one"
        )
    return list(index.tolist())


def _from_edge_table(frame: Any, transpose: bool) -> Entries:
    step, source, target = (column_named(frame, names) for names in (["step"], _SOURCES, _TARGETS))
    rest = [at for at in range(frame.shape[1]) if at != step]
    if source is None or target is None:
        if len(rest) < 2:
            raise InputError("an edge table needs the columns 'from' and 'to'")
        source, target = rest[:2]
    rest = [at for at in rest if at not in (source, target)]
    entry = rest[0] if len(rest) == 1 else column_named(frame, _ENTRIES)
    if rest and entry is None:
        raise InputError(f"which of {list(frame.columns[rest])} holds the entries? Name it 'probability'")
    for at in (step, source, target, entry):
        if at is not None and frame.iloc[:, at].isna().any():
            row = frame.index[frame.iloc[:, at].isna()][0]
            raise InputError(f"row {row!r} has no {frame.columns[at]!r}; fill it in, or drop the row")
    steps = [0] * len(frame) if step is None else [integer(at, "step") for at in frame.iloc[:, step].tolist()]
    weights = [1] * len(frame) if entry is None else cells_of(frame.iloc[:, entry])
    ends = [frame.iloc[:, at].tolist() for at in ((target, source) if transpose else (source, target))]
    entries = from_edges(zip(steps, ends[0], ends[1], weights, strict=True), Positions())
    entries.rows = "scale" if entry is None else "check"
    return entries


def _without_totals(frame: Any, notes: list[str]) -> Any:
    """Drop a last row or column of sums, such as the margins of `crosstab`."""
    import numpy as np

    for what in ("row", "column"):
        numeric = all(dtype.kind in "iuf" for dtype in frame.dtypes)
        if numeric and len(frame) > 1 and str(frame.index[-1]).strip().lower() in _TOTALS:
            values = frame.fillna(0).to_numpy(dtype=float)
            if np.allclose(values[:-1].sum(axis=0), values[-1], rtol=1e-9, atol=0):
                notes.append(f"the {what} {frame.index[-1]!r} is the sum of the others, and was dropped")
                frame = frame.iloc[:-1]
        frame = frame.T
    return frame


def _from_matrix(frame: Any, transpose: bool, rows: str | None) -> Entries:
    import numpy as np

    notes: list[str] = []
    if _is_unlabelled(frame.index) and frame.shape[1] > 1 and _holds_names(frame.iloc[:, 0]):
        frame = frame.set_index(frame.columns[0])
    elif _is_unlabelled(frame.index) and frame.shape[0] == frame.shape[1]:
        # Rows without labels are in the order of the columns, unless those are just their numbers.
        numbered = set(map(str, frame.index)) == set(map(str, frame.columns))
        frame = frame if numbered else frame.set_axis(frame.columns)
    if any(str(label).strip().lower() in _TOTALS for label in (*frame.index[-1:], *frame.columns[-1:])):
        frame = _without_totals(frame, notes)
    left, entered = _labels(frame.index, "row"), _labels(frame.columns, "column")
    # read_csv makes numbers of the row labels and text of the headers.
    known, by_text = set(left), {str(label).strip(): label for label in left}
    entered = [label if label in known else by_text.get(str(label).strip(), label) for label in entered]
    if not known & set(entered):
        raise InputError(
            f"no row label of the table, such as {left[:1]}, is among its columns, such as {entered[:1]}; "
            'index it by the states left, or use layout="edges" for a table of from, to and probability'
        )
    if rows not in (None, "check") and frame.isna().to_numpy().any():
        notes.append("missing entries were taken as 0")
    kinds = set(frame.dtypes)
    if len(kinds) == 1 and all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in kinds):
        matrix = frame.fillna(0).to_numpy()
    else:
        matrix = np.stack([objects(cells_of(column)) for _, column in frame.items()], axis=1)
    if transpose:
        left, entered, matrix = entered, left, matrix.T
    positions = Positions(left)
    targets = np.array([positions.target(label) for label in entered])
    return Entries(positions.states, matrix_blocks(matrix, np.arange(len(left)), targets), notes=notes)


def from_frame(frame: Any, layout: str | None, transpose: bool, rows: str | None) -> Entries:
    if frame.empty:
        raise InputError("the table is empty; give at least one transition")
    if layout is None:
        # A matrix may have states called "source" and "target".
        recurs = any(isinstance(label, str) and label in frame.index for label in frame.columns)
        named = None not in (column_named(frame, _SOURCES), column_named(frame, _TARGETS))
        edges = named or (frame.shape[1] in (2, 3) and _holds_names(frame.iloc[:, 1]))
        layout = "edges" if edges and not recurs else "matrix"
    return _from_edge_table(frame, transpose) if layout == "edges" else _from_matrix(frame, transpose, rows)


def _log_text(cell: Any) -> str:
    if isinstance(cell, datetime.datetime):
        return cell.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")
    if is_a(cell, "pandas", "Period"):
        return _log_text(cell.start_time)
    # A column of whole numbers turns to floats when one is missing.
    return text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def log_columns(
    frame: Any, wanted: Iterable[Any]
) -> tuple[list[str], list[list[str]], list[dict[str, Hashable]]]:
    """An event log's headers, its columns as text, and for each column the value behind each text."""
    import numpy as np

    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    wanted = list(wanted)
    if all(name is not None and name in frame.columns for name in wanted):
        frame = frame[list(dict.fromkeys(wanted))]
    columns, values = [], []
    for _, column in frame.items():
        codes, distinct = column.factorize()
        texts = [_log_text(cell) for cell in distinct.tolist()]
        columns.append(np.array([*texts, ""], dtype=object)[codes].tolist())
        values.append(dict(zip(texts, distinct.tolist(), strict=True)))
    return [str(header) for header in frame.columns], columns, values
