"""Two Dask worker processes on loopback, beside two local threads."""

import logging
import os
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

import coterie
from benchmarks.scale.data import embeddings
from benchmarks.solver.markdown import table
from coterie.cli.cluster import cluster


def report() -> str:
    from distributed import Client, LocalCluster

    upper = np.triu(np.random.default_rng(0).integers(-10, 11, (2000, 2000)))
    dense = coterie.Problem(upper + upper.T, size=200)
    vectors, groups = embeddings("unit", 100_000)
    balanced = coterie.Problem.from_features(vectors, scale=-1, groups=groups, size=50)
    batch = [dense.with_rules(include=[item]) for item in range(100)]
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL,
        ) as machines,
        Client(machines, set_as_default=False) as client,
    ):
        warming = coterie.Problem.from_features(vectors[:5000], size=2)
        for executor in (None, client):
            coterie.solve_many([warming] * 8, iterations=100, executor=executor)
        jobs = {
            "200 of 2,000 items, 3 million moves": lambda **where: [
                coterie.solve(dense, iterations=3_000_000, **where)
            ],
            "50 of 100,000 embeddings": lambda **where: [coterie.solve(balanced, **where)],
            "100 problems, 20,000 moves each": lambda **where: coterie.solve_many(
                batch, iterations=20_000, **where
            ),
            "The first again; a worker killed after 0.5 s": lambda **where: [
                coterie.solve(
                    dense, iterations=3_000_000, callback=_killer(where.get("executor")), **where
                )
            ],
        }
        rows = [[name, *_compare(job, client)] for name, job in jobs.items()]
    header = ["Job", "Two threads, s", "Two workers, s", "Same answers"]
    refusal = f"An unreachable scheduler is reported after {_seconds_to_refuse():.1f} s.\n"
    return f"{table('A cluster', header, rows)}\n{refusal}"


def _compare(job: Callable[..., list[coterie.Result]], client) -> list[str]:
    seconds, answers = [], []
    for where in ({"threads": 2}, {"executor": client}):
        began = time.perf_counter()
        answers.append([result.selected.tolist() for result in job(**where)])
        seconds.append(f"{time.perf_counter() - began:.1f}")
    return [*seconds, "yes" if answers[0] == answers[1] else "NO"]


def _killer(client) -> Callable[[coterie.Result], None]:
    victims = [min(client.run(os.getpid).values())] if client else []

    def callback(best: coterie.Result) -> None:
        if victims and best.elapsed > 0.5:
            os.kill(victims.pop(), signal.SIGKILL)

    return callback


def _seconds_to_refuse() -> float:
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        began = time.perf_counter()
        with suppress(coterie.ClusterError), cluster(f"127.0.0.1:{reserved.getsockname()[1]}"):
            raise AssertionError("nothing listens there")
        return time.perf_counter() - began
