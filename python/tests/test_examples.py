import importlib
from pathlib import Path

import psutil
import pytest
from distributed import Client

import kstep


@pytest.fixture
def example(monkeypatch):
    # Worker processes inherit the path.
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    return importlib.import_module


def test_western_electric(example):
    chart = kstep.Chain.from_rule((), example("western_electric").next_point)
    assert len(chart.states) == 183_907
    assert len(chart.lump()) <= 215
    assert round(chart.lifetime(), 5) == 91.75077


def test_dask_sweep(example):
    module = example("dask_sweep")
    with module.local_cluster() as cluster, Client(cluster) as client:
        frame = module.sweep(client)
        processes = [psutil.Process(), *(psutil.Process(worker.pid) for worker in cluster.workers.values())]
        sockets = [socket for process in processes for socket in process.net_connections()]
    assert len({process.pid for process in processes}) == 3
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
    assert len(frame) == 24
    here = module.evaluate(module.SCENARIOS, kstep.Chain.read(module.MODEL))
    assert frame.to_dict("list") == here.to_dict("list")
