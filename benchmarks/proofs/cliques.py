"""Proofs on the public clique instances."""

import math
from pathlib import Path

import coterie
from benchmarks.proofs import peers
from benchmarks.solver.markdown import duration, rounded, table
from benchmarks.solver.shuffle import as_problem, shuffled
from benchmarks.solver.suite import Instance, read_suite

_UNWEIGHTED = (
    *("C125.9", "brock200_2", "brock200_4", "keller4", "p_hat300-3"),
    *("DSJC500.5", "hamming8-4", "san1000", "sanr400_0.7"),
)
_PEERS = {"networkx": peers.networkx, "igraph": peers.igraph, "CP-SAT": peers.cp_sat}
_SECONDS, _WEIGHTED_SECONDS = 20.0, 5.0
_QUICK_SECONDS = 0.5


def unweighted(data: Path, limit: float) -> str:
    suite, rows = {own.name: own for own in read_suite(data, ["clique"])}, []
    for instance in map(suite.__getitem__, _UNWEIGHTED):
        result = _ours(instance, _SECONDS)
        ours = _outcome(_ours(instance, _SECONDS, threads=2)), _outcome(result)
        enough = max(limit, math.ceil(10 * result.elapsed))
        cells = [_theirs(peer, instance, enough, result) for peer in _PEERS.values()]
        rows.append([instance.name, rounded(result.value), *ours, *cells])
    header = ["Instance", "Optimum", "Coterie, two threads", "Coterie", *_PEERS]
    return table("Largest cliques", header, rows)


def edge_weighted(data: Path, limit: float) -> str:
    """CP-SAT runs where Coterie is quick, since only there can its limit tell anything."""
    rows = []
    for instance in read_suite(data, ["edge-clique"]):
        result = _ours(instance, _WEIGHTED_SECONDS)
        quick = result.elapsed < _QUICK_SECONDS
        theirs = _theirs(peers.cp_sat, instance, limit, result) if quick else "-"
        rows.append([instance.name, *_values(instance, result), _outcome(result), theirs])
    header = ["Instance", "Optimum", "Found", "Coterie", "CP-SAT"]
    return table("Edge-weighted cliques", header, rows)


def networks(data: Path, _: float) -> str:
    rows = []
    for instance in read_suite(data, ["network"]):
        result = _ours(instance, _WEIGHTED_SECONDS)
        count = rounded(len(instance.problem))
        rows.append([instance.name, count, *_values(instance, result), _outcome(result)])
    header = ["Instance", "Vertices", "Optimum", "Found", "Coterie"]
    return table("Edge-weighted cliques in large sparse graphs", header, rows)


def _ours(instance: Instance, limit: float, threads: int = 1) -> coterie.Result:
    problem = as_problem(shuffled(instance.problem, seed=0)[0])
    result = coterie.solve(problem, method="exact", time_limit=limit, threads=threads)
    if not result.value <= instance.best <= result.bound:
        raise RuntimeError(f"{instance.name}: the optimum is {instance.best}, but got {result}")
    return result


def _values(instance: Instance, result: coterie.Result) -> list[str]:
    return [rounded(instance.best), rounded(result.value)]


def _outcome(result: coterie.Result) -> str:
    proved = result.status == "optimal"
    return duration(result.elapsed) if proved else f"bound {rounded(result.bound)}"


def _theirs(peer: peers.Peer, instance: Instance, limit: float, ours: coterie.Result) -> str:
    outcome = peers.timed(peer, shuffled(instance.problem, seed=0)[0], limit)
    if outcome is None:
        return f"> {duration(limit)}"
    value, seconds = outcome
    if value != instance.best:
        raise RuntimeError(f"{instance.name}: {peer.__name__} claims {value}")
    return f"{duration(seconds)} ({rounded(seconds / ours.elapsed)} times)"
