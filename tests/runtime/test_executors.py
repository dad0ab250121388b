import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

from coterie import ClusterError, InputError
from coterie._runtime import Pool, checked_executor
from coterie.cli import cluster as connecting
from coterie.cli.cluster import cluster as connect


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(connecting, "WORKER_SECONDS", 0.2)


@pytest.fixture
def lone_scheduler():
    with LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as machines:
        yield machines


@pytest.mark.parametrize("executor", [4, "threads", ThreadPoolExecutor])
def test_what_is_no_executor_is_refused(executor):
    with pytest.raises(InputError, match="executor: expected"):
        checked_executor(executor)


def test_connecting_gives_an_executor(cluster):
    with connect(cluster.scheduler.address) as executor:
        assert executor.submit(abs, -3).result() == 3
    with pytest.raises(ClusterError, match="no connection"):
        Pool(abs, executor=executor).submit(1)


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://127.0.0.1:port", "127.0.0.1:70000"])
def test_a_malformed_address_is_refused_before_connecting(address, monkeypatch):
    monkeypatch.delattr(connecting, "_client")
    with pytest.raises(InputError, match="expected an address"), connect(address):
        pass


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_scheduler_is_named(listening, monkeypatch):
    monkeypatch.setattr(connecting, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listening:
            reserved.listen()
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ClusterError, match=f"cannot reach .* {address}"), connect(address):
            pass


def test_a_scheduler_without_workers_says_how_to_start_one(lone_scheduler):
    address = lone_scheduler.scheduler_address
    with pytest.raises(ClusterError, match=f"dask worker {address}"), connect(address):
        pass


def test_a_workers_address_is_told_from_a_schedulers(cluster):
    with pytest.raises(ClusterError, match="found a Worker"), connect(min(cluster.nthreads())):
        pass


def test_losing_the_scheduler_ends_the_wait(lone_scheduler):
    with Client(lone_scheduler.scheduler_address, timeout=0.5, set_as_default=False) as client:
        pool = Pool(abs, executor=checked_executor(client))
        ticket = pool.submit(1)
        lone_scheduler.close()
        with pytest.raises(ClusterError, match="scheduler"):
            pool.wait(ticket, time.perf_counter() + 20)
