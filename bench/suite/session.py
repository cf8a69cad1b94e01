"""What a benchmark works with: inputs, peers and kstep."""

import hashlib
import inspect
import pickle
import shlex
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar, cast

from .build import Build
from .measure import BenchmarkError, Measured, best_of, isolated

P = ParamSpec("P")
T = TypeVar("T")

LAUNCHER = Path(__file__).with_name("launcher.py")


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _fingerprint(call: "partial[T]") -> str:
    """Changes with the function's source file, its arguments, and the files that they name."""
    arguments = [*call.args, *call.keywords.values()]
    files = [(path.name, path.stat().st_mtime_ns) if isinstance(path, Path) else path for path in arguments]
    source = Path(inspect.getfile(call.func)).read_text()
    return f"{call.func.__name__}-{hashlib.sha256(repr((source, files)).encode()).hexdigest()[:16]}"


def _launch(
    command: list[str], folder: Path, expected_status: int = 0, keep_output: bool = True
) -> Measured[str]:
    launch = [sys.executable, "-I", "-S", str(LAUNCHER), *command]
    output = subprocess.PIPE if keep_output else subprocess.DEVNULL
    done = subprocess.run(launch, cwd=folder, stdout=output, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        raise BenchmarkError(f"could not start {command[0]}")
    said, _, figures = done.stderr.rstrip().rpartition("\n")
    status, seconds, peak_bytes = figures.split()
    if int(status) != expected_status:
        raise BenchmarkError(f"status {status}: {said.strip()}")
    return Measured((done.stdout or "").strip(), float(seconds), int(peak_bytes))


class Session:
    def __init__(self, build: Build, data: Path, reuse_peers: bool) -> None:
        self.data = data.absolute()
        self.reused_a_peer = False
        self._build = build
        self._reuse_peers = reuse_peers
        self._results: dict[str, object] = {}
        for folder in ("peers", "references"):
            (self.data / folder).mkdir(parents=True, exist_ok=True)

    def input(
        self, name: str, write: Callable[Concatenate[Path, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> Path:
        """A file in the data folder, generated unless it is there."""
        path = self.data / name
        if not path.exists():
            log(f"  generating {name}")
            unfinished = path.with_name(f"unfinished-{name}")
            isolated(partial(write, unfinished, *args, **kwargs))
            unfinished.rename(path)
        return path

    def peer(self, measure: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A peer's measurement, taken once a run in a process of its own."""
        call = partial(measure, *args, **kwargs)
        key = _fingerprint(call)
        if key not in self._results:
            saved = self.data / "peers" / key
            if self._reuse_peers and saved.exists():
                self.reused_a_peer = True
                self._results[key] = pickle.loads(saved.read_bytes())
            else:
                saved.write_bytes(pickle.dumps(self._once(call)))
        return cast(T, self._results[key])

    def reference(self, compute: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """An independent answer that is not timed, and so is kept between runs."""
        call = partial(compute, *args, **kwargs)
        saved = self.data / "references" / _fingerprint(call)
        if not saved.exists():
            saved.write_bytes(pickle.dumps(self._once(call)))
        return cast(T, pickle.loads(saved.read_bytes()))

    def library(self, measure: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A measurement of kstep's Python package, taken once a run in a process of its own."""
        self.use_package()
        return self._once(partial(measure, *args, **kwargs))

    def use_package(self) -> None:
        """Lets this process and its children import the package that is to be measured."""
        if self._build.package and sys.path[0] != str(self._build.package):
            sys.path.insert(0, str(self._build.package))

    def kstep(
        self,
        arguments: str,
        *,
        threads: int = 1,
        status: int = 0,
        keep_output: bool = True,
        repeats: int = 30,
    ) -> Measured[str]:
        """The whole `kstep` process, run in the data folder."""
        words = [*shlex.split(arguments), "--threads", str(threads), "--quiet"]
        log(f"  kstep {shlex.join(words)}")
        command = [str(self._build.binary), *words]
        return best_of(lambda: _launch(command, self.data, status, keep_output), most=repeats)

    def example(self, *arguments: int) -> str:
        """What the Rust example prints."""
        return _launch([str(self._build.example), *map(str, arguments)], self.data).answer

    def _once(self, call: "partial[T]") -> T:
        key = _fingerprint(call)
        if key not in self._results:
            log(f"  {call.func.__module__.removeprefix('suite.')}.{call.func.__name__}")
            self._results[key] = isolated(call)
        return cast(T, self._results[key])
