import unittest

import numpy as np
import pytest

from coterie import InfeasibleError, InputError

dimod = pytest.importorskip("dimod")
Sampler = pytest.importorskip("coterie.dimod").Sampler


@dimod.testing.load_sampler_bqm_tests(Sampler)
class TestAsDimodDoes(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(Sampler())


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_the_lowest_energies(vartype):
    bqm = dimod.generators.gnp_random_bqm(
        [5, 3, "a", (1, 2), 0, 1, 9], 0.7, vartype, random_state=1
    )
    before, exact = bqm.copy(), np.sort(dimod.ExactSolver().sample(bqm).record.energy)
    found = Sampler().sample(bqm, num_reads=4, seed=None)
    assert found.record.energy == pytest.approx(exact[:4])
    assert found.info == {"status": "optimal", "bound": pytest.approx(exact[0])}
    assert bqm == before


@pytest.mark.parametrize("seed", range(12))
def test_constrained_models_agree_with_enumeration(seed):
    rng, cqm = np.random.default_rng(seed), dimod.CQM()
    x = [*dimod.Binaries("abcde"), *dimod.Spins([1, 0])]

    def linear():
        return sum(int(rng.integers(-4, 5)) * x[k] for k in rng.permutation(7)[:4])

    cqm.set_objective(linear() * linear() + 3)
    cqm.add_constraint(linear() + 1 <= 2)
    cqm.add_constraint(linear() >= -1 if seed % 2 else linear() == 1)
    cqm.add_discrete(["p", "q"])
    every = dimod.ExactCQMSolver().sample_cqm(cqm).record
    if not every.is_feasible.any():
        with pytest.raises(InfeasibleError):
            Sampler().sample_cqm(cqm)
        return
    found = Sampler().sample_cqm(cqm)
    assert found.first.is_feasible
    assert found.first.energy == found.info["bound"] == every.energy[every.is_feasible].min()


@pytest.mark.parametrize(
    ("constraint", "options", "message"),
    [
        (dimod.Integer("n") <= 3, {}, "variable 'n': .* found integer"),
        (dimod.Real("r") <= 3, {}, "variable 'r': .* found real"),
        (dimod.Binary("a") * dimod.Binary("b") <= 0, {}, "constraint 'c': .* quadratic"),
        (dimod.Binary("a") <= 0, {"weight": 2}, "constraint 'c': .* soft"),
    ],
)
def test_what_cannot_be_kept_is_refused_by_name(constraint, options, message):
    cqm = dimod.CQM()
    cqm.add_constraint(constraint, label="c", **options)
    with pytest.raises(InputError, match=message):
        Sampler().sample_cqm(cqm)
