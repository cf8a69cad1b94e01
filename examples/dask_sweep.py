"""Sweep a subscription model's parameters over a Dask cluster. The figures are invented.

    python examples/dask_sweep.py                   # two worker processes on this machine
    python examples/dask_sweep.py tcp://HOST:8786   # your own scheduler, with kstep on every worker

Models travel to the workers as pickles, and answers come back the same way.
"""

import sys
from contextlib import ExitStack
from itertools import product

import pandas as pd
from distributed import Client, LocalCluster

import kstep

CHURN_RATES = [0.01, 0.02, 0.04, 0.08]
WIN_BACK_RATES = [0.1, 0.2, 0.4]


def subscription(churn: float, win_back: float) -> kstep.Chain:
    moves = {
        "trial": {"paying": 0.4, "gone": 0.6},
        "paying": {"paused": 0.05, "gone": churn},
        "paused": {"paying": win_back, "gone": 0.2},
    }
    return kstep.Chain(moves, rows="stay")


def evaluate(chain: kstep.Chain) -> tuple[kstep.Real, kstep.Table]:
    # Dask already keeps every core busy.
    worth = chain.reward(start="trial", reward={"paying": 20}, discount_rate="1%", threads=1)
    return worth, chain.survive(start="trial", steps=range(25), threads=1)


def sweep(client: Client) -> pd.DataFrame:
    grid = list(product(CHURN_RATES, WIN_BACK_RATES))
    answers = client.gather(client.map(evaluate, [subscription(*rates) for rates in grid]))
    rows = [
        (*rates, float(worth), retention.to_numpy()[24])
        for rates, (worth, retention) in zip(grid, answers, strict=True)
    ]
    return pd.DataFrame(rows, columns=["churn", "win_back", "worth", "retained_24"])


def local_cluster() -> LocalCluster:
    """Two worker processes. Every port is bound to loopback, and there is no dashboard."""
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def main() -> None:
    with ExitStack() as stack:
        cluster = sys.argv[1] if len(sys.argv) > 1 else stack.enter_context(local_cluster())
        print(sweep(stack.enter_context(Client(cluster))).to_string(index=False))


if __name__ == "__main__":
    main()
