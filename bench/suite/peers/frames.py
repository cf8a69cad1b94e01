"""Fitting a chain with pandas."""

from pathlib import Path

import pandas as pd

from ..measure import Measured, best_time


def fit(path: Path) -> Measured[dict[tuple[str, str], int]]:
    """Counts the transitions between consecutive months, reading included."""

    def count() -> dict[tuple[str, str], int]:
        log = pd.read_csv(path, dtype={"customer": "category", "state": "category"}, parse_dates=["date"])
        log["month"] = log["date"].dt.year * 12 + log["date"].dt.month
        log = log.sort_values(["customer", "month"])
        later = log.shift(-1)
        moved = (later["customer"] == log["customer"]) & (later["month"] == log["month"] + 1)
        pairs = pd.DataFrame({"from": log["state"], "to": later["state"]})[moved].value_counts()
        return {pair: int(times) for pair, times in pairs.items() if times}

    return best_time(count)
