import csv
import gc
import json
import logging
from itertools import combinations
from pathlib import Path

import pytest

import coterie

PAIRS = "examples/pairs.csv"
TEAM = (PAIRS, "--items", "examples/people.csv")


def best_team(allowed):
    """The best value among the allowed teams, from the example files alone."""
    pairs = list(csv.reader(Path(PAIRS).read_text().splitlines()[1:]))
    people = list(csv.reader(Path(TEAM[-1]).read_text().splitlines()[1:]))
    values = []
    for team in (team for size in range(6) for team in combinations(people, size)):
        names = {name for name, _, _ in team}
        if len({group for _, _, group in team}) == len(team) and allowed(names):
            together = sum(int(weight) for a, b, weight in pairs if {a, b} <= names)
            values.append(together + sum(int(score) for _, score, _ in team))
    return max(values)


@pytest.mark.parametrize(
    ("flags", "allowed"),
    [
        ("", lambda team: True),
        ("--size 4 --include Ana", lambda team: len(team) == 4 and "Ana" in team),
        ("--max-size 2 --exclude Bo", lambda team: len(team) <= 2 and "Bo" not in team),
        ("--min-size 5 --conflict Bo,Cleo", lambda t: len(t) == 5 and not {"Bo", "Cleo"} <= t),
        ("--method tabu --threads 1 --seed 3 --iterations 20000", lambda team: True),
        ("--size 2 --method particle-filter --particles 900 --gamma 5", lambda t: len(t) == 2),
    ],
)
def test_rules_as_flags(answer, flags, allowed):
    found = answer(*TEAM, *flags.split())
    assert (
        " ".join(found) == "objective sense selected status bound gap stop_reason seconds warnings"
    )
    assert found["bound"] >= found["objective"] == best_team(allowed)
    assert allowed(set(found["selected"]))


def test_readable_answer(run):
    lines = run("solve", *TEAM, "--size", 4, "--include", "Ana").out.splitlines()
    assert lines[:2] == ["Objective: 26", "Selected:  4 of 10 items"]
    assert sorted(line.strip() for line in lines[2:6]) == ["Ana", "Dev", "Finn", "Hana"]
    assert [line.split(":")[0] for line in lines[6:]] == ["Status", "Stopped"]


def test_exactly_one_per_group_takes_a_loss(answer):
    Path("a.csv").write_text("name,score,group\nA,5,x\nB,3,x\nC,-4,y\nD,-1,y\nE,-1,\n")
    assert answer("a.csv")["selected"] == ["A"]
    found = answer("a.csv", "--exactly-one-per-group")
    assert (found["objective"], found["selected"]) == (4, ["A", "D"])


@pytest.mark.parametrize(
    ("name", "content", "best", "beyond"),
    [("a.csv", "a,b,0.1\nb,c,0.7\n", 0.8, 0.9), ("a.qubo", "p qubo 0 1 1 0\n0 0 -4\n", -4, -5)],
)
def test_a_missed_target_is_reported(run, name, content, best, beyond):
    Path(name).write_text(content)
    assert "Target:" not in run("solve", name, "--target", best).out
    assert run("solve", name, "--target", beyond).out.endswith(f"{beyond} was not reached\n")


def test_a_call_from_python_leaves_the_garbage_collector_alone(run):
    frozen = gc.get_freeze_count()
    run("--version")
    assert (gc.isenabled(), gc.get_freeze_count()) == (True, frozen)


def test_a_minimised_file_keeps_its_convention(answer):
    Path("a.qubo").write_text("3 4\n1 1 -4\n1 2 3\n2 2 -1\n1 3 -1\n")
    found = answer("a.qubo", "--minimise", "--target", -6)
    assert (found["objective"], found["selected"]) == (-6, [1, 3])
    assert found["bound"] <= -6
    assert found["stop_reason"] in ("target", "proved")
    assert answer("a.qubo", "--minimise", "--exclude", 1)["selected"] == [2]


@pytest.mark.parametrize(
    ("name", "content", "printed"),
    [
        ("a.qubo", "p qubo 0 1 1 0\n0 0 4\n", "0"),
        ("a.csv", "a,b,0.1\nb,c,0.2\n", "0.3"),
        ("a.clq", f"p edge 2 1\ne 1 2\nn 1 {2**50}\nn 2 1\n", str(2**50 + 1)),
    ],
)
def test_numbers_print_without_noise(run, name, content, printed):
    Path(name).write_text(content)
    assert run("solve", name).out.split()[1] == printed
    assert run("solve", name, "--json").out.startswith(f'{{"objective": {printed},')


def test_columns_and_the_sense_as_flags(run, answer):
    Path("a.csv").write_text("No,Player,Role,Fee,Points\n1,Ana,GK,7,5\n2,Bo,GK,8,6\n3,Cy,DEF,9,3\n")
    flags = "a.csv", "--name", "Player", "--group", "Role", "--size", 2
    assert 'columns "Fee", "Points"; name the column with --score' in run("solve", *flags).errors[0]
    assert "--minimise or --maximise" in run("solve", *flags, "--score", "Fee").errors[0]
    best, cheapest = (
        answer(*flags, "--score", "Points"),
        answer(*flags, "--score", "Fee", "--minimize"),
    )
    assert (best["sense"], best["objective"], best["selected"]) == ("maximise", 9, ["Bo", "Cy"])
    assert (cheapest["sense"], cheapest["objective"]) == ("minimise", 16)


def test_warnings_are_printed_and_in_the_json(run):
    Path("a.csv").write_text("name,score\nAna,5\nBo,4\nTotal,9\n")
    ran = run("solve", "a.csv", "--json")
    assert [f"coterie: {text}" for text in json.loads(ran.out)["warnings"]] == ran.errors != []


def test_a_file_that_cannot_be_written_does_not_cost_the_answer(run, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    ran = run("solve", PAIRS, "--save", "p.json")
    assert (ran.code, ran.out[:10], "p.json: cannot write" in ran.errors[0]) == (
        2,
        "Objective:",
        True,
    )


def test_clique_and_names_with_commas(answer):
    Path("a.csv").write_text('"Lee, J",007\n007,c\nc,"Lee, J"\nc,d\n')
    assert answer("a.csv", "--clique")["selected"] == ["Lee, J", "007", "c"]
    assert answer("a.csv", "--clique", "--conflict", '"Lee, J",007')["objective"] == 2


def test_a_saved_problem_holds_the_flags(answer):
    first = answer(*TEAM, "--size", 3, "--exclude", "Bo", "--save", "team.json")
    again = answer("team.json")
    assert (again["objective"], len(again["selected"])) == (first["objective"], 3)


def test_names_cannot_steer_the_terminal(run):
    Path("a.csv").write_text('[bold]a,"\x1b[2Jb\nc",1\n')
    assert "  [bold]a\n  \\x1b[2Jb\\nc\n" in run("solve", "a.csv").out
    assert "\x1b" not in run("solve", "a.csv", "--include", "\x1b[2J").errors[0]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("missing.csv", 2, "missing.csv: cannot read"),
        ("examples", 2, "examples: cannot read"),
        ("", 2, "Missing argument"),
        (f"{PAIRS} --size many", 2, "--size"),
        (f"{PAIRS} --size -1", 2, "--size: expected a whole number"),
        (f"{PAIRS} --time-limit nan", 2, "--time-limit: expected"),
        (f"{PAIRS} --threads 0", 2, "--threads: expected"),
        (f"{PAIRS} --method magic", 2, "--method: expected"),
        (f"{PAIRS} --format xml", 2, "--format: expected one of edges, items, matrix"),
        (f"{PAIRS} --encoding klingon", 2, "--encoding: expected"),
        (f"{PAIRS} --gamma 2", 2, "--gamma needs --method particle-filter"),
        (f"{PAIRS} --include Anna", 2, '--include: no item is named "Anna"; did you mean "Ana"?'),
        (f"{PAIRS} --include Ana,Bo", 2, "repeat the flag, as in --include Ana --include Bo"),
        (f"{PAIRS} --exactly-one-per-group", 2, "--exactly-one-per-group: expected an items table"),
        (f"{' '.join(TEAM)} --exactly-one-per-group --exclude Ana --exclude Bo", 3, 'group "lead"'),
        (f"{PAIRS} --conflict Ana", 2, "--conflict: expected two different names"),
        (f"{PAIRS} --save {PAIRS}", 2, "--save: expected a name that ends in .json"),
        (f"{PAIRS} --save gone/p.json", 2, "gone/p.json: cannot write"),
        (f"{PAIRS} --size 11", 3, "No selection is possible"),
        (f"{' '.join(TEAM)} --include Ana --include Bo", 3, 'group "lead"'),
    ],
)
def test_failures_take_one_line(run, arguments, code, message):
    ran = run("solve", *arguments.split())
    assert (ran.code, ran.out, len(ran.errors)) == (code, "", 1)
    assert message in ran.errors[0]


def test_saving_never_replaces_the_input(run, folder):
    assert run("solve", PAIRS, "--save", "p.json").code == 0
    before = (folder / "p.json").read_bytes()
    ran = run("solve", "p.json", "--size", 2, "--save", "./p.json")
    assert (ran.code, ran.errors) == (2, ["coterie: ./p.json: cannot write: it is an input"])
    assert (folder / "p.json").read_bytes() == before


def test_the_words_of_flags_may_be_typed_in_any_case(answer):
    typed = (
        "--format",
        "Edges",
        "--method",
        "Particle-Filter",
        "--particles",
        9,
        "--decimal",
        "POINT",
    )
    plain = [str(word).lower() for word in typed]
    assert answer(PAIRS, *typed)["selected"] == answer(PAIRS, *plain)["selected"]


@pytest.mark.parametrize(
    ("error", "code"),
    [(MemoryError(), 2), (coterie.NoSolutionError("none found"), 3), (KeyboardInterrupt(), 130)],
)
def test_a_search_that_ends_without_an_answer(run, monkeypatch, error, code):
    def search(problem, settings):
        logging.getLogger("coterie").warning("one moment")
        raise error

    monkeypatch.setattr("coterie.cli.solve.command.search", search)
    ran = run("solve", PAIRS)
    assert (ran.code, ran.out, len(ran.errors)) == (code, "", 2)
    assert ran.errors[0] == "coterie: one moment"


@pytest.mark.parametrize(
    ("name", "best"),
    [
        ("clique/keller4.clq.gz", 11),
        ("edge-clique/keller4.clq.gz", 6745),
        ("vertex-clique/kidney-011.wclq.gz", 343798734852),
        ("independent-set/frb30-15-1.mis.gz", 30),
        ("diversity/SOM-b_1_n100_m10.txt.gz", 333),
        ("qubo/bqp250-1.sparse.gz", -45607),
        ("matching/car1.dd.gz", -34.877467),
    ],
)
def test_real_files_reach_their_published_values(answer, data, name, best):
    sense = "--minimise" if best < 0 else "--maximise"
    found = answer(data / "problems" / name, sense, "--target", best, "--time-limit", 20)
    assert found["objective"] == best
    assert found["stop_reason"] in ("target", "proved")


def test_names_that_are_numbers_get_no_warning_meant_for_indices(answer):
    coterie.Problem([-1, -1, -1], names=[1, 2, 3]).save("n.json")
    assert answer("n.json", "--include", 2)["selected"] == [2]
