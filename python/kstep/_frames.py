"""DataFrames as transition tables and as event logs."""

from __future__ import annotations

import datetime
import numbers
import re
from collections.abc import Hashable, Iterable
from typing import Any

from . import _native
from ._arrays import objects
from ._entries import Entries, Positions, from_edges, matrix_blocks
from ._errors import InputError
from ._exact import encodable, integer, is_a, text


def headings_of(frame: Any) -> list[str]:
    """The column labels as a file would have them. `read_csv` makes up a label where there is none."""
    return [re.sub(r"^Unnamed: \d+$", "", encodable(str(label)).strip()) for label in frame.columns]


def _means(label: Any, *words: str) -> bool:
    return any(_native.find_column([encodable(str(label))], word) is not None for word in words)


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


def _has_fractions(column: Any) -> bool:
    return not all(re.fullmatch(r"-?\d+(\.0*)?", str(cell)) for cell in column.dropna())


def _is_unlabelled(index: Any) -> bool:
    return is_a(index, "pandas", "RangeIndex") and index.start == 0 and index.name is None


def _labels(index: Any, what: str) -> list[Hashable]:
    if not index.is_unique:
        raise InputError(
            f"the {what} {index[index.duplicated()][0]!r} comes twice; add them up, or rename one"
        )
    return list(index.tolist())


def _from_edge_table(frame: Any, transpose: bool) -> Entries:
    numeric = [column.notna().any() and not _holds_names(column) for _, column in frame.items()]
    source, target, entry, step, notes = _native.edge_columns(headings_of(frame), list(map(bool, numeric)))
    for at in (step, source, target, entry):
        if at is not None and frame.iloc[:, at].isna().any():
            row = frame.index[frame.iloc[:, at].isna()][0]
            raise InputError(f"row {row!r} has no {frame.columns[at]!r}; fill it in, or drop the row")
    steps = [0] * len(frame) if step is None else [integer(at, "step") for at in frame.iloc[:, step].tolist()]
    weights = [1] * len(frame) if entry is None else cells_of(frame.iloc[:, entry])
    ends = [frame.iloc[:, at].tolist() for at in ((target, source) if transpose else (source, target))]
    entries = from_edges(zip(steps, ends[0], ends[1], weights, strict=True), Positions())
    entries.rows = "scale" if entry is None else "check"
    entries.notes = [] if _is_unlabelled(frame.columns) else notes
    return entries


def _may_be_total(label: Any, across: Any) -> bool:
    return _means(label, "total") or (_means(label, "weight") and label not in across)


def _without_totals(frame: Any, notes: list[str]) -> Any:
    """Drop a last row or column of sums, such as the margins of `crosstab`."""
    import numpy as np

    for what in ("row", "column"):
        numeric = all(dtype.kind in "iuf" for dtype in frame.dtypes)
        if numeric and len(frame) > 1 and _may_be_total(frame.index[-1], frame.columns):
            values = frame.fillna(0).to_numpy(dtype=float)
            # Where the entries sum to 1 with it, a column such as "n" is a state.
            is_state = not _means(frame.index[-1], "total") and np.allclose(values.sum(axis=0), 1)
            if np.allclose(values[:-1].sum(axis=0), values[-1], rtol=1e-9, atol=0) and not is_state:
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
    elif _is_unlabelled(frame.columns) and frame.shape[0] == frame.shape[1]:
        numbered = set(map(str, frame.index)) == set(map(str, frame.columns))
        frame = frame if numbered else frame.set_axis(frame.index, axis=1)
    if _may_be_total(frame.index[-1], frame.columns) or _may_be_total(frame.columns[-1], frame.index):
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


def _layout(frame: Any) -> str:
    """Weigh the evidence in the order that the file reader does."""
    # A matrix may have states called "source" and "target".
    if any(isinstance(label, str) and label in frame.index for label in frame.columns):
        return "matrix"
    headings, (height, width) = headings_of(frame), frame.shape
    if {"from", "to"} <= {heading.lower() for heading in headings}:
        return "edges"
    has_names = [_holds_names(column) for _, column in frame.iloc[:, :3].items()]
    if has_names[:2] == [True, False] and frame.iloc[:, 0].isin(list(frame.columns[1:])).any():
        return "matrix"
    if width in (2, 3) and has_names[1]:
        return "edges"
    named = _native.names_edges(headings)
    whole = [dtype.kind in "iu" for dtype in frame.dtypes]
    counted = width == 3 and all(whole[:2]) and _means(headings[2], "probability", "weight")
    if not (named or counted):
        return "matrix"
    if height != width or any(_holds_names(column) for _, column in frame.items()):
        return "edges"
    # A square of numbers, whose headings may be those of edges or the names of states.
    source, target, _, _, guesses = _native.edge_columns(headings, [True] * width)
    if any(_has_fractions(frame.iloc[:, at]) for at in (source, target)):
        return "matrix"
    if guesses:
        raise InputError(
            f"the columns {headings} may be states, or hold edges between numbered states; use "
            'layout="matrix" or layout="edges"'
        )
    return "edges"


def from_frame(frame: Any, layout: str | None, transpose: bool, rows: str | None) -> Entries:
    if frame.empty:
        raise InputError("the table is empty; give at least one transition")
    layout = layout or _layout(frame)
    return _from_edge_table(frame, transpose) if layout == "edges" else _from_matrix(frame, transpose, rows)


def _log_text(cell: Any) -> str:
    if isinstance(cell, datetime.datetime):
        return cell.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")
    if is_a(cell, "pandas", "Period"):
        return _log_text(cell.start_time)
    # A column of whole numbers turns to floats when one is missing.
    return encodable(text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))


def log_columns(
    frame: Any, wanted: Iterable[Any], has_period: bool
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
        # Periods are numbered, and so need no `period` to tell which follows which.
        numbered = not has_period and is_a(column.dtype, "pandas", "PeriodDtype") and column.dtype.freq.n == 1
        texts = [_log_text(cell.ordinal if numbered else cell) for cell in distinct.tolist()]
        columns.append(np.array([*texts, ""], dtype=object)[codes].tolist())
        values.append(dict(zip(texts, distinct.tolist(), strict=True)))
    return [str(header) for header in frame.columns], columns, values
