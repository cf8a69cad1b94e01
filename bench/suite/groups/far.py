"""Seeded mid-sized questions at far steps: how many are answered, how soon, and whether rightly."""

import json
import os
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from ..inputs import far
from ..measure import BenchmarkError
from ..references.verdict import Verdict, judge
from ..report import Row, duration
from ..session import Session, log

DEFAULT_SEEDS = "0..299"
PROMPT_SECONDS = 2
MAX_SECONDS = 20


@dataclass(frozen=True)
class Answer:
    seconds: float
    accuracy: str
    verdict: Verdict | None


def _seeds() -> range:
    first, _, last = os.environ.get("BENCH_SEEDS", DEFAULT_SEEDS).partition("..")
    return range(int(first), int(last or first) + 1)


def _ask(session: Session, case: far.Case) -> Answer | None:
    try:
        run = session.kstep(f"{case.arguments} --format json --max-time {MAX_SECONDS}", repeats=1)
    except BenchmarkError as refusal:
        log(f"    unanswered: {refusal}")
        return None
    output = json.loads(run.answer)
    printed = output["value"] if "value" in output else output["rows"][0][-1]
    error = output.get("relative_error") or 0
    verdict = judge(case, printed, error)
    said = (
        f"{printed} ({output['accuracy']} {error:.1e}, {output['plan']['method']}, {duration(run.seconds)})"
    )
    found = f"{'WRONG' if verdict.is_wrong else 'agrees'}: {verdict.reference}" if verdict else "unchecked"
    log(f"    {said}; {found}")
    return Answer(run.seconds, output["accuracy"], verdict)


def _row(what: str, asked: list[Answer | None]) -> Row:
    answers = [answer for answer in asked if answer]
    if not answers:
        return Row(f"{what}: {len(asked)} questions", "0 answered")
    times = [answer.seconds for answer in answers]
    prompt = sum(seconds <= PROMPT_SECONDS for seconds in times)
    labels = [answer.accuracy for answer in answers]
    verdicts = [answer.verdict for answer in answers if answer.verdict]
    median = statistics.median(times)
    figures = (
        f"{len(answers)} answered, {prompt} within {PROMPT_SECONDS} s",
        f"median {duration(median)}, worst {duration(max(times))}",
        ", ".join(f"{labels.count(label)} `{label}`" for label in sorted(set(labels))),
    )
    checks = f"{len(verdicts)} checked, {sum(verdict.is_wrong for verdict in verdicts)} wrong"
    return Row(f"{what}: {len(asked)} questions", "; ".join(figures), checks, seconds=median)


def questions(session: Session) -> Iterator[Row]:
    families: dict[str, list[Answer | None]] = {}
    wrong = []
    for seed in _seeds():
        case = far.case(seed, session.data)
        log(f"  seed {seed}, {case.family}")
        answer = _ask(session, case)
        families.setdefault(case.family, []).append(answer)
        if answer and answer.verdict and answer.verdict.is_wrong:
            wrong.append(seed)
    yield _row("All", [answer for answers in families.values() for answer in answers])
    for family, answers in families.items():
        yield _row(family.capitalize(), answers)
    if wrong:
        raise BenchmarkError(f"wrong answers at the seeds {', '.join(map(str, wrong))}")
