"""The particle filter's quality against its particle count and gamma, from one run each."""

import itertools
import statistics
from pathlib import Path
from typing import NamedTuple

import coterie
from benchmarks.solver.arguments import data_parser
from benchmarks.solver.markdown import duration, table
from benchmarks.solver.shuffle import as_problem, shuffled
from benchmarks.solver.suite import FAMILIES, Instance, read_suite, spread
from coterie.search.particles.engine import paper_gamma

_PARTICLES = (10, 50, 500, 2000)
_PAPER_PARTICLES = 500
_DIVISORS = (1, 10, 100, 1000)
_PER_FAMILY = 2


class Run(NamedTuple):
    share: float
    reached: bool
    seconds: float


Grid = dict[tuple[int, int], Run]
"""By the divisor of the paper's gamma, and the particle count."""


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--plot", type=Path, help="a PNG file to write")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    grids = {
        f"{instance.family}/{instance.name}": _grid(instance, options.seed)
        for instance in _instances(options.data)
    }
    print(_overview(list(grids.values())), _by_instance(grids), sep="\n")
    if options.plot:
        from benchmarks.solver.plots import plot_particles

        shares = {
            _label(divisor): {
                count: statistics.fmean(grid[divisor, count].share for grid in grids.values())
                for count in _PARTICLES
            }
            for divisor in _DIVISORS
        }
        plot_particles(shares, options.plot)


def _instances(data: Path) -> list[Instance]:
    """A spread over the smaller half of each family."""
    families = [family for family in FAMILIES if family != "network"]
    spreads = (spread(read_suite(data, [family]), 2 * _PER_FAMILY) for family in families)
    return [instance for instances in spreads for instance in instances[:_PER_FAMILY]]


def _grid(instance: Instance, seed: int) -> Grid:
    problem = as_problem(shuffled(instance.problem, seed)[0])
    gamma, grid = paper_gamma(problem), {}
    for divisor, count in itertools.product(_DIVISORS, _PARTICLES):
        method = coterie.ParticleFilter(particles=count, gamma=gamma / divisor)
        result = coterie.solve(problem, method=method, seed=seed, threads=1)
        share = max(result.value / instance.best, 0.0)
        grid[divisor, count] = Run(share, result.value >= instance.target, result.elapsed)
    return grid


def _overview(grids: list[Grid]) -> str:
    def cell(divisor: int, count: int) -> str:
        shares, reached, seconds = zip(*(grid[divisor, count] for grid in grids), strict=True)
        median = duration(statistics.median(seconds))
        return f"{statistics.fmean(shares):.1%}; {sum(reached)}; {median}"

    return table(
        f"Mean share of the best known value; instances reached, of {len(grids)}; median time",
        ["gamma", *(f"{count} particles" for count in _PARTICLES)],
        ([_label(d), *(cell(d, count) for count in _PARTICLES)] for d in _DIVISORS),
    )


def _by_instance(grids: dict[str, Grid]) -> str:
    return table(
        f"Share of the best known value with {_PAPER_PARTICLES} particles, by gamma",
        ["Instance", *map(_label, _DIVISORS)],
        (
            [name, *(f"{grid[divisor, _PAPER_PARTICLES].share:.1%}" for divisor in _DIVISORS)]
            for name, grid in grids.items()
        ),
    )


def _label(divisor: int) -> str:
    return "paper's" if divisor == 1 else f"paper's / {divisor}"


if __name__ == "__main__":
    main()
