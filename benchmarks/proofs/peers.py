"""The exact peers. Each builds its model, and returns the call that is timed."""

import multiprocessing
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

from ortools.sat.python import cp_model

from benchmarks.solver.peers import cp_sat_model
from benchmarks.solver.task import Task

Peer = Callable[[Task], Callable[[], float]]


def networkx(task: Task) -> Callable[[], float]:
    import networkx as nx

    graph = nx.Graph(task.compatible.tolist())
    return lambda: nx.max_weight_clique(graph, weight=None)[1]


def igraph(task: Task) -> Callable[[], float]:
    import igraph as ig

    return ig.Graph(len(task), task.compatible.tolist()).clique_number


def cp_sat(task: Task) -> Callable[[], float]:
    model, _, scale = cp_sat_model.build(task, "per-pair")
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1

    def run() -> float:
        solver.solve(model)
        return solver.objective_value / scale

    return run


def timed(peer: Peer, task: Task, limit: float) -> tuple[float, float] | None:
    """The optimum and the seconds to prove it, from a process that is ended at the limit."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_run, args=(peer, task, theirs))
    process.start()
    theirs.close()
    try:
        ours.recv()
        return ours.recv() if ours.poll(limit) else None
    finally:
        process.kill()
        process.join()


def _run(peer: Peer, task: Task, pipe: Connection) -> None:
    call = peer(task)
    pipe.send("built")
    started = time.perf_counter()
    value = call()
    pipe.send((value, time.perf_counter() - started))
