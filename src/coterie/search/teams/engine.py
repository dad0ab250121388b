"""The search for teams: a first valid split, and then streams that anneal it."""

import itertools
import math
from collections.abc import Callable, Generator
from functools import partial

import numpy as np

from coterie._base.arrays import Indices, sample, typical_size
from coterie._base.warnings import warn
from coterie._jit import loader
from coterie._runtime.limits import Limits
from coterie._runtime.runner import Runner, Step
from coterie._runtime.schedule import STEPS_PER_SLICE, Schedule
from coterie._runtime.streams import STEP_WORK, StreamPlan, moves_per_step
from coterie.problem.teams import TeamProblem, TeamRules, Within
from coterie.search.presolve import Contradiction
from coterie.search.teams import clashes, kernels
from coterie.search.teams.annealing import crowded, has_floors, is_tangled, move_work, repairs
from coterie.search.teams.model import Model, empty_state, is_tabulated, rules_model, with_objective
from coterie.search.teams.stream import Coolings

_PAIRS_WORK, _BALANCE_WORK, _TANGLED = 2e6, 7e5, 3
"""The default budget in rough nanoseconds a unit, and how much more tangled rules get."""

_LEAST_WORK, _MOST_WORK, _LEAST_SWEEPS = 2e7, 4e9, 60
_FIRST_SWEEPS, _ASSURED, _REPAIR_WORK = 200, 20, 5e9
_MOST_STREAMS, _TABLE_ENTRIES = 8, 50_000_000
_WIDEST_RANGE = 1e12


def steps(problem: TeamProblem, run: Runner) -> Generator[Step, None, None]:
    objective, rules = problem
    if clashes.by_counting(rules):
        raise Contradiction
    load_kernels()
    bare, numbers = rules_model(rules), clashes.possible_teams(rules)
    model = with_objective(bare, objective, rules.units)
    bound = _pair_bound(objective, run) if isinstance(objective, Within) else 0.0
    start = yield from _first_split(rules, bare, numbers, _first_number(model), run)
    if start is None:
        return
    value = objective.value(start[rules.units])
    only = len(model.sizes) == 1 or rules.teams == 1
    yield Step(0, start[rules.units], value, value if only else bound)
    if not rules.interchangeable and model.mean > 0:
        random = np.random.default_rng(run.limits.seed)
        for labels in repairs(full := crowded(bare, random), numbers[0], _FIRST_SWEEPS, random):
            start, bare = (start, bare) if labels is None else (labels, full)
            yield Step()

    def outward(step: Step) -> Step:
        return step if step.items is None else step._replace(items=step.items[rules.units])

    redeal = (bare, numbers) if is_tangled(model) else None
    moves = run.limits.iterations if run.limits.limited else _default_moves(model)
    plans = _plans(partial(Coolings, model, start, redeal), model, moves, run.limits)
    yield from Schedule(plans, run, moves, outward=outward).steps()


def _default_moves(model: Model) -> int:
    count, balancing = len(model.sizes), bool(len(model.attributes.values))
    work = count * (_BALANCE_WORK if balancing else _PAIRS_WORK)
    work *= _TANGLED if is_tangled(model) and count > 10 else 1
    work = min(max(work, _LEAST_WORK), _MOST_WORK)
    return max(int(work / move_work(model)), _LEAST_SWEEPS * count)


def _plans(
    build: Callable[[float, list[int]], Coolings], model: Model, moves: int | None, limits: Limits
) -> list[StreamPlan]:
    """A large problem wants one long cooling, so streams are for idle cores or small problems."""
    count, teams = len(model.sizes), len(model.min_size)
    streams = limits.threads if limits.time_limit or not moves else moves // (100 * count**2)
    entries = teams * (count * is_tabulated(model) + len(model.lower) + 1) + model.origins.size
    streams = max(1, min(streams, _MOST_STREAMS, _TABLE_ENTRIES // entries))
    step, share = moves_per_step(move_work(model)), math.inf
    if moves is not None:
        # Slices of one size give each stream its whole share, to which it fits its last cooling.
        step = max(1, min(step, moves // streams // 256))
        share = (moves - moves % (STEPS_PER_SLICE * step * streams)) // streams
    return [
        StreamPlan(partial(build, share, [limits.seed, k]), STEPS_PER_SLICE * step, step)
        for k in range(streams)
    ]


def _first_number(model: Model) -> int:
    """Where the number of teams is free, how many to start with."""
    if has_floors(model):  # Teams at their least size could give up no unit.
        least, most = float(model.lower.max(initial=model.min_size[0])), int(model.max_size[0])
        return round(int(model.sizes.sum()) / max(1, min(1.5 * least, (least + most) / 2)))
    # Among dense weights, each team in use costs a row of gains. More open as they pay.
    return math.isqrt(len(model.sizes)) if len(model.dense) else len(model.sizes)


def _first_split(
    rules: TeamRules, bare: Model, numbers: range, teams: int, run: Runner
) -> Generator[Step, None, Indices | None]:
    """Ever longer repairs take turns with HiGHS, which can also show that there is no split."""
    random, work = np.random.default_rng(run.limits.seed), 0.0
    # However short the time limit, easy rules get their split: some steps and sweeps are assured.
    assured = _ASSURED * max(1, len(bare.sizes) * move_work(bare) / STEP_WORK)
    for attempt in itertools.count():
        teams = numbers[random.integers(len(numbers))] if attempt else teams
        teams = min(max(teams, numbers[0]), numbers[-1])
        for turn, labels in enumerate(repairs(bare, teams, _FIRST_SWEEPS << attempt, random)):
            if labels is not None:
                return labels
            work += STEP_WORK
            yield Step(urgent=not attempt and turn < assured)
        for labels in clashes.by_highs(rules, 10 * work, run.seconds_left()):
            if labels is not None:
                return labels
            yield Step()
        if run.limits.time_limit is None and work > _REPAIR_WORK:
            break
    return None


def _pair_bound(objective: Within, run: Runner) -> float:
    """The sum of the positive weights. It also tells the runner how far sums can be trusted."""
    positive, absolute, whole = objective.pairs.row_sums()
    run.checker = run.checker._replace(whole=whole and bool(absolute.sum() < 2**53))
    if absolute.max() > _WIDEST_RANGE * typical_size(sample(objective.pairs.values)) > 0:
        run.checker = run.checker._replace(distrust=True)
        warn(
            "Some weights are over 10^12 times the typical one, so the search cannot tell the "
            "small ones apart. If they stand for rules, use apart or together."
        )
    return float(positive.sum()) / 2


@loader
def load_kernels() -> None:
    model = rules_model(TeamRules.checked(range(2), teams=2))
    state = empty_state(model, 0)
    kernels.place(model, state, np.arange(2))
    kernels.advance(model, state, 1)
