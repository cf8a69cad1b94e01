"""An invented event log: customers seen on some day of each of twenty months, in shuffled order."""

from pathlib import Path

import numpy as np
import pandas as pd

MONTHS = 20
STATES = np.array(["trial", "basic", "plus", "premium", "paused", "overdue"])


def write_log(path: Path, rows: int) -> None:
    random = np.random.default_rng(rows)
    customers = rows // MONTHS
    changes = random.choice([0, 1, 2, 5], p=[0.7, 0.15, 0.05, 0.1], size=(customers, MONTHS))
    months = np.tile(np.datetime64("2020-01") + np.arange(MONTHS), customers)
    log = pd.DataFrame(
        {
            "customer": np.repeat([f"c{number:06}" for number in range(customers)], MONTHS),
            "date": months.astype("datetime64[D]") + random.integers(28, size=len(months)),
            "state": STATES[changes.cumsum(axis=1).ravel() % len(STATES)],
        }
    )
    log.iloc[random.permutation(len(log))].to_csv(path, index=False)
