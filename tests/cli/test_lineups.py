"""Budgets, quotas and requirements on the columns of a table, and the files that result."""

import csv
import datetime
import shlex
from collections import Counter
from decimal import Decimal
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path

import openpyxl
import pytest

PLAYERS = "examples/players.csv"
RULES = shlex.split(
    '--score Points --size 5 --budget "Salary<=32" --quota "Club<=2" --quota Position:GK=1 '
    '--quota "position: def >= 1" --quota "Position<=2" --requires Kim,Finn'
)
ODD_NAMES = ["=1+1", "@A1", "-2+3", "#N/A", "007", "<script>alert(1)</script>", 'a "b", c']


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def write(path, rows, **dialect):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def valid_lineups():
    for team in combinations(rows_of(PLAYERS)[1:], 5):
        names, positions, clubs, salaries, points = zip(*team, strict=True)
        posts = Counter(positions)
        if (
            sum(map(Decimal, salaries)) <= 32
            and max(*Counter(clubs).values(), *posts.values()) <= 2
            and posts["GK"] == 1 <= posts["DEF"]
            and ("Kim" not in names or "Finn" in names)
        ):
            yield sum(map(int, points)), names


def test_the_best_lineups_are_those_of_brute_force(answer):
    expected = {names: points for points, names in valid_lineups()}
    found = answer(PLAYERS, *RULES, "--top", 6)["answers"]
    assert [one["objective"] for one in found] == sorted(expected.values(), reverse=True)[:6]
    assert all(expected[tuple(one["selected"])] == one["objective"] for one in found)
    assert {(one["status"], one["gap"]) for one in found} == {("optimal", 0)}


def test_the_order_of_columns_changes_nothing(answer):
    write("a.csv", [row[::-1] for row in rows_of(PLAYERS)])
    assert answer("a.csv", *RULES)["objective"] == max(valid_lineups())[0]


def test_each_limit_is_shown_beside_its_use(run, answer):
    write(
        "a.csv",
        [["name", "value", "weight", "kind"], *zip("abc", "541", "123", "xxy", strict=True)],
    )
    rules = "--budget", "weight<=4", "--budget", "weight>=1", "--quota", "kind:x=1"
    found = answer("a.csv", *rules)
    assert found["selected"] == ["a", "c"]
    assert found["budgets"] == [{"name": "weight", "used": 4, "at_least": 1, "at_most": 4}]
    assert found["quotas"] == [{"name": 'kind "x"', "used": 1, "at_least": 1, "at_most": 1}]
    shown = 'Limits:\n  weight    4  1 to 4\n  kind "x"  1  exactly 1\n'
    assert shown in run("solve", "a.csv", *rules, "--save", "a.json").out
    assert shown in run("solve", "a.json").out


def test_a_label_is_not_taken_for_part_of_a_heading(answer):
    Path("a.csv").write_text("name,score,line,line 2\na,3,2,x\nb,2,2,y\nc,1,1,y\n")
    assert answer("a.csv", "--score", "score", "--quota", "line:2<=1")["selected"] == ["a", "c"]


def test_decimal_commas_count_as_typed(answer):
    Path("a.csv").write_text("name;score;Fee: net\na;2;0,1\nb;2;0,2\nc;3;0,3\n")
    found = answer("a.csv", "--budget", "Fee: net<=0,3")
    assert (found["selected"], found["budgets"][0]["used"]) == (["a", "b"], 0.3)


@pytest.mark.parametrize(
    ("limit", "count"),
    [
        ("0.125", 1),
        ("1.125", 2),
        ("2.5", 2),
        ("1.500 --decimal point", 2),
        ("1.500 --decimal comma", 3),
    ],
)
def test_a_limit_that_can_be_read_one_way_needs_no_more(answer, limit, count):
    Path("a.csv").write_text("name,score,fee\na,1,0\nb,1,1\nc,1,900\n")
    assert len(answer("a.csv", "--budget", *f"fee<={limit}".split())["selected"]) == count


@pytest.mark.parametrize(
    "rows", ["a,1\nb,1\nc,2\nClass average,1.3", "a,1\nb,\nc,2\nMean mark,1.5"]
)
def test_a_mean_is_no_item_though_it_is_rounded_or_skips_blanks(run, rows):
    Path("a.csv").write_text(f"name,score\n{rows}\n")
    assert "looks like a summary" in run("solve", "a.csv").errors[0]


def test_limits_follow_names_and_not_the_order_of_rows(answer):
    Path("pairs.csv").write_text("source,target,weight\na,b,5\nb,c,4\n")
    Path("fees.csv").write_text("name,fee\nc,1\nb,1\na,9\n")
    found = answer("pairs.csv", "--items", "fees.csv", "--budget", "fee<=5", "-o", "out.csv")
    assert found["selected"] == ["b", "c"]
    assert rows_of("out.csv") == [["name", "fee"], ["b", "1"], ["c", "1"]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--budget Salary", "put it in quotes, or the shell takes"),
        ("--quota Club", "put it in quotes, or the shell takes"),
        ("--budget Salary<70", "expected a column, <=, >= or ="),
        ("--budget Salary<=lots", 'found "Salary<=lots"'),
        ("--budget 3<=Salary<=9", "once for each end"),
        ("--budget Salary<=1,000", "could be 1000 or 1;"),
        ("--budget Salary<=80.000", "could be 80 or 80000;"),
        ("--budget Salary<=1.500", "could be 1.5 or 1500;"),
        ("--budget Salary<=1e999", "a finite number"),
        ("--budget Wage<=70", '--budget: "Wage" is no column of examples/players.csv: columns "Pl'),
        ("--budget Club<=70", "has no numbers to sum; to count the items per label, use --quota"),
        ("--budget Salary>70", "so write >="),
        ("--quota Salary<=32", "to limit their sum, use --budget"),
        ("--quota Points>=400", "to limit their sum, use --budget"),
        ("--quota Team:City<=1", '--quota: "Team" is no column'),
        ("--quota Position:ST>=1", '"ST" is no label in column "Position"'),
        ("--quota Club<=1.5", "a whole number"),
        ("--requires Ana", "--requires: expected two different names"),
        ("--requires Ana,Bob", '--requires: no item is named "Bob"'),
        ("-o out.txt", "ends in .csv or .xlsx"),
        ("-o examples/players.csv", "it is an input"),
        ("--plot a.png", "--plot needs --spread or --cover"),
    ],
)
def test_bad_flags(run, flags, message):
    ran = run("solve", PLAYERS, "--score", "Points", *flags.split())
    assert ran.code == 2
    assert message in ran.errors[-1]


@pytest.mark.parametrize(
    ("table", "flags", "message"),
    [
        ("name,score,fee\na,1,2\nb,1,\n", "--budget fee<=3", "line 3: expected a number in column"),
        ("name,score,fee\na,1,n/a\nb,1,1\n", "--budget fee<=3", 'found "n/a"'),
        ("name,fee\na,1\nb,2\n", "--budget fee<=3", "name the column with --score"),
        ("name,score,group\na,1,x\nb,2,x\n", "--quota group<=2", "--group none"),
        ("source,target\na,b\n", "--budget fee<=3", "give one with --items"),
    ],
)
def test_bad_tables(run, table, flags, message):
    Path("a.csv").write_text(table)
    ran = run("solve", "a.csv", *flags.split())
    assert ran.code == 2
    assert message in ran.errors[-1]


def test_an_item_without_a_row_has_no_cost(run):
    Path("pairs.csv").write_text("source,target\nana,bo\n")
    Path("fees.csv").write_text("name,fee\nana,1\n")
    ran = run("solve", "pairs.csv", "--items", "fees.csv", "--budget", "fee<=5")
    assert 'expected a number in column "fee" for "bo"' in ran.errors[-1]


def test_each_answer_gets_a_block_or_a_sheet(answer):
    header, *rows = rows_of(PLAYERS)
    found = answer(PLAYERS, *RULES, "--top", 2, "-o", "out.csv")["answers"]
    blocks = [[row for row in rows if row[0] in one["selected"]] for one in found]
    numbered = [[str(k), *row] for k, block in enumerate(blocks, 1) for row in block]
    assert rows_of("out.csv") == [["Answer", *header], *numbered]

    answer(PLAYERS, *RULES, "--top", 2, "-o", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames == ["Answer 1", "Answer 2"]
    for sheet, block in zip(book, blocks, strict=True):
        typed = [(*row[:3], float(row[3]), int(row[4])) for row in block]
        assert list(sheet.values) == [tuple(header), *typed]


def test_text_stays_text(answer):
    rows = [[name, 1, -1.5, "01234", "=A1\x07"] for name in ODD_NAMES]
    write("a.csv", [["name", "score", "=fee", "zip", "note"], *rows])
    answer("a.csv", "--score", "score", "-o", "out.csv")
    header, *written = rows_of("out.csv")
    assert header[2] == "'=fee"
    assert [row[0] for row in written] == [f"'{n}" for n in ODD_NAMES[:3]] + ODD_NAMES[3:]
    assert written[0][1:] == ["1", "-1.5", "01234", "'=A1\x07"]

    answer("a.csv", "--score", "score", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [cell.value for cell in sheet["A"][1:]] == ODD_NAMES
    assert {"".join(cell.data_type for cell in row) for row in sheet} == {"sssss", "snnss"}


def test_a_workbook_keeps_its_types_on_the_way_through(answer):
    book, row = openpyxl.Workbook(), ("ana", 0.25, datetime.datetime(2024, 2, 1), "12", True)
    book.active.append(["name", "score", "born", "code", "fit"])
    book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save("a.xlsx")
    answer("a.xlsx", "--score", "score", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert (list(sheet.values)[1], sheet["B2"].number_format) == (row, "0%")
    answer("a.xlsx", "--score", "score", "-o", "out.csv")
    assert rows_of("out.csv")[1] == ["ana", "0.25", "2024-02-01", "12", "TRUE"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_has_the_answer_its_limits_and_the_runners_up(answer):
    best, second = answer(PLAYERS, *RULES, "--top", 2, "--report", "a.html")["answers"]
    page = Page("a.html")
    numbers = best["objective"], second["objective"], best["budgets"][0]["used"]
    expected = {*best["selected"], *second["selected"], *map(str, numbers), "at most 32", "bound"}
    assert expected <= set(page.texts)
    assert page.attributes.isdisjoint({"src", "href"})


def test_the_report_takes_no_markup_from_the_table(answer):
    rows = [[name, k + 1, "<img src=x>"] for k, name in enumerate(ODD_NAMES)]
    write("a&amp;$b.csv", [["name", "score", "<b>"], *rows])
    answer("a&amp;$b.csv", "--quota", "<b><=9", "--top", 8, "--report", "a.html")
    page = Page("a.html")
    assert page.tags.isdisjoint({"script", "img", "b"})
    assert {*ODD_NAMES, "<b>", "a&amp;$b.csv"} <= set(page.texts)


def test_an_empty_answer_is_written_too(answer):
    answer(PLAYERS, "--score", "Points", "--size", 0, "--report", "a.html", "-o", "a.xlsx")
    assert "Nothing is chosen." in Page("a.html").texts
    assert openpyxl.load_workbook("a.xlsx").active.max_row == 1


def test_numbers_may_be_the_labels_of_a_quota(answer):
    write("a.csv", [["name", "score", "week"], *zip("abcd", "4321", "5567", strict=True)])
    assert answer("a.csv", "--quota", "week<=1")["selected"] == ["a", "c", "d"]
    assert answer("a.csv", "--quota", "week<=3")["objective"] == 10


@pytest.mark.parametrize(
    ("fees", "message"),
    [
        (["$1,200.50", "$900", "-$100"], None),
        (["1.200,50 €", "900 €", "-100"], None),
        (["$1200.50", "900 €", "-100"], "as plain numbers, in one unit"),
        (["$1.2k", "$900", "-100"], 'found "$1.2k"; write the column as plain numbers'),
        (["1.200 €", "900 €", "-100 €"], "could be 1.2 or 1200"),
    ],
)
def test_amounts_may_share_one_currency_sign(run, answer, fees, message):
    write("a.csv", [["name", "score", "fee"], *zip("abc", "531", fees, strict=True)])
    if message is None:
        assert answer("a.csv", "--budget", "fee<=1150")["budgets"][0]["used"] == 1100.5
    else:
        assert message in run("solve", "a.csv", "--budget", "fee<=1150").errors[-1]
