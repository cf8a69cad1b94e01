"""Python and the installed `kstep` command give the same answers."""

import csv
import json
import shlex
import subprocess
import sysconfig
from pathlib import Path

import pytest

import kstep
from kstep import Board, Chain

COMMAND = Path(sysconfig.get_path("scripts")) / "kstep"


def run(arguments):
    return subprocess.run([COMMAND, *shlex.split(arguments)], capture_output=True, text=True, check=False)


def output(arguments):
    done = run(arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def plans():
    return Chain.read("plans.csv")


def hills():
    return Board(resistance="hills.asc", absorption=0.1, fidelity=0.2, piece="king")


PLANS = "--chain plans.csv --from free"
HILLS = "--resistance hills.asc --absorption 0.1 --fidelity 0.2 --piece king"
QUESTIONS = {
    "survive --board 8 --from 0,0 --steps 5000": lambda: Board(8).survive(start=(0, 0), steps=5000),
    "survive --board 8 --from 0,0 --steps 1e18": lambda: Board(8).survive(start=(0, 0), steps=1e18),
    "survive --board 4x5 --each --steps 3 --exact": lambda: Board((4, 5)).survive(
        each=True, steps=3, exact=True
    ),
    "survive --board 6 --from 1,1 --steps 40 --method square --no-lump --tol 1e-6 --threads 1": lambda: Board(
        6
    ).survive(start=(1, 1), steps=40, method="square", no_lump=True, tol=1e-6, threads=1),
    "count --board 8 --from 0,0 --steps 300": lambda: Board(8).count(start=(0, 0), steps=300),
    "count --board 8 --from 0,0 --steps 900 --float": lambda: Board(8).count(
        start=(0, 0), steps=900, float=True
    ),
    "count --board 3x4 --piece rook --one-based --from 1,2 --to 2,3 --steps 1e15 --mod 1e9+7": lambda: Board(
        (3, 4), "rook", one_based=True
    ).count(start=(1, 2), to=(2, 3), steps=10**15, mod=10**9 + 7),
    "at --board 3x3x3 --piece wazir --wrap --from 0,0,0 --steps 1,3": lambda: Board(
        (3, 3, 3), "wazir", wrap=True
    ).at(start=(0, 0, 0), steps=[1, 3]),
    "at --line Z --moves '1:0.7;-1:0.3' --from 0 --steps 5": lambda: Board(
        line="Z", moves={1: 0.7, -1: 0.3}
    ).at(start=0, steps=5),
    "longrun --board 4 --piece king --edge legal --blocked 1,1..2 --from 0,0": lambda: Board(
        4, "king", edge="legal", blocked=(1, range(1, 3))
    ).longrun(start=(0, 0)),
    "reach --map yard.txt --piece wazir --edge stay --to G --exact": lambda: Board(
        map="yard.txt", piece="wazir", edge="stay"
    ).reach(to="G", exact=True),
    f"lifetime {HILLS} --each": lambda: hills().lifetime(each=True),
    f"survive {PLANS} --steps 0..12:4 --hazard": lambda: plans().survive(
        start="free", steps=range(0, 13, 4), hazard=True
    ),
    f"fate {PLANS} --steps 6": lambda: plans().fate(start="free", steps=6),
    f"lifetime {PLANS} --stat mean,sd,q0.9": lambda: plans().lifetime(
        start="free", stat=["mean", "sd", "q0.9"]
    ),
    f"lifetime {PLANS} --lost none": lambda: plans().lifetime(start="free", lost=[]),
    f"lifetime {PLANS} --lost 'paid;gone' --given paid": lambda: plans().lifetime(
        start="free", lost=["paid", "gone"], given="paid"
    ),
    f"reward {PLANS} --reward money.csv --steps 9 --timing half --discount-rate 3%": lambda: plans().reward(
        start="free", reward="money.csv", steps=9, timing="half", discount_rate=0.03
    ),
    f"reward {PLANS} --reward paid=5 --steps 2 --weights 1,2,1/3 --exact": lambda: plans().reward(
        start="free", reward={"paid": 5}, steps=2, weights=[1, 2, "1/3"], exact=True
    ),
    "at --chain plans.csv --from 'free=0.25;paid=0.75' --steps 4": lambda: plans().at(
        start={"free": 0.25, "paid": 0.75}, steps=4
    ),
    "at --chain tallies.csv --rows scale --transpose --from a --steps 3 --exact": lambda: Chain.read(
        "tallies.csv", rows="scale", transpose=True
    ).at(start="a", steps=3, exact=True),
    "survive --chain wear.csv --from ok --steps 7": lambda: Chain.read("wear.csv").survive(
        start="ok", steps=7
    ),
    "reward --chain coin.drn --reward tosses --lost done": lambda: Chain.read("coin.drn").reward(
        reward="tosses", lost="done"
    ),
}


@pytest.mark.parametrize("arguments", QUESTIONS)
def test_answers_agree_digit_for_digit(arguments):
    answer, printed = QUESTIONS[arguments](), output(arguments)
    if isinstance(answer, kstep.Table):
        rows = [["" if cell is None else str(cell) for cell in row] for row in answer]
        assert list(csv.reader(printed.splitlines())) == [list(answer.columns), *rows]
    else:
        assert printed.strip() == str(answer)


def test_recurrences_agree():
    printed = json.loads(output("recurrence --board 5 --from 0,0 --format json"))
    found = Board(5).recurrence(start=(0, 0))
    for part in ("coefficients", "numerator", "denominator"):
        assert list(map(int, printed[part])) == getattr(found, part)


def test_fitted_chains_agree():
    Path("fitted.csv").write_text(output("fit visits.csv"))
    printed = output("at --chain fitted.csv --from new --to back --steps 3 --exact")
    assert printed.strip() == str(Chain.fit("visits.csv").at(start="new", to="back", steps=3, exact=True))


@pytest.mark.parametrize(
    ("arguments", "name", "ask"),
    [
        ("lump --board 6", "a.csv", lambda **file: Board(6).lump(**file)),
        (f"lifetime {HILLS} --each", "a.asc", lambda **file: hills().lifetime(each=True, **file)),
        (
            "count --board 4 --from 0,0 --steps 0..9 --format bfile",
            "a.txt",
            lambda **file: Board(4).count(start=(0, 0), steps=range(10), format="bfile", **file),
        ),
    ],
)
def test_files_agree(arguments, name, ask):
    output(f"{arguments} --output command-{name}")
    ask(output=name)
    assert Path(name).read_text() == Path(f"command-{name}").read_text()


def test_plots_agree():
    output(f"survive {PLANS} --steps 0..9 --plot command.svg")
    plans().survive(start="free", steps=range(10), plot="python.svg")
    assert Path("python.svg").read_text() == Path("command.svg").read_text()


def test_the_command_has_its_version_and_statuses():
    assert kstep.__version__ in output("--version")
    assert run("survive --chain nowhere.csv --steps 1").returncode == 1
    assert run("survive --board 8 --steps 1").returncode == 2
    assert run("count --board 8 --from 0,0 --steps 1e18").returncode == 3
