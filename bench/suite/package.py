"""Calls of kstep's Python package, each for a process of its own.

The package is imported inside the functions: it is built, and its folder known, only once a
benchmark needs it.
"""

import contextlib
import io
import re
import signal
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .inputs import banded
from .measure import Measured, best_of, best_time, timed

T = TypeVar("T")


def _kstep() -> Any:
    import kstep

    warnings.simplefilter("ignore")  # Notes arrive as warnings.
    return kstep


def _first_call(path: Path, ask: Callable[[Any], T]) -> Measured[T]:
    """Each repeat loads the chain anew, so that nothing kept from an earlier question can help."""

    def measure() -> Measured[T]:
        chain = _kstep().Chain.read(path)
        return timed(lambda: ask(chain))

    return best_of(measure)


def knight_probability(side: int, steps: int) -> Measured[float]:
    call = _kstep().knight_probability
    return best_time(lambda: float(call(side, steps, 0, 0)))


def sweep(path: Path, steps: int, target: range) -> Measured[str]:
    to = list(target)
    options = {"method": "sweep", "no_lump": True, "threads": 1}
    return _first_call(path, lambda chain: str(chain.at(start="all", to=to, steps=steps, **options)))


def reach(path: Path, steps: int) -> Measured[str]:
    return _first_call(path, lambda chain: str(chain.reach(to="target", steps=steps, threads=1)))


def lump(path: Path) -> Measured[int]:
    lumped = _first_call(path, lambda chain: chain.lump(to="target", threads=1))
    return Measured(int(lumped.answer.plan.reduced_states), lumped.seconds)


def chain_from_scipy(entries: int, distinct: bool) -> Measured[tuple[float, float]]:
    """Times the building. The answer is one two-step chance, from the chain and from the matrix."""
    matrix = banded.matrix(entries // banded.SUCCESSORS)
    if distinct:
        weights = np.random.default_rng(0).random((matrix.shape[0], banded.SUCCESSORS))
        matrix.data = (weights / weights.sum(axis=1, keepdims=True)).ravel()
    build = _kstep().Chain
    built = best_of(lambda: timed(lambda: build(matrix)), most=3)
    after_two = matrix[[0]] @ matrix
    chance = built.answer.at(start=0, to=int(after_two.indices[0]), steps=2)
    return Measured((float(chance), float(after_two.data[0])), built.seconds)


def _lifetime(states: int, lost: range, sensitivity: bool) -> Measured[Any]:
    """From state 0 of the banded chain. Each repeat builds that anew, which is not timed."""
    matrix = banded.matrix(states)
    options = {"start": 0, "lost": list(lost), "sensitivity": sensitivity, "threads": 1}

    def measure() -> Measured[Any]:
        chain = _kstep().Chain(matrix)
        return timed(lambda: chain.lifetime(**options))

    return best_of(measure)


def lifetime(states: int, lost: range) -> Measured[float]:
    solved = _lifetime(states, lost, sensitivity=False)
    return Measured(float(solved.answer), solved.seconds)


def lifetime_derivatives(states: int, lost: range, move: str) -> Measured[tuple[int, float]]:
    """The answer is the number of derivatives, and the one by `move`."""
    solved = _lifetime(states, lost, sensitivity=True)
    table = solved.answer
    derivative = table.to_numpy("derivative")[table["parameter"].index(move)]
    return Measured((len(table), float(derivative)), solved.seconds)


def ask_board(
    piece: str, side: int, steps: int, count: bool, modulus: int | None, method: str, seconds: float
) -> Measured[tuple[str, str]] | None:
    """The answer and its method, or None for a refusal. An alarm ends the process after `seconds`.

    `max_time` rests on the planner's estimates, which are on trial here, so it only turns away the hopeless.
    """
    kstep = _kstep()
    options = {"start": (side // 3, side // 2), "steps": steps, "method": method, "threads": 1}
    options |= {"mod": modulus, "max_time": max(100 * seconds, 60)}

    def ask(explain: bool = False) -> Any:
        board = kstep.Board(side, piece=piece)
        return (board.count if count else board.survive)(explain=explain, **options)

    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        with contextlib.redirect_stderr(io.StringIO()) as plan:
            first = timed(lambda: ask(explain=True))
    except (kstep.InputError, kstep.LimitError):
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    best = min(first.seconds, best_time(ask, 0.05).seconds) if first.seconds < 0.3 else first.seconds
    methods = re.findall(r"^method: +(\w+)", plan.getvalue(), re.MULTILINE)
    return Measured((str(first.answer), "+".join(methods) or "no method"), best)


def sample(walks: int, steps: int) -> Measured[int]:
    """The answer is the number of rows."""
    chain = _kstep().Chain(np.random.default_rng(0).dirichlet(np.ones(5), size=5))
    return best_of(lambda: timed(lambda: len(chain.sample(start=0, steps=steps, walks=walks, threads=1))))
