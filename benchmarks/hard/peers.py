"""The specialists. Their clocks start once their model is built.

Each imports its library itself, in its own process: OR-Tools and highspy cannot share one.
"""

import time

import numpy as np
from scipy import sparse

from benchmarks.hard.case import Case, symmetric
from benchmarks.solver.peers.clique_cover import clique_cover
from benchmarks.solver.task import Answer, Floats, Goal, Task

_MOST_COVERED = 5000
"""Up to this many items, conflicts are merged into cliques, which tightens the relaxation."""

_MOST_PRODUCTS = 50_000
"""Up to this many pairs CP-SAT does best with a Boolean for each, and then with a compact model."""

_MOST_READS = 5000


def dwave_annealing(case: Case, goal: Goal, *, tuned: bool = False) -> Answer:
    """One read of a cut, with as many sweeps as fill the limit by two untimed trial reads.

    Tuned, it cools over a narrower range than the sampler's own.
    """
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    edges = sparse.triu(case.matrix / -2).tocoo()
    couplings = edges.row, edges.col, edges.data
    model = dimod.BQM.from_numpy_vectors(np.zeros(len(case)), couplings, 0, "SPIN")
    betas = _beta_range(edges.data, len(case)) if tuned else None
    sweeps = 100
    for share in (0.1, 1.0, 1.0):
        reads = SimulatedAnnealingSampler().sample(
            model, num_sweeps=sweeps, beta_range=betas, seed=goal.seed
        )
        seconds = reads.info["timing"]["sampling_ns"] / 1e9
        sweeps = max(2, round(sweeps * share * goal.limit / seconds))
    return Answer(np.array(reads.variables)[reads.record.sample[0] > 0], seconds)


def dwave_restarts(case: Case, goal: Goal, *, sweeps: int) -> Answer:
    """Short reads of a QUBO, through the function that the sampler wraps.

    The first read is neither timed nor used, since the conversion of the model comes with it.
    """
    from dwave.samplers.sa.simulated_annealing import simulated_annealing

    # The sampler minimises, and takes spins: x = (s + 1) / 2.
    fields = case.scores / -2 - case.matrix.sum(axis=1) / 4
    edges = sparse.triu(case.matrix).tocoo()
    couplings = edges.data / -4
    model = map(memoryview, (fields, edges.row, edges.col, couplings))
    betas = np.geomspace(*_beta_range(couplings, len(case)), sweeps)
    states, ends = np.full((_MOST_READS, len(case)), -1, np.int8), []

    def over() -> bool:
        """Whether the end of this read is the nearest to the limit."""
        ends.append(time.perf_counter())
        return len(ends) > 1 and ends[-1] + (ends[-1] - ends[-2]) / 2 > ends[0] + goal.limit

    _, energies = simulated_annealing(
        _MOST_READS, *model, 1, betas, goal.seed + 1, states, False, "Metropolis", over
    )
    best = 1 + np.argmin(energies[1 : len(ends)])
    return Answer(np.flatnonzero(states[best] > 0), ends[-1] - ends[0])


def chils(case: Case, goal: Goal) -> Answer:
    """Its iterated local search; the concurrent search is meant for many threads and minutes."""
    from chils import CHILS

    solver = CHILS()
    for score in case.scores:
        solver.add_vertex(int(score))
    for pair in case.conflicts.tolist():
        solver.add_edge(*pair)
    started = time.perf_counter()
    solver.run_local_search_only(goal.limit, goal.seed)
    seconds = time.perf_counter() - started
    chosen = list(map(solver.get_solution_vertex_configuration, range(len(case))))
    return Answer(np.flatnonzero(chosen), seconds)


def highs(case: Case, goal: Goal) -> Answer:
    """Its presolve is off for merged conflicts, on which it would take the whole limit."""
    import highspy

    solver, count = highspy.Highs(), len(case)
    limits = {"time_limit": goal.limit, "mip_rel_gap": 0.0, "threads": 1, "random_seed": goal.seed}
    presolve = "off" if len(case.conflicts) and count <= _MOST_COVERED else "on"
    for name, value in {"output_flag": False, "presolve": presolve, **limits}.items():
        solver.setOptionValue(name, value)
    solver.addBinaries(count, obj=(-case.scores).tolist())
    for costs, capacity in zip(case.costs, case.capacities, strict=True):
        solver.addRow(-np.inf, capacity, count, np.arange(count), costs)
    for members in _at_most_one(case):
        solver.addRow(-np.inf, 1, len(members), members, np.ones(len(members)))
    started = time.perf_counter()
    solver.run()
    seconds, solution = time.perf_counter() - started, solver.getSolution()
    found = solution.value_valid
    return Answer(np.flatnonzero(np.round(solution.col_value)) if found else None, seconds)


def cp_sat(case: Case, goal: Goal) -> Answer:
    """Its own local search for pairs or dense conflicts, and otherwise its default search."""
    from ortools.sat.python.cp_model import LinearExpr

    from benchmarks.solver.peers import cp_sat, cp_sat_model

    upper = sparse.triu(case.matrix).tocoo()
    pairs = np.column_stack(upper.coords)
    task = Task(case.scores, pairs, upper.data, case.conflicts, None, [], case.size, None)
    products = "per-pair" if len(pairs) <= _MOST_PRODUCTS else "per-item"
    local = len(pairs) or len(case.conflicts) > 0.06 * len(case) ** 2 / 2
    settings = {"search": "local" if local else "default", "presolve": False}
    model, chosen, scale = cp_sat_model.build(task, products)
    for costs, capacity in zip(case.costs.astype(int), case.capacities, strict=True):
        model.add(LinearExpr.weighted_sum(chosen, costs.tolist()) <= int(capacity))
    return cp_sat.search(model, chosen, scale, goal, settings)


def max_div(case: Case, goal: Goal) -> Answer:
    import max_div as md

    problem = md.MaxDivProblem.from_distances(
        case.matrix.astype(np.float32), case.size, md.DiversityMetric.MIN_SEPARATION
    )
    builder = md.MaxDivSolverBuilder(problem).with_seed(goal.seed)
    solver = builder.with_preset(md.seconds(goal.limit), md.SolverPreset.SMART).build()
    started = time.perf_counter()
    solution = solver.solve(verbosity=0)
    return Answer(np.asarray(solution.i_selected), time.perf_counter() - started)


def fasterpam(case: Case, goal: Goal, *, restarts: bool) -> Answer:
    import kmedoids

    seeds, runs = np.random.RandomState(goal.seed), []
    started = time.perf_counter()
    while not runs or (restarts and time.perf_counter() < started + goal.limit):
        runs.append(kmedoids.fasterpam(case.matrix, case.size, random_state=seeds, n_cpu=1))
    best = min(runs, key=lambda run: run.loss)
    return Answer(best.medoids.astype(int), time.perf_counter() - started)


def _beta_range(couplings: Floats, count: int) -> tuple[float, float]:
    """Inverse temperatures, on the scale of the field that a spin typically feels."""
    field = np.sqrt(2 * (couplings @ couplings) / count)
    return 1 / (0.7 * field), 1 / (0.07 * field)


def _at_most_one(case: Case) -> list[list[int]]:
    if len(case) > _MOST_COVERED:
        return case.conflicts.tolist()
    apart = symmetric(len(case), case.conflicts, np.ones(len(case.conflicts), bool))
    return list(clique_cover(apart.toarray()))
