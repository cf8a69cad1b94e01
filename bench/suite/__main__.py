"""Chooses the benchmarks, runs them and prints the table."""

import argparse
import os
import sys
import time
from pathlib import Path

from . import report
from .build import TARGET, Build
from .groups import GROUPS
from .measure import BenchmarkError
from .session import Session, log


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Measure kstep beside its peers, and print a Markdown table.",
        epilog="Groups, and their benchmarks:\n"
        + "\n".join(f"  {group}: {' '.join(members)}" for group, members in GROUPS.items())
        + "\n\nSet BENCH_PYTHON to a Python that has bench/requirements.txt, and nothing is installed.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="groups or benchmarks (default: all)")
    parser.add_argument("--kstep", type=Path, metavar="FILE", help="measure this binary, and build nothing")
    parser.add_argument(
        "--package", type=Path, metavar="DIR", help="import the Python package from this folder"
    )
    parser.add_argument(
        "--data", type=Path, metavar="DIR", default=TARGET / "bench" / "data", help="keep inputs here"
    )
    parser.add_argument(
        "--reuse-peers", action="store_true", help="take the peers' figures from an earlier run"
    )
    arguments = parser.parse_args()
    known = set(GROUPS).union(*GROUPS.values())
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"no group or benchmark is named {unknown[0]}; --help lists them")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    sys.set_int_max_str_digits(0)
    session = Session(Build(arguments.kstep, arguments.package), arguments.data, arguments.reuse_peers)
    load = os.getloadavg()[0]
    rows: list[tuple[str, report.Row]] = []
    failures: list[tuple[str, str]] = []
    for group, members in GROUPS.items():
        for name, benchmark in members.items():
            if arguments.names and not {group, name}.intersection(arguments.names):
                continue
            log(name)
            start = time.perf_counter()
            try:
                for row in benchmark(session):
                    rows.append((name, row))
                    log(f"  = {row.what}: {row.kstep}" + (f"; {row.peer}" if row.peer else ""))
            except BenchmarkError as error:
                failures.append((name, str(error)))
                log(f"  failed: {error}")
            log(f"  took {time.perf_counter() - start:.0f} s")

    print(f"{report.hardware()}; load average {load:.1f} at the start. {report.versions()}.\n")
    if session.reused_a_peer:
        print("**Peer figures were reused from an earlier run.**\n")
    print(report.table(rows, failures))
    verdicts = [row.met for _, row in rows]
    print(f"\n{verdicts.count(True)} met, {verdicts.count(False)} missed, {len(failures)} failed.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
