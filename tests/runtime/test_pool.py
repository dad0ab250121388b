import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from chores import Lookup, square_or_die, warn_and_invert
from coterie import ClusterError, CoterieWarning
from coterie._base.errors import Argument
from coterie._base.warnings import collected, warn
from coterie._runtime import Pool, checked_executor, executors, worker


@pytest.fixture
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture(params=["threads", "processes", "cluster"])
def executor(request):
    if request.param == "threads":
        with ThreadPoolExecutor(2) as pool:
            yield pool
    else:
        yield checked_executor(request.getfixturevalue(request.param))


def test_outcomes_and_errors_come_back_in_order(executor):
    with Pool(Lookup(np.arange(20_000.0)), executor=executor) as pool:
        outcomes = pool.map([*range(30), 20_000])
        assert [next(outcomes)[0] for _ in range(30)] == list(range(30))
        with pytest.raises(IndexError, match="20000"):
            next(outcomes)


def test_a_workers_warnings_reach_the_caller_once(executor):
    with (
        collected() as found,
        pytest.warns(CoterieWarning) as shown,
        Pool(warn_and_invert, executor=executor) as pool,
    ):
        outcomes = pool.map([3, 0], ahead=1)
        assert next(outcomes) == 4
        with pytest.raises(ZeroDivisionError):
            next(outcomes)
    assert [warning.parts for warning in found] == [(Argument("seed"), f": task {k}") for k in "30"]
    assert len(shown) == 2


def test_a_large_array_reaches_each_worker_once(cluster, monkeypatch):
    table, deliveries, sizes = np.random.default_rng(0).random(500_000), [], []
    submit = executors.submit

    def submitting(executor, function, request, recipient):
        deliveries.extend(recipient for part in request.payloads.values() if part is table)
        sizes.append(len(request.task.content) if request.task else 0)
        return submit(executor, function, request, recipient)

    monkeypatch.setattr(executors, "submit", submitting)
    found = []
    for _ in range(2):
        with Pool(Lookup(table), executor=checked_executor(cluster)) as pool:
            found += pool.map(range(40))
    assert [value for value, _ in found] == 2 * table[:40].tolist()
    assert os.getpid() not in (workers := {process for _, process in found})
    assert len(workers) <= len(deliveries) == len(set(deliveries))
    assert max(sizes) < 1000


@pytest.mark.parametrize("leaving", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "silent"])
def test_a_worker_that_leaves_just_before_a_delivery_stalls_no_wait(cluster, monkeypatch, leaving):
    processes, gone, submit = cluster.run(os.getpid), [], executors.submit

    def submitting(executor, function, request, recipient):
        if recipient and not gone:
            gone.append(processes[recipient])
            os.kill(gone[0], leaving)
        return submit(executor, function, request, recipient)

    monkeypatch.setattr(executors, "submit", submitting)
    table = np.random.default_rng(leaving).random(20_000)
    with Pool(Lookup(table), executor=checked_executor(cluster)) as pool:
        ticket = pool.submit(7)
        try:
            while not gone:
                pool.wait(ticket, time.perf_counter() + 0.01)
            # A delivery that waited for the silent worker would never get here.
            done = pool.wait(ticket, time.perf_counter() + 0.2)
            assert leaving == signal.SIGKILL or not done
        finally:
            if gone and leaving == signal.SIGSTOP:
                os.kill(gone[0], signal.SIGKILL)
        assert pool.outcome(ticket)[0] == table[7]
    cluster.wait_for_workers(2)


def test_the_tasks_of_a_broken_process_pool_are_finished_here(processes, tmp_path):
    tasks = [(number, tmp_path / "died" if number == 0 else None) for number in range(20)]
    with (
        Pool(square_or_die, executor=processes) as pool,
        pytest.warns(CoterieWarning, match="A worker died"),
    ):
        assert list(pool.map(tasks)) == [number**2 for number in range(20)]


def test_an_executor_that_was_shut_down_is_blamed():
    pool = ThreadPoolExecutor()
    pool.shutdown()
    with pytest.raises(ClusterError, match="the executor failed"):
        Pool(abs, executor=pool).submit(1)


def test_a_worker_with_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("coterie.__version__", "0.0.0")
    with pytest.raises(ClusterError, match=r"a worker has Coterie .*, and this machine 0\.0\.0"):
        list(Pool(abs, executor=checked_executor(cluster)).map([1]))


def test_a_worker_drops_idle_objects_and_asks_for_them_again(monkeypatch):
    class Inline:
        def submit(self, function, order):
            orders.append(order)
            return thread.submit(function, order)

    orders = []
    with (
        ThreadPoolExecutor(1) as thread,
        Pool(Lookup(np.arange(20_000.0)), executor=Inline()) as pool,
    ):
        assert [value for value, _ in pool.map([1, 2], ahead=1)] == [1, 2]
        assert sum(bool(order.payloads) for order in orders) == 1
        monkeypatch.setattr(worker, "IDLE_SECONDS", -1.0)
        worker._sweep()
        monkeypatch.undo()
        assert [value for value, _ in pool.map([3, 4], ahead=1)] == [3, 4]
        assert sum(bool(order.payloads) for order in orders) == 2


@pytest.mark.parametrize("threads", [1, 3])
def test_local_threads_keep_order_errors_and_warnings(threads):
    def work(number):
        warn(f"task {number}")
        return 12 // number

    with collected() as found, pytest.warns(CoterieWarning), Pool(work, threads=threads) as pool:
        outcomes = pool.map([1, 2, 3, 0])
        assert [next(outcomes) for _ in range(3)] == [12, 6, 4]
        with pytest.raises(ZeroDivisionError):
            next(outcomes)
    assert sorted(map(str, found)) == [f"task {number}" for number in range(4)]


def test_one_thread_is_the_callers_and_begins_nothing_late():
    ran = []
    with Pool(lambda task: ran.append((task, threading.get_ident()))) as pool:
        pool.warm_up("trial")
        tickets = [pool.submit(task) for task in "abc"]
        assert pool.ready()
        assert not pool.wait(tickets[0], 0.0)
        assert pool.wait(tickets[1])
    assert not pool.wait(tickets[2])
    assert ran == [(task, threading.get_ident()) for task in "ab"]


def test_closing_waits_for_running_tasks_and_withdraws_the_rest():
    begun, release = threading.Barrier(3), threading.Event()
    with Pool(lambda _: (begun.wait(), release.wait()), threads=2) as pool:
        tickets = [pool.submit(task) for task in range(3)]
        begun.wait()
        tickets[2].future.add_done_callback(lambda _: release.set())
    assert [pool.wait(ticket) for ticket in tickets] == [True, True, False]


def test_an_executor_is_ready_once_each_slot_has_done_a_trial():
    release, ran = threading.Event(), []
    with (
        ThreadPoolExecutor(2) as threads,
        Pool(lambda task: (release.wait(), ran.append(task)), executor=threads) as pool,
    ):
        pool.warm_up("trial")
        early = pool.ready()
        release.set()
        assert (early, pool.ready(float("inf")), ran) == (False, True, ["trial"] * 2)


def test_local_threads_load_no_serialiser():
    code = "import sys, coterie._runtime.pool; assert not {'cloudpickle', 'dask'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
