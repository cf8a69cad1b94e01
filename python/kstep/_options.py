"""The options that every question takes, and all options as the plain data of the native module."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from fractions import Fraction
from typing import Any, Literal, TypedDict

from ._errors import InputError
from ._exact import integer, memory, seconds, switch, text
from ._states import Space


class Options(TypedDict, total=False):
    """The keywords that every question takes.

    exact: Give a `Fraction`.
    mod: Give a residue, for any modulus from 2 to 2**63.
    float: Give a count as a `Real`.
    tol: The relative error that a `Real` must meet; 1e-9 by default.
    method, no_lump: Override the planner.
    threads: Every core by default. Results do not depend on it.
    max_memory: Bytes, or text such as "4G". By default, 3/4 of what the process may use.
    max_time: Seconds, a timedelta, or text such as "10m". An hour by default.
    progress: True for a line on standard error, or a function of the finished share of a stage.
    explain: Print the plan on standard error.
    quiet: Do not turn notes into warnings.
    plot: Also draw the answer, in an .svg or .png file.
    output, format: Also write the answer to a file, as the command line does.

    >>> options: kstep.Options = {"exact": True, "max_time": "10s"}
    >>> kstep.Board(3).survive(start=(0, 0), steps=2, **options)
    Fraction(1, 16)
    """

    exact: bool
    mod: int | str | None
    tol: float | Fraction | str | None
    method: Literal["auto", "sweep", "square", "recurrence", "krylov"] | None
    no_lump: bool
    threads: int | None
    max_memory: float | str | None
    max_time: float | timedelta | str | None
    progress: bool | Callable[[float], object] | None
    explain: bool
    quiet: bool
    plot: str | os.PathLike[str] | None
    output: str | os.PathLike[str] | None
    format: Literal["text", "csv", "json", "bfile"] | None
    # Last, since it hides the type of the same name.
    float: bool


def _steps(steps: Any) -> str:
    """Steps in the command line's spelling, where a range or a list gives a table."""
    if isinstance(steps, str):
        return steps
    if not isinstance(steps, Iterable) or getattr(steps, "ndim", 1) == 0:
        return str(integer(steps, "steps"))
    if isinstance(steps, range) and steps:
        first, last = sorted(integer(end, "steps") for end in (steps[0], steps[-1]))
        return f"{first}..{last}:{abs(steps.step) if first < last else 1}"
    listed = [integer(step, "steps") for step in steps]
    if not listed:
        raise InputError("`steps` is empty; give at least one step")
    return f"{listed[0]}..{listed[0]}" if len(listed) == 1 else ",".join(map(str, listed))


def _texts(values: Any, option: str) -> list[str]:
    if isinstance(values, str):
        return values.split(",")
    if not isinstance(values, Iterable) or isinstance(values, Mapping | set):
        raise InputError(f"`{option}` must be a list, not {type(values).__name__}")
    return [text(value) for value in values]


_PLAIN: dict[str, Callable[[Any], Any]] = {
    "steps": _steps,
    "stat": lambda value: _texts(value, "stat"),
    "weights": lambda value: _texts(value, "weights"),
    "discount_rate": text,
    "timing": str,
    "mod": lambda value: integer(value, "mod", 2, 2**63),
    "tol": text,
    "method": str,
    "threads": lambda value: integer(value, "threads", 1, 2**31),
    "max_memory": memory,
    "max_time": seconds,
}
_SETS = ("start", "to", "lost", "given")
_SWITCHES = ("each", "hazard", "exact", "float", "no_lump")


def plain_options(given: Mapping[str, Any], space: Space) -> dict[str, Any]:
    """The options that concern the engine. The keys are those of `query.rs`, and go into pickles."""
    plain: dict[str, Any] = {}
    for option, value in given.items():
        if value is None:
            continue
        if option in _SETS:
            plain[option] = space.items(value, option)
        elif option in _SWITCHES and switch(value, option):
            plain[option] = True
        elif option in _PLAIN:
            plain[option] = _PLAIN[option](value)
    systems = [f"`{option}`" for option in ("exact", "mod", "float") if option in plain]
    if len(systems) > 1:
        raise InputError(f"{' and '.join(systems)} each choose the number system; give one of them")
    return plain
