"""The builds of kstep that are measured, each made when it is first needed."""

import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .measure import BenchmarkError

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
EXAMPLE = "time_knight"


def _run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode != 0:
        raise BenchmarkError(f"could not build: {' '.join(map(str, command))}")


@dataclass
class Build:
    """With a given binary nothing is built: the example and the package are taken as they are found."""

    given_binary: Path | None
    given_package: Path | None

    @cached_property
    def binary(self) -> Path:
        if self.given_binary:
            return self.given_binary.absolute()
        _run("cargo", "build", "--release", "--package", "kstep-cli")
        return TARGET / "release" / "kstep"

    @cached_property
    def example(self) -> Path:
        if not self.given_binary:
            _run("cargo", "build", "--release", "--package", "kstep", "--example", EXAMPLE)
        return self.binary.parent / "examples" / EXAMPLE

    @cached_property
    def package(self) -> Path | None:
        """The folder to import `kstep` from, or None to use the one that is installed."""
        if self.given_package:
            return self.given_package.absolute()
        if self.given_binary:
            return None
        folder = TARGET / "bench" / "package"
        shutil.rmtree(folder, ignore_errors=True)
        _run(
            sys.executable,
            "-m",
            "maturin",
            "build",
            "--interpreter",
            sys.executable,
            "--out",
            folder,
        )
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wheel.extractall(folder)
        return folder
