"""Models with parameters, their tables and their settings, as the plain data of the native module."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, TypeAlias

from . import _native
from ._errors import InputError
from ._exact import encodable, is_a, is_path, path, text
from ._reshape import as_pandas, with_named_levels

# A line or None, a kind, and a value of that kind.
Document: TypeAlias = tuple[int | None, str, Any]
# The headings, and the text of each cell that is a number.
Lookup: TypeAlias = tuple[list[str], list[list[str | None]]]

# No model nests half as deep.
_DEEPEST = 16


def _is_truth(value: object) -> bool:
    return isinstance(value, bool) or is_a(value, "numpy", "bool_")


def _is_missing(value: Any) -> bool:
    return value is None or is_a(value, "pandas.api.typing", "NAType") or value != value


def _is_several(value: Any) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0
    )


def _word(value: Any) -> str:
    """A number, a truth or a formula, as a formula."""
    return str(bool(value)).lower() if _is_truth(value) else encodable(text(value))


def document(value: Any, keys: tuple[str, ...] = ()) -> Document:
    """A dict with the keys of a model file, or a value in one."""
    place = ".".join(keys) or "the model"
    if len(keys) > _DEEPEST:
        raise InputError(f"{place}: a model nests at most {_DEEPEST} deep")
    if _is_truth(value):
        return None, "truth", bool(value)
    if isinstance(value, str):
        return None, "text", encodable(value)
    if isinstance(value, numbers.Real | Decimal) and not _is_missing(value):
        return (None, "text", "inf") if value == math.inf else (None, "number", text(value))
    if isinstance(value, Mapping) or is_a(value, "pandas", "Series"):
        pairs = [(_word(key), member) for key, member in value.items() if member is not None]
        if len(dict(pairs)) < len(pairs):
            raise InputError(f"{place}: two keys are the same as text; rename one")
        return None, "table", [(key, document(member, (*keys, key))) for key, member in pairs]
    if _is_several(value) and not is_a(value, "pandas", "DataFrame"):
        return None, "list", [document(member, (*keys, str(at))) for at, member in enumerate(value)]
    raise InputError(f"{place}: {value!r:.60} is not a number, a formula, a list or a dict")


def lookup(name: str, table: Any) -> Lookup:
    """A frame whose first column is the key, or a Series or a dict by key."""
    table = as_pandas(table)
    rows: Iterable[Iterable[Any]]
    if is_a(table, "pandas", "DataFrame"):
        frame = with_named_levels(table)
        frame = frame.reset_index() if len(frame.columns) == 1 else frame
        headings = [encodable(str(heading)) for heading in frame.columns]
        rows = zip(*(column.array for _, column in frame.items()), strict=True)
    elif isinstance(table, Mapping) or is_a(table, "pandas", "Series"):
        headings = []
        rows = zip(table.keys(), table.values() if isinstance(table, Mapping) else table.array, strict=True)
    else:
        raise InputError(
            f"`tables`: {name!r} must be a DataFrame, a Series or a dict, not {type(table).__name__}"
        )

    def cell(value: Any) -> str | None:
        is_number = (
            isinstance(value, numbers.Real | Decimal) and not _is_missing(value) and not math.isinf(value)
        )
        return text(value) if is_number else None

    return headings, [list(map(cell, row)) for row in rows]


def settings(values: Any, option: str) -> str:
    """Values for parameters in the command line's spelling, where a list gives a key even if it has one member."""
    if isinstance(values, str):
        return values
    if not isinstance(values, Mapping) and not is_a(values, "pandas", "Series"):
        raise InputError(
            f"`{option}` must be a dict such as {{'a': 1, 'b': [1, 2]}}, not {type(values).__name__}"
        )

    def spell(value: Any) -> str:
        return "".join(_word(member) + "," for member in value) if _is_several(value) else _word(value)

    return ";".join(f"{name}={spell(value)}" for name, value in values.items())


def scenarios(table: Any, option: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """Each scenario's name and settings, from a frame, a file, or a dict or a list of dicts."""
    if is_path(table):
        return _native.read_scenarios(path(table, option))
    table = as_pandas(table)
    named: list[tuple[Any, Any]]
    if is_a(table, "pandas", "DataFrame"):
        frame = table.rename_axis("scenario") if _has_names(table) else table
        frame = frame.reset_index() if frame.index.name == "scenario" and "scenario" not in frame else frame
        columns = zip(*(column.array for _, column in frame.items()), strict=True)
        table = [dict(zip(frame.columns, row, strict=True)) for row in columns]
    if isinstance(table, Mapping):
        named = list(table.items())
    elif _is_several(table):
        named = list(enumerate(table, 1))
    else:
        raise InputError(
            f"`{option}` must be a DataFrame, a file or a dict of dicts, not {type(table).__name__}"
        )
    if not all(isinstance(row, Mapping) for _, row in named):
        raise InputError(
            f"`{option}`: each scenario is a dict such as {{'a': 1}}; for lists of values, use `set`"
        )
    return [
        (
            _word(row.get("scenario", name)),
            [
                (str(key), _word(value))
                for key, value in row.items()
                if key != "scenario" and not _is_missing(value)
            ],
        )
        for name, row in named
    ]


def _has_names(frame: Any) -> bool:
    """Whether the index names the scenarios."""
    return "scenario" not in frame and all(isinstance(label, str) for label in frame.index)


def by_kind(rates: Any, _option: str) -> str:
    """One number, or a dict of one for each kind of reward."""
    if isinstance(rates, Mapping):
        return ";".join(f"{kind}={text(rate)}" for kind, rate in rates.items())
    return text(rates)
