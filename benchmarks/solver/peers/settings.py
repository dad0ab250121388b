"""Every peer's settings by family, as chosen by ``python -m benchmarks.solver.tune``.

No peer runs on ``network``: those that take edge weights need the complement of the graph,
which has up to 1.7 billion edges.

penalty, price
    Multiples of a scale that `penalties` takes from the weights.
tenure, restart_moves
    Moves for which a flip stays tabu, and moves between restarts.
hot, cooling, sweeps
    A read cools geometrically from `hot` (on the same scale) to ``hot / cooling``.
products, search, presolve
    How `cp_sat_model` linearises pairs, and the solver's parameters in `cp_sat`.
"""

from typing import Any

SETTINGS: dict[str, dict[str, dict[str, Any]]] = {
    "dwave-tabu": {
        "clique": {"penalty": 1.01, "tenure": 10, "restart_moves": 10000},
        "independent-set": {"penalty": 1.1, "tenure": 10, "restart_moves": 10000},
        "edge-clique": {"penalty": 2, "tenure": 10, "restart_moves": 1000},
        "vertex-clique": {"penalty": 1.01, "tenure": 14, "restart_moves": 1000},
        "diversity": {"penalty": 3, "price": 2, "tenure": 10, "restart_moves": 3000},
        "qubo": {"tenure": 14, "restart_moves": 10000},
        "matching": {"penalty": 1.3, "tenure": 10, "restart_moves": 3000},
    },
    "dwave-annealing": {
        "clique": {"penalty": 1.01, "hot": 0.3, "cooling": 2, "sweeps": 1000},
        "independent-set": {"penalty": 1.01, "hot": 0.2, "cooling": 2, "sweeps": 10000},
        "edge-clique": {"penalty": 1.5, "hot": 0.3, "cooling": 2, "sweeps": 300},
        "vertex-clique": {"penalty": 1.3, "hot": 0.2, "cooling": 4, "sweeps": 300},
        "diversity": {"penalty": 2, "price": 1, "hot": 1.5, "cooling": 8, "sweeps": 1000},
        "qubo": {"hot": 0.14, "cooling": 16, "sweeps": 100},
        "matching": {"penalty": 1.3, "hot": 0.3, "cooling": 2, "sweeps": 300},
    },
    "cp-sat": {
        "clique": {"search": "local", "presolve": False},
        "independent-set": {"search": "local", "presolve": False},
        "edge-clique": {"search": "no-lp", "products": "per-pair", "presolve": False},
        "vertex-clique": {"search": "full-lp", "presolve": False},
        "diversity": {"search": "restarts", "products": "per-item", "presolve": False},
        "qubo": {"search": "core", "products": "per-pair", "presolve": False},
        "matching": {"search": "local", "products": "per-pair", "presolve": False},
    },
    "cliquematch": {
        "clique": {"heuristic": True},
        "independent-set": {"heuristic": True},
    },
    "pylibmgm": {
        "matching": {"batch_size": 1, "greedy_generations": 3},
    },
}
