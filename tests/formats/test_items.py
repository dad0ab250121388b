import pytest

from coterie import InputError

PAIRS = "a,b,1\nb,c,2\nc,c,9\n"


def test_scores_replace_and_groups_add_and_new_items_join(read, write, describe):
    items = write("i.csv", "Staff\nGroup;Name;Score;Age\nx;a;1,5;30\nx;d;4;40\n;c;;50\n;b;-1;\n")
    source = read("p.csv", PAIRS, items=items)
    assert source.problem.names == ("a", "b", "c", "d")
    scores = {"a": 1.5, "b": -1, "c": 9, "d": 4}
    assert describe(source) == scores | {("a", "b"): 1, ("b", "c"): 2, ("a", "d"): "conflict"}


def test_each_group_column_stands_alone(read, write, describe):
    items = write("i.csv", "player,group,group 2\na,x,\nb,x,y\nc,y,y\n")
    found = describe(read("p.csv", PAIRS, items=items))
    assert found == {"c": 9, ("a", "b"): "conflict", ("b", "c"): "conflict"}


def test_one_column_of_names_may_hold_spaces(read, write):
    items = write("i.csv", "name\na\nb\nc\nAna Maria\n")
    assert read("p.csv", PAIRS, items=items).problem.names[-1] == "Ana Maria"


def test_scores_follow_the_convention_of_a_numbered_file(read, write):
    source = read(
        "a.qubo", "2 1\n2 2 5\n", items=write("i.csv", "name,score\n2,-7\n"), minimise=True
    )
    assert source.objective(source.problem.value([1], by="index")) == -7


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("name,score\n1,n/a\n", 'line 2: expected a number in column "score", found "n/a"'),
        ("name,score\n3,1\n", 'line 2: no item is named "3"; the items are numbered 1 to 2'),
        ("name,score\n1,1\n1,2\n", 'line 3: "1" is already on line 2'),
        ("1,5\n", "line 1: expected a header"),
    ],
)
def test_bad_tables(read, write, items, message):
    with pytest.raises(InputError, match=rf"^i\.csv, {message}"):
        read("a.clq", "p edge 2 1\ne 1 2\n", items=write("i.csv", items))


@pytest.mark.parametrize(
    "content",
    [
        "name,score,group\nA,5,1\nB,3,1\nC,4,2\n",
        "Staff\nName;Group;Score\nA;x;5\nB;x;3\nC;;4\n",
        "player,score,group\nA,5,x\nB,3,x\nC,4,y\n",
        ",name,score,group\n0,A,5,x\n1,B,3,x\n2,C,4,y\n",
        ",group,score\nA,x,5\nB,x,3\nC,y,4\n",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_an_items_table_is_a_problem_with_no_pairs(read, describe, name, content):
    source = read(name, content)
    assert source.format == "items"
    assert describe(source) == {"A": 5, "B": 3, "C": 4, ("A", "B"): "conflict"}
    assert not source.warnings


def test_a_header_that_suits_items_and_pairs_needs_the_format(read, describe):
    content = "name,role,score\nA,x,5\nB,x,3\n"
    with pytest.raises(InputError, match=r'pairs give format="edges".*or format="items"'):
        read("a.csv", content)
    assert describe(read("a.csv", content, "items")) == {"A": 5, "B": 3}


@pytest.mark.parametrize("header", ["source,target,weight,group", "name,friend,weight"])
def test_pairs_are_not_taken_for_items(read, describe, header):
    assert describe(read("a.csv", f"{header}\nA,B,5\nB,C,3\n")) == {("A", "B"): 5, ("B", "C"): 3}


def test_other_spreadsheets_are_to_be_saved_as_csv(read, write):
    message = r"^a\.xlsx: save the spreadsheet as CSV, or as \.xlsx with no password$"
    with pytest.raises(InputError, match=message):
        read("a.xlsx", b"PK\x03\x04")
    with pytest.raises(InputError, match=message):
        read("p.csv", PAIRS, items="a.xlsx")
