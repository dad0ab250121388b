import zipfile

import openpyxl
import pytest

from coterie import InputError
from coterie.formats import read_problem
from coterie.formats.tables import workbook

ITEMS = [["name", "score", "group"], ["ana", 1.234, "x"], ["bo", 2, "x"], [7, 3, "y"]]
PAIRS = [["source", "target", "weight"], ["ana", 7, 10], ["bo", 7, 20]]


@pytest.fixture
def saved(tmp_path):
    def saved(change=lambda sheet: None, **sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        change(sheet)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return saved


def scores(path, **options):
    return read_problem(path, **options).problem.objective.scores.tolist()


def test_a_title_margins_and_a_far_styled_cell_change_nothing(saved):
    def style(sheet):
        sheet["XFD1048576"].number_format = "0%"

    path = saved(style, People=[[None, "Squad"], [], *([None, *row] for row in ITEMS)])
    assert read_problem(path).problem.names == ("ana", "bo", "7")
    assert scores(path) == [1.234, 2, 3]


def test_sheets_are_named_where_there_are_several(saved):
    path = saved(Pairs=PAIRS, People=ITEMS)
    with pytest.raises(InputError, match=r'"Pairs", "People"; give sheet=\.\.\.'):
        read_problem(path)
    with pytest.raises(InputError, match='no sheet is called "Teams"; there are'):
        read_problem(path, sheet="Teams")
    problem = read_problem(path, sheet="pairs", items=path, items_sheet=3).problem
    assert problem.value(["bo", "7"]) == 25
    assert problem.violations(["ana", "bo"])


def test_a_matrix(saved):
    path = saved(A=[[None, "a", "b"], ["a", 1, 2], ["b", 2, 4]])
    assert read_problem(path).problem.value(["a", "b"]) == 9


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_no_decimal_mark_applies_to_true_numbers(saved, decimal):
    path = saved(A=[["name", "score"], ["a", 1.234], ["b", "2,5"]])
    assert scores(path, decimal=decimal) == [1.234, 2.5]


def test_a_merged_label_holds_for_each_of_its_rows(saved):
    path = saved(lambda sheet: sheet.merge_cells("C2:C3"), People=ITEMS)
    assert read_problem(path).problem.violations(["ana", "bo"])


def test_a_formula_counts_as_its_saved_result(saved, tmp_path):
    path = saved(A=[["name", "score"], ["a", "=0.1+0.2"]])
    with pytest.raises(InputError, match="cell B2: the formula has no saved result"):
        read_problem(path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            parts = old.read(name).replace(b"<v />", b"<v></v>")
            new.writestr(name, parts.replace(b"<v></v>", b"<v>0.30000000000000004</v>"))
    assert scores(tmp_path / "b.xlsx") == [0.3]


def test_damaged_and_huge_workbooks(saved, monkeypatch):
    path = saved(People=ITEMS)
    with monkeypatch.context() as patch:
        patch.setattr(workbook, "MAX_BYTES", 1000)
        with pytest.raises(InputError, match="larger than the limit"):
            read_problem(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="truncated or damaged"):
        read_problem(path)
