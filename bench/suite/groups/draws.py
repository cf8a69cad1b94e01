"""Draws of a model's parameters, and derivatives by every move of a table."""

import csv
import math
import shlex
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import bicgstab

from .. import agree, package
from ..build import ROOT
from ..inputs import banded
from ..measure import BenchmarkError, Measured
from ..peers import cohort
from ..report import Row, alone, beside, noted, size, times
from ..session import Session

MODEL = ROOT / "bench" / "models" / "pumps.toml"
RUNS = 200_000
DRAWS = RUNS // len(cohort.SCENARIOS)
STEPS = 75
# The standard error of each figure of a normal sample, in units of sd / sqrt(draws).
STANDARD_ERRORS = cohort.Summary(mean=1, sd=0.71, lower=2.7, upper=2.7)
# The totals are a little skewed, which widens those.
MOST_STANDARD_ERRORS = 6

TABLE_STATES = 100_000
LOST = range(50, TABLE_STATES, 100)


def _study(session: Session, draws: int = DRAWS, steps: int = STEPS, threads: int = 1) -> Measured[str]:
    question = f"reward --chain {shlex.quote(str(MODEL))} --steps {steps} --draws {draws} --format csv"
    return session.kstep(question, threads=threads)


def _check(printed: str, theirs: dict[tuple[str, str], cohort.Summary]) -> None:
    """The two sides draw different numbers, so they agree only within sampling error."""
    ours = {(row["scenario"], row["kind"]): row for row in csv.DictReader(printed.splitlines())}
    agree.exactly(list(ours), list(theirs))
    for case, summary in theirs.items():
        unit = summary.sd * math.sqrt(2 / DRAWS)
        for name, figure, error in zip(summary._fields, summary, STANDARD_ERRORS, strict=True):
            agree.closely(ours[case][name], figure, MOST_STANDARD_ERRORS * error * unit / figure)


def speed(session: Session) -> Iterator[Row]:
    numpy = session.peer(cohort.summaries, DRAWS, STEPS)
    one, two = _study(session), _study(session, threads=2)
    _check(one.answer, numpy.answer)
    agree.exactly(two.answer, one.answer)
    what = f"A cohort of 5 states, k={STEPS}: {DRAWS:,} draws in each of {len(cohort.SCENARIOS)} scenarios"
    yield beside(what, one.seconds, "NumPy over the draws", numpy.seconds)
    yield beside("The same on two threads", two.seconds, "one thread", one.seconds)


def memory(session: Session) -> Iterator[Row]:
    usual = _study(session)
    yield noted(alone(f"{DRAWS:,} draws, k={STEPS}", usual.seconds), size(usual.peak_bytes))
    for draws, steps in [(DRAWS, 10 * STEPS), (10 * DRAWS, STEPS)]:
        run = _study(session, draws, steps)
        note = f"{size(run.peak_bytes)}, {times(run.peak_bytes / usual.peak_bytes)} the memory"
        yield noted(alone(f"{draws:,} draws, k={steps}", run.seconds), note)


def lifetime_and_derivative(states: int, lost: range) -> tuple[float, str, float]:
    """From state 0: the mean lifetime, the name of its first move, and the derivative by that."""
    chain = banded.matrix(states)
    alive = np.ones(states)
    alive[lost] = 0
    system = sparse.eye_array(states, format="csr") - sparse.diags_array(alive) @ chain
    lifetimes, failed = bicgstab(system, alive, rtol=1e-13)
    # These are the visits to state 0, from each state. A right side of one entry would break the method.
    shifted, also_failed = bicgstab(system, alive + np.eye(1, states)[0], rtol=1e-13)
    if failed or also_failed:
        raise BenchmarkError("SciPy's solve did not converge")
    visits = shifted[0] - lifetimes[0]
    row = chain[[0]]
    after = lifetimes[row.indices]
    # The row has no loop, so its other moves give way in proportion.
    otherwise = np.average(after[1:], weights=row.data[1:])
    return float(lifetimes[0]), f"0 -> {row.indices[0]}", float(visits * (after[0] - otherwise))


def sensitivity(session: Session) -> Iterator[Row]:
    lifetime, move, derivative = session.reference(lifetime_and_derivative, TABLE_STATES, LOST)
    solve = session.library(package.lifetime, TABLE_STATES, LOST)
    every = session.library(package.lifetime_derivatives, TABLE_STATES, LOST, move)
    count, ours = every.answer
    agree.closely(solve.answer, lifetime)
    agree.closely(ours, derivative, 1e-6)
    what = f"A lifetime's derivatives by {count:,} moves, {TABLE_STATES:,} sparse states, one call"
    row = beside(what, every.seconds, "the lifetime alone", solve.seconds)
    yield noted(row, f"{times(every.seconds / solve.seconds)} one solve")
