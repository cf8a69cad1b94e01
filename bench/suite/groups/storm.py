"""Large chains beside the model checker Storm."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

from .. import agree, package
from ..inputs.prism import OUR_PROGRAMS, STORMS_PROGRAMS, write_drn
from ..measure import Measured
from ..peers import storm
from ..report import Row, faster, smaller, throughput
from ..session import Session


@dataclass(frozen=True)
class Model:
    name: str
    program: Path
    constants: str = ""
    steps: int = 1000

    def file(self, session: Session) -> Path:
        return session.input(f"{self.name}.drn", write_drn, self.program, self.constants)

    def question(self, steps: int) -> str:
        return f"reach --chain {self.name}.drn --to target --steps {steps}"


LARGE = [
    Model("protocol", STORMS_PROGRAMS / "brp.pm", "N=8192,MAX=8"),
    Model("ring", OUR_PROGRAMS / "ring.pm", steps=100),
    Model("tandem", OUR_PROGRAMS / "tandem.pm", "ROOM=699,ARRIVE=0.45,PASS=0.4"),
    Model("repair", OUR_PROGRAMS / "repair.pm"),
    Model("layers", OUR_PROGRAMS / "layers.pm", "DEPTH=1000,WIDTH=2999"),
]
SMALL = [
    Model("protocol-small", STORMS_PROGRAMS / "brp.pm", "N=64,MAX=5"),
    # In eighths: with decimal probabilities Storm takes minutes.
    Model("tandem-small", OUR_PROGRAMS / "tandem.pm", "ROOM=70,ARRIVE=0.5,PASS=0.375"),
]


def _check_alone(model: Model, session: Session) -> tuple[Measured[str], storm.Run]:
    theirs = session.peer(storm.run, model.file(session), model.steps)
    ours = session.library(package.reach, model.file(session), model.steps)
    agree.closely(ours.answer, theirs.check.answer)
    return ours, theirs


def compare(model: Model, session: Session) -> Iterator[Row]:
    path = model.file(session)
    theirs = session.peer(storm.run, path, model.steps)
    whole = session.kstep(model.question(model.steps))
    agree.closely(whole.answer, theirs.check.answer)
    what = f"{theirs.states:,} states, {theirs.transitions:,} transitions: load and reach, k={model.steps}"
    yield faster(what, whole.seconds, "Storm", theirs.load_seconds + theirs.check.seconds, 5)
    yield smaller("Its peak memory", whole.peak_bytes, "Storm", theirs.check.peak_bytes, 1)

    loaded = session.kstep(model.question(0))
    yield throughput("The load alone", path.stat().st_size, loaded.seconds)
    yield faster("The load alone", loaded.seconds, "Storm", theirs.load_seconds, 4)

    check, _ = _check_alone(model, session)
    yield faster("The check alone", check.seconds, "Storm", theirs.check.seconds, 1)

    classes = session.library(package.lump, path)
    agree.exactly(classes.answer, theirs.classes.answer)
    yield faster(
        f"Lumping to {classes.answer:,} classes", classes.seconds, "Storm", theirs.classes.seconds, 2
    )


def mean_of_checks(session: Session) -> Iterator[Row]:
    checks = [_check_alone(model, session) for model in LARGE]
    ours = statistics.geometric_mean(check.seconds for check, _ in checks)
    theirs = statistics.geometric_mean(run.check.seconds for _, run in checks)
    yield faster("The check alone, geometric mean of the five models", ours, "Storm", theirs, 3)


def compare_exactly(model: Model, session: Session) -> Iterator[Row]:
    states, theirs = session.peer(storm.reach_exactly, model.file(session), model.steps)
    ours = session.kstep(f"{model.question(model.steps)} --exact")
    agree.exactly(Fraction(ours.answer), Fraction(theirs.answer))
    yield faster(
        f"{states:,} states: exact reach, k={model.steps}", ours.seconds, "Storm", theirs.seconds, 20
    )


BENCHMARKS = {
    **{f"storm-{model.name}": partial(compare, model) for model in LARGE},
    "storm-mean": partial(mean_of_checks),
    **{
        f"storm-exact-{model.name.removesuffix('-small')}": partial(compare_exactly, model) for model in SMALL
    },
}
