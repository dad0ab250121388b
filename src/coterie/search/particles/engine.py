"""Algorithm 2 of Wang et al. (NIPS 2011), in log weights. A kernel proposes; NumPy resamples."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask
from coterie._base.errors import Argument, InputError
from coterie._jit import loader
from coterie._jit.buffers import new_bits, new_floats
from coterie._runtime.runner import Steps
from coterie._runtime.schedule import Schedule
from coterie._runtime.streams import STEP_WORK, Stream, StreamPlan, moves_per_step
from coterie.problem import Problem
from coterie.problem.features import FeaturePairs
from coterie.problem.rules import LINEAR, Inequalities
from coterie.problem.weights import PairObjective
from coterie.search.context import Search
from coterie.search.engine import BASIC_RULES, Engine
from coterie.search.exact.tree import first_fit_size
from coterie.search.layout import build_model, sample_model, sample_rows, side_rows
from coterie.search.model import Model, SideRows, flip_work
from coterie.search.particles.kernels import Draws, Generation, Lineage, Scratch, propose
from coterie.search.settings import ParticleFilter

MAX_BYTES = 2**32


def paper_gamma(problem: Problem, model: Model | None = None) -> float:
    """Twice the expected size times the median positive weight (section 6 of the paper).

    The expected size is the size limit or, without one, the size of a first-fit selection. The
    median of a large matrix is that of an evenly spaced sample.
    """
    assert isinstance(problem.objective, PairObjective)
    rules, entries = problem.rules, problem.objective.sample()
    positive = entries[entries > 0]
    size = rules.largest_size
    if rules.max_size is None:
        size = len(rules.include) + first_fit_size(model or build_model(problem))
    return 2.0 * max(1, size) * (float(np.median(positive)) if len(positive) else 1.0)


class Population(NamedTuple):
    """Selections, each its parent in the step before plus at most one item."""

    lineage: Lineage
    value: Floats
    covered: Floats
    size: Indices
    kept: Mask
    """Whether budgets, quotas and requirements hold."""

    def take(self, which: Indices) -> "Population":
        lineage = Lineage(self.lineage.parent[which], self.lineage.item[which])
        return Population(
            lineage, self.value[which], self.covered[which], self.size[which], self.kept[which]
        )


def resample(
    log_weights: Floats, count: int, random: np.random.Generator
) -> tuple[Indices, Indices]:
    """Draw `count` times with replacement. Return what was drawn, and how often."""
    mass = np.exp(log_weights - log_weights.max()).cumsum()
    drawn = mass.searchsorted(np.sort(random.random(count)) * mass[-1], side="right")
    return np.unique(np.minimum(drawn, len(mass) - 1), return_counts=True)


class Particles(Engine):
    """With no limit the filter runs once, and otherwise again and again until the limit."""

    keeps, default_moves = BASIC_RULES | LINEAR, None

    @classmethod
    def suits(cls, search: Search) -> bool:
        return not isinstance(search.pairs.pairs, FeaturePairs)

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        model, settings = search.model, search.settings
        rows = side_rows(search.problem.rules, search.free)
        load_kernel(rows is not None)
        gamma = float(settings.particles.gamma or paper_gamma(search.problem, model))
        self._stream = ParticleStream(
            model, rows, settings.particles, gamma, settings.seed, repeat=settings.limited
        )
        self.move_work = STEP_WORK / self._stream.step

    def steps(self, moves: int | None) -> Steps:
        first = self.search.settings.particles.particles
        plan = StreamPlan(lambda: self._stream, first, self._stream.step)
        return Schedule([plan], self.search.run, moves).steps()


@loader
def load_kernel(with_rows: bool) -> None:
    rows = sample_rows() if with_rows else None
    ParticleStream(sample_model(), rows, ParticleFilter(1, 1), 1.0, 0, repeat=False).advance(
        1, np.inf
    )


class ParticleStream(Stream):
    """One run of the filter, or with `repeat` one after another.

    Resampled copies of a follower share a row of gains, and draw independently from it. A move
    extends one such row.
    """

    def __init__(
        self,
        model: Model,
        side: SideRows | None,
        settings: ParticleFilter,
        gamma: float,
        seed: int,
        *,
        repeat: bool,
    ) -> None:
        count, rows = len(model.gain), settings.particles
        self._side, self._floors = side, np.zeros(0)
        if side:
            self._floors = Inequalities(*side[:4]).sums(np.minimum(side.costs, 0))
        if (
            needed := rows * (17 * count + 16 * len(self._floors) + 128 * settings.followers)
        ) > MAX_BYTES:
            raise InputError(
                Argument("particles"),
                f": {rows:,} particles need {needed / 2**30:.1f} GiB for this problem, "
                f"past the limit of {MAX_BYTES // 2**30} GiB; use fewer, or another method",
            )
        self._model, self._settings, self._gamma = model, settings, gamma
        self._random = np.random.default_rng(seed)
        self._generations = [
            Generation(
                new_floats(count, rows), new_bits(count, rows), np.zeros((rows, len(self._floors)))
            )
            for _ in range(2)
        ]
        self._scratch = Scratch(new_bits(count), np.empty(count, np.int64), np.empty(count))
        self._best_value, self._best_items = -np.inf, np.zeros(0, np.int64)
        self._allowance, self.finished = 0, False
        self._pauses = self._runs(repeat)
        self.step = moves_per_step(500 + flip_work(model) + 7.5 * count + 50 * settings.followers)

    def advance(self, moves: int, target: float) -> int:
        self._allowance = moves
        while self._allowance and self._best_value < target and not self.finished:
            next(self._pauses, None)
        return moves - self._allowance

    @property
    def best_value(self) -> float:
        return self._best_value

    def best_items(self) -> Indices:
        return self._best_items

    def _runs(self, repeat: bool) -> Iterator[None]:
        yield from self._run()
        while repeat and self._model.max_size:
            yield from self._run()
        self.finished = True

    def _run(self) -> Iterator[None]:
        """The algorithm. It yields wherever the search may be paused."""
        model, (old, new) = self._model, self._generations
        kept = not self._side or ((self._side.lower <= 0) & (self._side.upper >= 0)).all()
        root = Lineage(np.zeros(1, np.int64), np.full(1, -1))
        particles = Population(
            root, np.full(1, model.base), np.zeros(1), np.zeros(1, np.int64), np.full(1, kept)
        )
        copies = np.full(1, self._settings.particles)
        old.gain[0], old.compatible[0], old.loads[0] = model.gain, model.open, 0
        ancestry: list[Lineage] = []
        self._keep_best(particles, ancestry)
        for _ in range(model.max_size):
            draws = self._blank_draws(copies)
            yield from self._propose(old, new, particles.lineage, draws)
            if (draws.item < 0).all():
                break
            ancestry.append(particles.lineage)
            followers = self._followers(particles, draws)
            self._keep_best(followers, ancestry)
            with np.errstate(over="ignore"):
                log_weights = (followers.value - followers.value.max()) / self._gamma
            survivors, copies = resample(log_weights, self._settings.particles, self._random)
            particles, old, new = followers.take(survivors), new, old

    def _blank_draws(self, copies: Indices) -> Draws:
        starts = np.append(0, copies.cumsum()) * self._settings.followers
        total = starts[-1]
        return Draws(
            starts,
            self._random.random(total),
            np.empty(total, np.int64),
            np.empty(total),
            np.ones(total, bool),
        )

    def _propose(
        self, old: Generation, new: Generation, lineage: Lineage, draws: Draws
    ) -> Iterator[None]:
        begin = 0
        while begin < len(lineage.item):
            end = min(len(lineage.item), begin + self._allowance)
            propose(
                self._model,
                self._side,
                self._floors,
                old,
                new,
                lineage,
                draws,
                self._scratch,
                self._gamma,
                begin,
                end,
            )
            self._allowance -= end - begin
            begin = end
            yield

    def _followers(self, particles: Population, draws: Draws) -> Population:
        """Every draw; but a particle that cannot grow is carried over once, not once per draw."""
        parent = np.repeat(np.arange(len(particles.value)), np.diff(draws.starts))
        keep = draws.item >= 0
        keep[:: self._settings.followers] = True
        parent, item = parent[keep], draws.item[keep]
        return Population(
            Lineage(parent, item),
            particles.value[parent] + draws.gain[keep],
            particles.covered[parent] + self._model.covers[item] * (item >= 0),
            particles.size[parent] + (item >= 0),
            draws.kept[keep],
        )

    def _keep_best(self, particles: Population, ancestry: list[Lineage]) -> None:
        model = self._model
        valid = (particles.size >= model.min_size) & (particles.covered == len(model.uncovered))
        values = np.where(valid & particles.kept, particles.value, -np.inf)
        row = int(values.argmax())
        if values[row] > self._best_value:
            value, items = float(values[row]), []
            for lineage in [particles.lineage, *reversed(ancestry)]:
                items.append(lineage.item[row])
                row = lineage.parent[row]
            best = np.array([item for item in items if item >= 0], np.int64)
            self._best_value, self._best_items = value, best  # Together, in case of Ctrl-C.
