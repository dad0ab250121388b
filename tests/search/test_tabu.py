"""The kernel's running totals against recomputation, and the instructions that it compiles to."""

import platform
import re

import numba
import numpy as np
import pytest

from coterie import Problem
from coterie._jit import bitsets
from coterie._jit.buffers import unpack
from coterie.search import relations
from coterie.search.layout import build_model
from coterie.search.tabu import parameters
from coterie.search.tabu.engine import TabuStream
from coterie.search.tabu.kernels import selection as selections
from oracle import random_weights

COUNT = 700


def make_problem(density):
    random = np.random.default_rng(1)
    kept, apart = (np.triu(random.random((COUNT, COUNT)) < share) for share in (density, 0.03))
    weights, apart = random_weights(COUNT, low=-4) * (kept | kept.T), apart | apart.T
    np.fill_diagonal(apart, False)
    return Problem(weights, conflict_matrix=apart), weights, apart


@pytest.mark.parametrize("density", [0.02, 1.0])
@pytest.mark.parametrize("style", [*parameters._WITH_CONFLICTS[:2], *parameters._EQUAL_ITEMS[:2]])
def test_running_totals_match_recomputation(density, style):
    problem, weights, apart = make_problem(density)
    stream = TabuStream(build_model(problem), style, 3, None, 1)
    for moves in (1, 40, 3000):
        stream.advance(moves, np.inf)
        state = stream._selection
        chosen = unpack(state.chosen)
        pairs = (weights - np.diag(weights.diagonal())) * ~apart
        blockers = apart[chosen].sum(axis=0)
        assert not blockers[chosen].any()
        assert state.totals["value"] == problem.value(chosen)
        assert (state.gain[:COUNT] == weights.diagonal() + 2 * pairs[chosen].sum(axis=0)).all()
        assert unpack(state.blocked).tolist() == np.flatnonzero(blockers > 0).tolist()
        assert unpack(state.crowded).tolist() == np.flatnonzero(blockers > 1).tolist()


def test_the_course_does_not_depend_on_how_it_is_cut():
    model = build_model(make_problem(1.0)[0])
    whole, cut = (TabuStream(model, parameters._WITH_CONFLICTS[0], 3, None, 1) for _ in range(2))
    whole.advance(3000, np.inf)
    for _ in range(1000):
        cut.advance(3, np.inf)
    assert (whole._selection.chosen == cut._selection.chosen).all()


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="reads x86 assembly")
def test_the_inner_loops_are_vectorised():
    model = build_model(make_problem(1.0)[0])
    state = selections.new_selection(model)
    loops = [
        (relations.add_row, (model.pairs, 0, 1.0, state.scratch, state.gain), "(fmadd\\d+|add)pd"),
        (bitsets.best, (state.chosen, state.gain, 1.0, 0), "maxpd"),
        (selections._tally, (state, state.scratch, True), "(pxorq?|xorps|pternlog[dq])"),
    ]
    for helper, arguments, instruction in loops:
        # A helper has machine code only within a kernel.
        signature, kernel = tuple(map(numba.typeof, arguments)), numba.njit(helper.py_func)
        kernel.compile(signature)
        assert re.search(rf"\bv?{instruction}\s.*%[xyz]mm", kernel.inspect_asm(signature))
