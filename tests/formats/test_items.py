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
    source = read("a.qubo", "2 1\n2 2 5\n", items=write("i.csv", "name,score\n2,-7\n"))
    assert source.objective(source.problem.value([1])) == -7


@pytest.mark.parametrize(
    ("items", "warning"),
    [
        ("name,group\na,x\nb,x\nsee,y\n", '"c" is only in p.csv and "see" only in the items'),
        ("name,group\na,Lead\nb,lead\n", '"Lead" and "lead" are different groups'),
        ("name,team\na,x\n", 'no column is called "score" or "group"'),
        ("name,points,group\na,3,x\n", 'column "points" is ignored'),
        ("name,score\na,1\nb,1\nc,1\nTotal,3\n", 'line 5: "Total" is read as an item'),
    ],
)
def test_doubtful_readings_are_announced(read, write, caplog, items, warning):
    read("p.csv", PAIRS, items=write("i.csv", items))
    assert warning in caplog.text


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
