"""Multi-graph ``.dd`` files, beside pylibmgm. Reading is not timed."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pylibmgm

from benchmarks.labeling.multi_instances import RECIPES, generate
from benchmarks.solver.markdown import duration, table
from coterie._base import files
from coterie._runtime.limits import Limits
from coterie.formats import multi_dd
from coterie.matching.cycles import search_labels

_QUICK_RUNS, _SLOW_RUNS = 15, 3


def _row(name: str, content: bytes, runs: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "graphs.dd").write_bytes(content)
        model = pylibmgm.io.parse_dd_file(path)
    costs, ours, theirs = multi_dd.parse(content, name), [], []
    for seed in range(runs):
        found = search_labels(costs, Limits(seed=seed))
        # The peer values our answer too, which shows that both minimise the same thing.
        if not np.isclose(_valued(model, costs.per_set(found.selected)), -found.value):
            raise RuntimeError(f"{name}: pylibmgm disagrees about the objective")
        ours.append((-found.value, found.elapsed))
        began = time.perf_counter()
        solution = pylibmgm.solver.solve_mgm(model, pylibmgm.solver.OptimizationLevel.EXHAUSTIVE)
        seconds = time.perf_counter() - began
        theirs.append((solution.evaluate(), seconds))
    row = [name, str(runs)]
    for objectives, seconds in (np.transpose(ours), np.transpose(theirs)):
        row += [f"{objectives.mean():.2f}", f"{objectives.min():.2f}", duration(np.median(seconds))]
    return row


def _valued(model: pylibmgm.MgmModel, labels: list[np.ndarray]) -> float:
    total = 0.0
    for (g, h), pair in model.models.items():
        places = {label: point for point, label in enumerate(labels[h].tolist()) if label >= 0}
        partners = [places.get(label, -1) for label in labels[g].tolist()]
        total += pylibmgm.GmSolution(pair, partners).evaluate()
    return total


def report(data: Path) -> str:
    pylibmgm.omp_set_num_threads(1)
    rows = [
        _row(path.name.partition("_")[0], files.read_bytes(path), _QUICK_RUNS)
        for path in sorted((data / "problems" / "multi-matching").iterdir())
    ]
    for recipe in RECIPES:
        runs = _QUICK_RUNS if recipe.graphs * recipe.points <= 80 else _SLOW_RUNS
        rows.append(_row(str(recipe), generate(recipe, seed=100), runs))
    header = ["Coterie: mean", "best", "time", "pylibmgm: mean", "best", "time"]
    return table("Objective (lower is better) and median time", ["Instance", "Runs", *header], rows)
