"""The planner's choice beside every forced method, on a grid of questions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from .. import agree, package
from ..measure import AlarmError, BenchmarkError, Measured, isolated
from ..report import Row, beside, duration, noted
from ..session import Session, log

METHODS = ("sweep", "square", "recurrence", "krylov", "resolvent", "lattice", "axes")
AUTO_SECONDS = 20

# For each number system: the piece, the side of the board, and the powers of ten that k takes.
GRID = {
    "float": [
        ("knight", 8, (1, 3, 6, 18)),
        ("knight", 25, (2, 4, 6, 12)),
        ("knight", 100, (2, 3, 5, 9)),
        ("knight", 300, (2, 4, 7)),
        ("king", 50, (2, 4, 8)),
        ("wazir", 150, (3, 5, 9)),
    ],
    "mod 1e9+7": [
        ("knight", 8, (1, 3, 18)),
        ("knight", 25, (2, 3, 5, 18)),
        ("knight", 100, (2, 4, 6)),
        ("king", 50, (3, 9)),
        ("queen", 20, (2, 4, 12)),
    ],
    "mod 1e9": [("knight", 8, (2, 18)), ("knight", 25, (3, 5, 18)), ("wazir", 50, (4, 9))],
    "exact": [
        ("knight", 4, (2, 5)),
        ("knight", 8, (2, 4, 5)),
        ("knight", 25, (2, 3, 4)),
        ("king", 50, (2, 3)),
    ],
}
MODULI = {"mod 1e9+7": 10**9 + 7, "mod 1e9": 10**9}


@dataclass(frozen=True)
class Outcome:
    point: str
    chosen: str
    seconds: float
    best: str
    best_seconds: float

    @property
    def ratio(self) -> float:
        return self.seconds / self.best_seconds


def _race(numbers: str, piece: str, side: int, power: int) -> Outcome:
    point = f"{piece}, {side}x{side}, k=10^{power}, {numbers}"
    question = partial(package.ask_board, piece, side, 10**power, numbers != "float", MODULI.get(numbers))

    def attempt(method: str, seconds: float) -> Measured[tuple[str, str]] | None:
        try:
            return isolated(partial(question, method, seconds), fork=True)
        except AlarmError:
            return None

    auto = attempt("auto", AUTO_SECONDS)
    if auto is None:
        raise BenchmarkError(f"{point}: refused, or no answer within {AUTO_SECONDS} s")
    answer, chosen = auto.answer
    times = {}
    for method in METHODS:
        # A method that is slower than the planner's choice cannot change the verdict.
        if forced := attempt(method, 1.5 * auto.seconds + 0.1):
            times[method] = forced.seconds
            check = agree.closely if numbers == "float" else agree.exactly
            try:
                check(answer, forced.answer[0])
            except BenchmarkError as error:
                raise BenchmarkError(f"{point}, auto against {method}: {error}") from None
    log(
        f"  {point}: auto ({chosen}) {duration(auto.seconds)}"
        + "".join(f", {m} {duration(t)}" for m, t in times.items())
    )
    best = min(times, key=times.__getitem__, default="no forced method in time:")
    return Outcome(point, chosen, auto.seconds, best, times.get(best, auto.seconds))


def grid(session: Session) -> Iterator[Row]:
    session.use_package()
    outcomes = [
        _race(numbers, piece, side, power)
        for numbers, boards in GRID.items()
        for piece, side, powers in boards
        for power in powers
    ]
    close = sum(outcome.ratio <= 2 for outcome in outcomes)
    yield Row(
        "Questions on which `auto` is within 2x of the best forced method", f"{close} of {len(outcomes)}"
    )
    worst = max(outcomes, key=lambda outcome: outcome.ratio)
    row = beside(f"Its worst: {worst.point}", worst.seconds, f"forced {worst.best}", worst.best_seconds)
    yield noted(row, worst.chosen)
