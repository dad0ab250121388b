"""Which streams each method runs."""

import hashlib
from functools import cache

import numpy as np

from coterie._base.arrays import Indices
from coterie._jit import announcing_compilation
from coterie.problem import Problem
from coterie.search import tabu
from coterie.search.exact.tree import Avoided, Tree
from coterie.search.methods import ParticleFilter
from coterie.search.model import Model
from coterie.search.particle_filter import ParticleStream, paper_gamma
from coterie.search.presolve import build_model
from coterie.search.schedule import Plan
from coterie.search.streams import Stream
from coterie.search.styles import styles_for


def tabu_plan(model: Model, seed: int, start: Indices | None, iterations: int | None) -> Plan:
    """A stream per style. Every other one begins at `start`, in case that is a trap."""
    styles = styles_for(model)

    def stream(k: int) -> Stream:
        return tabu.TabuStream(model, styles[k], _stream_seed(seed, k), None if k % 2 else start)

    return Plan(
        stream, tabu.useful_streams(model, len(styles)), tabu.first_slice(model), iterations
    )


def particle_plan(
    problem: Problem,
    model: Model,
    settings: ParticleFilter,
    seed: int,
    iterations: int | None,
    *,
    repeat: bool,
) -> Plan:
    gamma = float(settings.gamma or paper_gamma(problem, model))
    stream = ParticleStream(model, settings, gamma, seed, repeat=repeat)
    return Plan(lambda _: stream, 1, settings.particles, iterations)


@cache
def load_kernels(particle_filter: bool) -> None:
    """Compile or load a method's kernels by running them once, before any clock starts."""
    with announcing_compilation():
        model = build_model(problem := _sample())
        if particle_filter:
            plan = particle_plan(problem, model, ParticleFilter(1, 1), 0, None, repeat=False)
        else:
            plan = tabu_plan(model, 0, None, None)
        plan.stream(0).advance(1, np.inf)


@cache
def load_tree() -> None:
    """The same for branch and bound."""
    with announcing_compilation():
        model = build_model(_sample())
        Tree(model, model.items, Avoided(), whole=True).advance()


def _sample() -> Problem:
    return Problem(np.ones((2, 2)), conflicts=[(0, 1)])


def _stream_seed(seed: int, stream: int) -> int:
    digest = hashlib.blake2b(f"{seed:x}/{stream}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
