import csv
import gzip

import pytest

from coterie import InputError
from coterie.formats import read_problem
from coterie.formats.recognition import recognise
from coterie.formats.tables import TableStyle

SAMPLES = {
    "clique/DSJC500.5.clq.gz": 500,
    "clique/p_hat300-1.clq.gz": 300,
    "clique/san200_0.7_2.clq.b": 200,
    "independent-set/frb30-15-1.mis.gz": 450,
    "edge-clique/keller4.clq.gz": 171,
    "network/ia-email-EU.clq.gz": 32_430,
    "vertex-clique/kidney-011.wclq.gz": 121,
    "diversity/SOM-b_1_n100_m10.txt.gz": 100,
    "qubo/bqp250-1.sparse.gz": 250,
    "matching/car1.dd.gz": 361,
}


def unpacked(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def test_every_suite_file_is_recognised(data):
    with (data / "problems/suite.csv").open() as suite:
        for row in csv.DictReader(suite):
            content = unpacked(data / "problems" / row["file"])
            found = recognise(content, row["file"], TableStyle(), None, None)
            assert found == row["format"], row["file"]


@pytest.mark.parametrize("name", SAMPLES)
def test_whole_files_load_and_cut_ones_do_not(data, read, name):
    path = data / "problems" / name
    assert len(read_problem(path, minimise="qubo" in name).problem) == SAMPLES[name]
    content = unpacked(path)
    half = content[: len(content) // 2]
    for cut in (half, half[: half.rindex(b"\n") + 1], path.read_bytes()[:-40]):
        with pytest.raises(InputError, match="truncated"):
            read(path.name, cut)


def test_a_binary_file_has_the_edges_of_its_text_twin(data):
    binary = read_problem(data / "problems/clique/san200_0.7_2.clq.b").problem
    text = read_problem(data / "problems/edge-clique/san200_0.7_2.clq.gz").problem
    assert binary.violations(range(200)) == text.violations(range(200))


def test_multi_graph_files_are_no_selection_problems(data):
    for path in (data / "problems/multi-matching").iterdir():
        with pytest.raises(InputError, match="coterie solve"):
            read_problem(path)
