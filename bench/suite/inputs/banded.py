"""A random chain with no structure to exploit, written in every text format.

Each state leads to eight others within a band around it. The band is narrow enough that the chain
mixes slowly, so a sweep cannot stop early. As in exported models, few values are distinct.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

SUCCESSORS = 8
BAND = 4000
UNIT = 1_000_000


def matrix(states: int) -> Any:
    """The chain as a SciPy CSR array. Every entry is a whole number of millionths."""
    random = np.random.default_rng(states)
    kinds = random.multinomial(UNIT - SUCCESSORS, random.dirichlet(np.ones(SUCCESSORS), 64)) + 1
    # One successor in each slice of the band, so that no pair repeats.
    width = BAND // SUCCESSORS
    offsets = np.arange(SUCCESSORS) * width + random.integers(width, size=(states, SUCCESSORS)) - BAND // 2
    targets = np.sort((np.arange(states)[:, None] + offsets) % states).astype(np.int32)
    values = kinds[random.integers(len(kinds), size=states)] / UNIT
    starts = np.arange(states + 1, dtype=np.int32) * SUCCESSORS
    return scipy.sparse.csr_array((values.ravel(), targets.ravel(), starts), shape=(states, states))


def _rows(states: int) -> Iterator[tuple[int, Iterator[tuple[int, str]]]]:
    chain = matrix(states)
    spelled = {value: f"{value:.6f}".rstrip("0") for value in np.unique(chain.data).tolist()}
    rows = zip(chain.indices.reshape(states, -1), chain.data.reshape(states, -1), strict=True)
    for state, (targets, values) in enumerate(rows):
        yield state, zip(targets.tolist(), map(spelled.__getitem__, values.tolist()), strict=True)


def write_triples(path: Path, states: int, header: str, separator: str, first_state: int) -> None:
    """One line for each transition, under a header that may hold {states} and {transitions}."""
    with path.open("w") as file:
        file.write(header.format(states=states, transitions=states * SUCCESSORS) + "\n")
        for state, row in _rows(states):
            source = f"{state + first_state}{separator}"
            file.write(
                "".join(f"{source}{target + first_state}{separator}{value}\n" for target, value in row)
            )


def write_drn(path: Path, states: int) -> None:
    with path.open("w") as file:
        file.write("@type: DTMC\n@value_type: double\n@parameters\n\n@reward_models\n\n")
        file.write(f"@nr_states\n{states}\n@nr_choices\n{states}\n@model\n")
        for state, row in _rows(states):
            file.write(f"state {state}{'' if state else ' init'}\n\taction 0\n")
            file.write("".join(f"\t\t{target} : {value}\n" for target, value in row))


def write_text(path: Path, text: str) -> None:
    path.write_text(text)
