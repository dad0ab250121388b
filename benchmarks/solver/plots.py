"""The benchmark's pictures."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from benchmarks.solver.markdown import duration
from benchmarks.solver.records import Record
from benchmarks.solver.solvers import DEFAULT, LONG, SOLVERS
from benchmarks.solver.summary import Runs

# Okabe and Ito's colours, which stay apart under colour blindness.
_PALETTE = ("#000000", "#999999", "#E69F00", "#0072B2", "#56B4E9", "#009E73", "#CC79A7", "#D55E00")
_COLOURS = dict(zip(SOLVERS, (*_PALETTE, "#F0E442"), strict=True))
_EARLIEST = 1e-4
_DPI = 110


def plot_runs(runs: Runs, path: Path) -> None:
    """The share of runs that had reached the best known value, against time, for each family."""
    columns = min(len(runs), 4)
    rows = math.ceil(len(runs) / columns)
    figure = Figure(figsize=(max(3.2 * columns, 8), 2.9 * rows + 0.8), layout="constrained")
    lines = {}
    for number, (family, by_solver) in enumerate(runs.items()):
        axes = figure.add_subplot(rows, columns, number + 1)
        for name, records in by_solver.items():
            lines[name] = _draw_curve(axes, name, records)
        count = len({record.instance for records in by_solver.values() for record in records})
        axes.set(title=f"{family} ({count})", xscale="log", ylim=(-0.03, 1.03))
        axes.set_xlim(_EARLIEST, max(solver.limit for solver in SOLVERS.values()))
        axes.set_xticks([1e-3, 1e-2, 1e-1, 1, 10])
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
        _tidy(axes)
    names = [name for name in SOLVERS if name in lines]
    figure.legend(
        [lines[name] for name in names], names, loc="outside upper center", ncols=4, frameon=False
    )
    figure.supxlabel("Search time")
    figure.supylabel("Runs that reached the best known value")
    figure.savefig(path, dpi=_DPI)


def plot_particles(shares: Mapping[str, Mapping[int, float]], path: Path) -> None:
    """The particle filter's quality against its particle count, one line for each gamma."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot()
    axes.set_xscale("log")
    for colour, (label, by_count) in zip(_PALETTE, shares.items(), strict=False):
        axes.plot(list(by_count), list(by_count.values()), "o-", color=colour, label=label)
        axes.set_xticks(list(by_count), map(str, by_count))
    axes.set(xlabel="Particles", ylabel="Mean share of the best known value")
    axes.set_title("The particle filter: one run on each instance")
    axes.set_ylim(top=1)
    _tidy(axes)
    figure.legend(title="gamma", loc="outside right center", frameon=False)
    figure.savefig(path, dpi=_DPI)


def _draw_curve(axes: Axes, name: str, records: list[Record]) -> object:
    times = sorted(max(record.seconds, _EARLIEST) for record in records if record.reached)
    shares = np.array([*range(len(times) + 1), len(times)]) / len(records)
    return axes.step(
        [_EARLIEST, *times, records[0].limit],
        shares,
        where="post",
        color=_COLOURS[name],
        linestyle="--" if name == LONG else "-",
        linewidth=2.4 if name == DEFAULT else 1.5,
        zorder=3 if name == DEFAULT else 2,
    )[0]


def _tidy(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.minorticks_off()
    axes.tick_params(labelsize=9)
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
