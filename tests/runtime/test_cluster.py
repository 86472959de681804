"""A cluster without workers says so, and the work goes on when some come."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import distributed

from netrun.experiments import cluster


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_missing_and_lost_workers_are_reported(caplog, monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "_WATCH_SECONDS", 0.05)
    caplog.set_level("INFO", "netc")
    gate = tmp_path / "gate"

    def work(shared, task):
        deadline = time.monotonic() + 30
        while not Path(gate).exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return shared + task

    def said():
        return [record.message for record in caplog.records if record.name == "netc"]

    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        ThreadPoolExecutor(1) as pool,
        distributed.LocalCluster(n_workers=0, threads_per_worker=1, **options) as local,
    ):
        results = pool.submit(dict, cluster.run_tasks(work, 10, [1, 2], 1, local.scheduler_address))
        for count, workers in enumerate([1, 0, 1], start=1):
            wait_until(lambda count=count: len(said()) == count)
            local.scale(workers)
        wait_until(lambda: len(said()) == 4)
        gate.touch()
        assert results.result(30) == {0: 11, 1: 12}
    expected = ["has no workers", "has joined", "has lost all its workers", "has joined"]
    for message, part in zip(said(), expected, strict=False):
        assert part in message
