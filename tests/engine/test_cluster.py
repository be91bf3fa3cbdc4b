import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import lncsig_core
from support import QUICK, Fatal, Meeting, files_of, run, spec

LOOPBACK = {
    "host": "127.0.0.1",
    "processes": True,
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
}


@pytest.mark.parametrize("workers", [1, 2])  # a lone worker takes the cohorts with it
def test_a_cluster_gives_identical_tables_though_a_worker_is_killed(tmp_path, workers):
    fatal = {"fatal": {"marker": str(tmp_path / "alive")}}
    methods = {"quick": QUICK, "ridge": "ridge", "fatal": QUICK | {"transform": [fatal, "log2"]}}
    with lncsig_core.using(Fatal):
        run(methods, out=tmp_path / "here")
        (tmp_path / "alive").touch()
        with (
            LocalCluster(
                n_workers=workers,
                threads_per_worker=2 // workers,
                silence_logs=logging.CRITICAL,
                **LOOPBACK,
            ) as cluster,
            Client(cluster) as client,
        ):
            before = set(client.run(os.getpid).values())
            result = lncsig_core.run(
                spec(methods), tmp_path / "there", cluster=cluster.scheduler_address
            )
            assert before - set(client.run(os.getpid).values())
    assert not result.failures
    assert not (tmp_path / "alive").exists()
    assert files_of(tmp_path / "there") == files_of(tmp_path / "here")


def test_a_worker_that_joins_late_is_used_and_each_gets_the_cohort_once(tmp_path):
    methods = {"quick": QUICK | {"transform": [{"meeting": {"folder": str(tmp_path)}}, "log2"]}}
    many = spec(methods, resampling={"folds": 3, "repeats": 3})
    with (
        lncsig_core.using(Meeting),
        LocalCluster(
            n_workers=1, threads_per_worker=1, silence_logs=logging.CRITICAL, **LOOPBACK
        ) as cluster,
        ThreadPoolExecutor() as pool,
    ):
        running = pool.submit(lncsig_core.run, many, cluster=cluster.scheduler_address)
        while not running.done() and not any(tmp_path.iterdir()):
            time.sleep(0.02)
        cluster.new_spec = cluster.new_spec | {
            "options": cluster.new_spec["options"] | {"nthreads": 2}
        }
        cluster.scale(2)
        assert not running.result().failures
    copies = {tuple(file.name.split("-")[:2]) for file in tmp_path.iterdir()}
    processes = {process for process, _ in copies}
    assert len(copies) == len(processes) == 2
    assert str(os.getpid()) not in processes
