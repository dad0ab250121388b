import numpy as np
import pytest

from coterie import InputError
from coterie.formats import read_problem

ROWS = np.array([[1, 0], [2, 1], [0, 3]], np.float32)


@pytest.mark.parametrize("rows", [ROWS, np.asfortranarray(ROWS), ROWS.astype(">f8")])
def test_a_scale_reads_an_array_as_embeddings(tmp_path, rows):
    np.save(tmp_path / "rows.npy", rows)
    source = read_problem(tmp_path / "rows.npy", scale=-2)
    assert (source.format, source.problem.value([1, 2])) == ("features", -6)
    assert read_problem(tmp_path / "rows.npy", "features").problem.value([1, 2]) == 3


def test_an_archive_brings_scores_groups_and_names(tmp_path):
    path = tmp_path / "all.npz"
    np.savez(path, features=ROWS, scores=[0, 0, 9], groups=["x", "x", "y"], names=["a", "b", "c"])
    problem = read_problem(path, scale=1).problem
    assert problem.value(problem.index(["b", "c"])) == 12
    assert problem.violations([0, 1]) == ['group "x" allows only one of "a" and "b"']
    with pytest.raises(InputError, match="for embeddings, give scale=1"):
        read_problem(path)


@pytest.mark.parametrize("count", [3, 4200])
def test_an_items_table_is_laid_over_the_rows(tmp_path, count):
    np.save(tmp_path / "rows.npy", np.resize(ROWS, (count, 2)))
    (tmp_path / "items.csv").write_text("name,score,group\n0,1,x\n1,5,x\n")
    problem = read_problem(tmp_path / "rows.npy", scale=1, items=tmp_path / "items.csv").problem
    assert problem.value([1, 2]) == 8
    assert len(problem.violations([0, 1])) == 1


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": ROWS, "score": [1, 2, 3]}, "found features, score"),
        ({"features": ROWS, "scores": [1, 2]}, "scores"),
        ({"features": ROWS, "groups": ROWS}, "groups: expected a number or a text per item"),
        ({"features": ROWS, "names": ["a", "a", "b"]}, "names"),
        ({"features": ROWS.astype(complex)}, "expected real numbers"),
        ({"features": ROWS.astype(object)}, "pickled"),
        ({"features": ROWS * np.nan}, r"features\[0, 0\]"),
    ],
)
def test_a_bad_archive_is_refused_by_name(tmp_path, arrays, message):
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(InputError, match=rf"bad\.npz.*{message}"):
        read_problem(tmp_path / "bad.npz", scale=1)


def test_a_scale_and_its_file_must_go_together(tmp_path):
    np.save(tmp_path / "rows.npy", ROWS)
    (tmp_path / "pairs.csv").write_text("source,target\na,b\n")
    with pytest.raises(InputError, match="for embeddings, give scale=1"):
        read_problem(tmp_path / "rows.npy")
    with pytest.raises(InputError, match="is read as matrix"):
        read_problem(tmp_path / "rows.npy", "matrix", scale=1)
    with pytest.raises(InputError, match=r"expected embeddings as a \.npy"):
        read_problem(tmp_path / "pairs.csv", scale=1)


@pytest.mark.parametrize("shape", [(3, 2), (3, 3)])
def test_embeddings_without_a_scale_are_pointed_to_it(tmp_path, shape):
    np.save(tmp_path / "rows.npy", np.random.default_rng(0).random(shape))
    with pytest.raises(InputError, match="for embeddings, give scale=1"):
        read_problem(tmp_path / "rows.npy")
