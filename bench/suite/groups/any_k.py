"""Folding and the fast powers."""

from collections.abc import Iterator

from .. import agree
from ..peers import knight, quadrant, sparse
from ..report import Row, alone, beside
from ..session import Session


def fold(session: Session) -> Iterator[Row]:
    numba = session.peer(knight.survive, 1000, 4000, 490)
    run = session.kstep("survive --board 1000 --from 490,490 --steps 4000")
    agree.closely(run.answer, numba.answer)
    yield beside("Knight, 1000x1000, from 490,490, k=4000", run.seconds, "numba", numba.seconds)


def huge_k(session: Session) -> Iterator[Row]:
    sampled_steps = 3000
    numba = session.peer(knight.survive, 1000, sampled_steps, 500)
    truths = session.reference(sparse.knight_survival_by_eigenvector, 1000, (10**6, 10**9))
    question = "survive --board 1000 --from 500,500 --steps"
    agree.closely(session.kstep(f"{question} {sampled_steps}").answer, numba.answer)

    million = session.kstep(f"{question} 1e6")
    agree.closely(million.answer, truths[0])
    scaled = numba.seconds * 10**6 / sampled_steps
    yield beside("Knight, 1000x1000, centre, k=10^6", million.seconds, "numba, scaled from k=3000,", scaled)

    billion = session.kstep(f"{question} 1e9")
    agree.closely(billion.answer, truths[1], 1e-8)  # The steps magnify the reference's own rounding.
    yield alone("The same at k=10^9", billion.seconds)


def modular(session: Session) -> Iterator[Row]:
    flint = session.peer(sparse.knight_count, 100, 10**18, 10**9 + 7)
    run = session.kstep("count --board 100 --from 0,0 --steps 1e18 --mod 1e9+7")
    agree.exactly(run.answer, str(flint.answer))
    yield beside("Knight walks, 100x100, k=10^18 mod 1e9+7", run.seconds, "SciPy and FLINT", flint.seconds)


def exact_count(session: Session) -> Iterator[Row]:
    numpy = session.peer(knight.count_exactly, 50, 1000)
    run = session.kstep("count --board 50 --from 0,0 --steps 1000")
    agree.exactly(run.answer, str(numpy.answer))
    yield beside("Knight walks, 50x50, k=1000, exact", run.seconds, "NumPy objects", numpy.seconds)


def biased_far(session: Session) -> Iterator[Row]:
    chances = {(0, 1): 0.3, (0, -1): 0.2, (1, 0): 0.26, (-1, 0): 0.24}
    splu = session.peer(sparse.last_cell_in_the_long_run, 100, chances)
    moves = ";".join(f"{down},{right}:{chance}" for (down, right), chance in chances.items())
    run = session.kstep(f"at --board 100 --moves '{moves}' --edge stay --from 0,0 --to 99,99 --steps 1e9")
    agree.closely(run.answer, splu.answer)
    what = "A biased walk, 100x100, corner to corner, k=10^9"
    yield beside(what, run.seconds, "splu, for the long run,", splu.seconds)


def quadrant_terms(session: Session) -> Iterator[Row]:
    numpy = session.peer(quadrant.excursions, 500)
    moves = ";".join(f"{down},{right}" for down, right in quadrant.GESSEL)
    run = session.kstep(f"count --board infxinf --moves '{moves}' --from 0,0 --to 0,0 --steps 500")
    agree.exactly(run.answer, str(numpy.answer))
    yield beside("Gessel's walks in the quadrant, k=500, exact", run.seconds, "NumPy objects", numpy.seconds)
