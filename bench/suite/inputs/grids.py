"""Drawn maps and rasters."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def write_map(path: Path, side: int, mark: str, share: float) -> None:
    """A square map with a share of its cells marked at random. The centre stays open."""
    marked = np.random.default_rng(side).random((side, side)) < share
    marked[side // 2, side // 2] = False
    text = np.full((side, side + 1), ord("\n"), dtype=np.uint8)
    text[:, :side] = np.where(marked, ord(mark), ord("."))
    path.write_bytes(text.tobytes())


def read_open_cells(path: Path) -> NDArray[np.bool_]:
    return np.array([np.frombuffer(row, dtype=np.uint8) == ord(".") for row in path.read_bytes().split()])


def write_raster(path: Path, side: int, low: float, high: float, seed: int) -> None:
    """An ESRI ASCII grid of uniform random values with four significant digits."""
    values = np.random.default_rng(seed).uniform(low, high, (side, side))
    header = f"ncols {side}\nnrows {side}\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9999"
    np.savetxt(path, values, fmt="%.4g", header=header, comments="")


def read_raster(path: Path) -> NDArray[np.float64]:
    with path.open() as file:
        return np.array([row.split() for row in file if not row[0].isalpha()], dtype=np.float64)
