"""Spread the scenarios of a model over a Dask cluster. The figures are invented.

    python examples/dask_sweep.py                   # two worker processes on this machine
    python examples/dask_sweep.py tcp://HOST:8786   # your own scheduler, with kstep on every worker

The model travels to the workers as a pickle, so they need none of its files. Every task has the same
seed, and so the same draws: the result does not depend on how the scenarios are shared out.
"""

import sys
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import pandas as pd
from distributed import Client, LocalCluster

import kstep

MODEL = Path(__file__).with_name("screening.toml")
SCENARIOS = pd.DataFrame(
    {"scenario": f"from {age} at {uptake:.0%}", "age": age, "uptake": uptake}
    for age, uptake in product([50, 55, 60, 65], [0, 0.4, 0.8])
)
SCENARIOS_A_TASK = 3


def evaluate(scenarios: pd.DataFrame, model: kstep.Chain) -> pd.DataFrame:
    # Dask already keeps every core busy.
    return model.reward(scenarios=scenarios, draws=1000, seed=1, threads=1).to_pandas()


def sweep(client: Client) -> pd.DataFrame:
    starts = range(0, len(SCENARIOS), SCENARIOS_A_TASK)
    batches = [SCENARIOS.iloc[start : start + SCENARIOS_A_TASK] for start in starts]
    tasks = client.map(evaluate, batches, model=kstep.Chain.read(MODEL))
    return pd.concat(client.gather(tasks), ignore_index=True)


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
