#!/bin/sh
# Builds the wheel, and tests it in a fresh virtual environment outside the checkout.
# Needs Rust and Python 3.10 or later. Arguments go to pytest. $PYTHON picks the interpreter.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"${PYTHON:-python3}" -m venv "$scratch/venv"
PATH=$scratch/venv/bin:$PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONDONTWRITEBYTECODE=1

# pip builds in place, so cargo reuses its earlier build, in $CARGO_TARGET_DIR if that is set.
cd "$root"
pip wheel --quiet --no-deps --wheel-dir "$scratch" .
pip install --quiet "$(echo "$scratch"/kstep-*.whl)[test]"

ruff check --no-cache python examples
ruff format --no-cache --check python examples
mypy --cache-dir "$scratch/mypy"

cd "$scratch"
python -m mypy.stubtest --concise --ignore-missing-stub kstep._native
pytest -p no:cacheprovider -q -c "$root/pyproject.toml" "$root/python/tests" "$@"
