import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from chores import Lookup, square_or_die
from coterie import ClusterError
from coterie._runtime import Crew, checked_executor, executors, worker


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
    with Crew(executor, Lookup(np.arange(20_000.0))) as crew:
        outcomes = crew.map([*range(30), 20_000])
        assert [next(outcomes)[0] for _ in range(30)] == list(range(30))
        with pytest.raises(IndexError, match="20000"):
            next(outcomes)


def test_a_large_array_reaches_each_worker_once(cluster, monkeypatch):
    table, deliveries, enclosures = np.random.default_rng(0).random(500_000), [], []
    run_on, submit = executors.run_on, executors.submit

    def delivering(executor, name, function, goods):
        deliveries.extend(name for part in goods.values() if part is table)
        return run_on(executor, name, function, goods)

    def submitting(executor, function, order):
        enclosures.append(len(order.task.content) + 10**6 * len(order.enclosed))
        return submit(executor, function, order)

    monkeypatch.setattr(executors, "run_on", delivering)
    monkeypatch.setattr(executors, "submit", submitting)
    found = []
    for _ in range(2):
        with Crew(checked_executor(cluster), Lookup(table)) as crew:
            found += crew.map(range(40))
    assert [value for value, _ in found] == 2 * table[:40].tolist()
    assert os.getpid() not in (workers := {process for _, process in found})
    assert len(workers) <= len(deliveries) == len(set(deliveries))
    assert max(enclosures) < 1000


def test_the_tasks_of_a_broken_process_pool_are_finished_here(processes, tmp_path, caplog):
    tasks = [(number, tmp_path / "died" if number == 0 else None) for number in range(20)]
    with Crew(processes, square_or_die) as crew:
        assert list(crew.map(tasks)) == [number**2 for number in range(20)]
    assert "A worker died" in caplog.text


def test_an_executor_that_was_shut_down_is_blamed():
    pool = ThreadPoolExecutor()
    pool.shutdown()
    with pytest.raises(ClusterError, match="the executor failed"):
        Crew(pool, abs).submit(1)


def test_a_worker_with_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("coterie.__version__", "0.0.0")
    with pytest.raises(ClusterError, match=r"a worker has Coterie .*, and this machine 0\.0\.0"):
        list(Crew(checked_executor(cluster), abs).map([1]))


def test_a_worker_drops_idle_parcels_and_asks_for_them_again(monkeypatch):
    class Inline:
        def submit(self, function, order):
            orders.append(order)
            return pool.submit(function, order)

    orders = []
    with ThreadPoolExecutor(1) as pool, Crew(Inline(), Lookup(np.arange(20_000.0))) as crew:
        assert [value for value, _ in crew.map([1, 2], ahead=1)] == [1, 2]
        assert sum(bool(order.enclosed) for order in orders) == 1
        monkeypatch.setattr(worker, "IDLE_SECONDS", -1.0)
        worker._sweep()
        monkeypatch.undo()
        assert [value for value, _ in crew.map([3, 4], ahead=1)] == [3, 4]
        assert sum(bool(order.enclosed) for order in orders) == 2
