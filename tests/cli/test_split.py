"""``coterie split``."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

PEOPLE = """\
name,sex,score,room,code
Ana,F,10,1,007
Bo,M,20,1,=1+1
Cy,F,30,2,010
Di,M,n/a,2,
Ana,F,20,3,011
Ed,M,,3,012
Flo,F,20,4,013
Gus,M,20,4,014
"""
PAIRS = "source,target,weight\nana,bo,5\ncy,di,4\nbo,cy,-3\nana,di,1\n"


@pytest.fixture
def split(run):
    Path("people.csv").write_text(PEOPLE)
    Path("pairs.csv").write_text(PAIRS)

    def split(command):
        ran = run("split", *command.split(" "), "--json")
        assert (ran.code, ran.errors) == (0, [])
        return json.loads(ran.out)

    return split


def test_students_are_within_one_of_even(run, data):
    columns = "--balance", "sex", "--balance", "school", "--balance", "age"
    ran = run("split", data / "tables/students.csv", "--teams", 12, *columns, "-o", "teams.csv")
    table = pd.read_csv("teams.csv")
    assert table.drop(columns="team").equals(pd.read_csv(data / "tables/students.csv"))
    for title in "sex", "school":
        assert np.ptp(pd.crosstab(table.team, table[title]).to_numpy(), axis=0).max() == 1
    assert np.ptp(table.groupby("team").age.mean()) < 0.04
    assert "  sex: F      17 to 18\n" in ran.out


def test_blanks_are_spread_and_left_out_of_means(split):
    found = split("people.csv --teams 2 --balance sex,score")
    assert found["balance"] == [
        {"column": "sex", "label": "F", "counts": [2, 2]},
        {"column": "sex", "label": "M", "counts": [2, 2]},
        {"column": "score", "means": [20, 20]},
        {"column": "score", "label": None, "counts": [1, 1]},
    ]
    assert (found["objective"], found["sense"], found["status"]) == (0, "minimise", "optimal")


def test_numbers_can_be_counted(split):
    found = split("people.csv --teams 2 --balance-counts room")
    assert [entry["counts"] for entry in found["balance"]] == [[1, 1]] * 4


def test_rules_go_by_names_and_namesakes_by_their_lines(split, run):
    rules = "--together", "Ana (line 6),Bo", "--together", "Bo,Cy", "--apart", "Cy,Di,Flo"
    ran = run("split", "people.csv", "--teams", 3, "--balance", "sex", *rules)
    assert "(3): Bo, Cy, Ana (line 6)\n" in ran.out


def test_a_workbook_keeps_text_as_text_and_can_be_split_again(split):
    first = split("people.csv --teams 2 --balance sex -o teams.xlsx")
    rows = list(openpyxl.load_workbook("teams.xlsx").active.rows)
    assert [(cell.value, cell.data_type) for cell in (rows[1][4], rows[2][4])] == [
        ("007", "s"),
        ("=1+1", "s"),
    ]
    assert [row[-1].value for row in rows[:2]] == ["team", 1]
    assert [row[0].value for row in rows].count("Ana") == 2
    again = split("teams.xlsx --teams 4 --balance-counts team -o new.csv --team-column next")
    assert all(len(set(new) & set(first["teams"][0])) == 1 for new in again["teams"])
    assert list(pd.read_csv("new.csv"))[-2:] == ["team", "next"]


def test_a_team_column_is_replaced_only_on_request(split, run):
    Path("old.csv").write_text("name,team,sex\na,red,F\nb,red,F\n")
    ran = run("split", "old.csv", "--teams", 2, "--balance", "sex", "-o", "new.csv")
    assert (ran.code, Path("new.csv").exists()) == (2, False)
    assert '--team-column "team"' in ran.errors[0]
    split("old.csv --teams 2 --balance sex -o new.csv --team-column team")
    assert Path("new.csv").read_text() == '"name","team","sex"\n"a",1,"F"\n"b",2,"F"\n'


def test_a_list_of_names_is_split_with_a_warning(run):
    Path("names.csv").write_text("name\nAna\nBo\nCy\nDi\n")
    ran = run("split", "names.csv", "--teams", 2, "--together", "Ana,Di")
    assert ran.out.startswith("Team 1 (2): Ana, Di\nTeam 2 (2): Bo, Cy\n")
    assert "nothing is balanced" in ran.errors[0]


def test_signed_pair_scores_choose_the_number_of_teams(split):
    found = split("pairs.csv -o teams.csv")
    assert (found["teams"], found["scores"]) == ([["ana", "bo"], ["cy", "di"]], [5, 4])
    assert pd.read_csv("teams.csv").to_dict("list") == {
        "name": ["ana", "bo", "cy", "di"],
        "team": [1, 1, 2, 2],
    }


def test_a_matrix_counts_each_pair_once(split):
    Path("matrix.csv").write_text(",a,b,c,d\na,0,5,0,1\nb,5,0,-3,0\nc,0,-3,0,4\nd,1,0,4,0\n")
    assert split("matrix.csv --teams 2")["objective"] == 9
    assert split("matrix.csv --teams 2 --minimise")["objective"] == -2
    assert split("matrix.csv --teams 2 --min-size 1,3 --max-size 1,3")["scores"] == [0, 6]


def test_pair_scores_take_quotas_and_more_people_from_a_table(split):
    Path("who.csv").write_text("name,group\nana,x\nbo,x\ncy,y\ndi,z\ned,y\nflo,z\n")
    found = split("pairs.csv --items who.csv --teams 2 --quota group<=1 -o teams.csv")
    assert sorted(map(sorted, found["teams"])) == [["ana", "cy", "di"], ["bo", "ed", "flo"]]
    assert list(pd.read_csv("teams.csv")) == ["name", "group", "team"]


def test_pair_scores_write_their_table_in_its_own_order(split):
    Path("who.csv").write_text("name,note\ndi,x\nbo,y\nana,z\n")
    split("pairs.csv --items who.csv --teams 2 -o teams.csv")
    table = pd.read_csv("teams.csv")
    assert (list(table.name), list(table.team)) == (["di", "bo", "ana", "cy"], [2, 1, 1, 2])


def test_a_column_is_balanced_by_both_its_mean_and_its_counts(split):
    mean, *counts = split("people.csv --teams 2 --balance room --balance-counts room")["balance"]
    assert (mean["means"], [each["counts"] for each in counts]) == ([2.5, 2.5], [[1, 1]] * 4)


def test_the_team_column_is_found_in_any_letter_case(split):
    Path("old.csv").write_text("name,Team,sex\na,red,F\nb,red,F\n")
    split("old.csv --teams 2 --balance sex -o new.csv --team-column team")
    assert list(pd.read_csv("new.csv")) == ["name", "Team", "sex"]


def test_a_least_size_settles_the_number_of_teams_under_costs(split):
    Path("costs.csv").write_text(",a,b,c,d\na,0,5,1,4\nb,5,0,3,1\nc,1,3,0,4\nd,4,1,4,0\n")
    assert split("costs.csv --minimise --min-size 2")["teams"] == [["a", "c"], ["b", "d"]]


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", None])
def test_dates_are_balanced_by_their_mean(run, form):
    born = pd.to_datetime(["1969-01-11", "1969-01-13", "1969-01-21", "1969-01-23", None, None])
    table, path = pd.DataFrame({"name": list("abcdef"), "born": born}), "born.csv"
    if form:
        table.to_csv(path, index=False, date_format=form)
    else:
        table.to_excel(path := "born.xlsx", index=False)
    assert (
        "born: mean     1969-01-17\n" in run("split", path, "--teams", 2, "--balance", "born").out
    )


def test_several_columns_make_one_name(split):
    Path("two.csv").write_text("first,last,sex\nAna,Li,F\nAna,Wu,F\nBo,,M\nCy,Li,M\n")
    found = split("two.csv --teams 2 --balance sex --name first --name last -o teams.csv")
    assert {*found["teams"][0], *found["teams"][1]} == {"Ana Li", "Ana Wu", "Bo", "Cy Li"}
    assert list(pd.read_csv("teams.csv")["first"]) == ["Ana", "Ana", "Bo", "Cy"]


def test_a_greatest_size_settles_the_number_of_balanced_teams(split):
    found = split("people.csv --max-size 7 --balance sex")
    assert list(map(len, found["teams"])) == [4, 4]


def test_a_triangular_matrix_is_not_to_be_halved(run):
    np.save("upper.npy", np.triu(np.ones((4, 4))))
    assert run("split", "upper.npy", "--teams", 2).errors[0].endswith("give A + A.T")


def test_ids_are_names_when_their_column_is_given(split):
    Path("ids.csv").write_text("Pupil,sex\n3,F\n1,F\n4,M\n2,M\n")
    found = split("ids.csv --teams 2 --balance sex --name pupil --together 1,4")
    assert found["teams"] == [["3", "2"], ["1", "4"]]


@pytest.mark.parametrize(
    ("table", "flags", "message"),
    [
        ("Ana\nBo\nCy\nDi\n", "", "line 1: expected a header"),
        ("Ana\nBo\nCy\nDi\n", "--format items", "line 1: expected a header"),
        ("Ana,F\nBo,M\nCy,F\nDi,M\n", "--balance 2", "line 1: expected a header"),
        ("Ana,7\nBo,5\nCy,3\nDi,2\n", "--balance 2", "line 1: expected a header"),
        ("Pupil,sex\n3,F\n1,F\n4,M\n2,M\n", "--balance sex --apart 1,2", "--name none"),
        ("Pupil,sex\nAna,F\nBo,M\nAna,F\nDi,M\n", "--balance sex", 'be in column "Pupil"'),
        ("Pupil,mark\nAna,1\nBo,2\nCy,3\n,2\n", "--balance mark", 'be in column "Pupil"'),
        ("name,sex\nAna,F\nBo,M\n\nSource: office\n", "--balance sex", "may be a note"),
        ("class,mark\na,1\na,2\na,3\nAverage,2\n", "--balance mark", "looks like a summary"),
        ("Pupil,sex,mark\nAna,F,1\nBo,M,2\nAna,M,3\nDi,M,4\nEd,F,5\n", "", "with --balance"),
        ("id,year,score\n1,2,50\n2,3,60\n3,1,70\n4,1,80\n", "", "with --balance"),
        ("Pupil,age,mark,height\nAna,9,1,130\nBo,8,2,128\n", "", "with --balance"),
        (",a,b\na,0,1\nb,1,0\n", "--format matrix --weight b", "--weight: for edges only"),
        (PAIRS, "--format edges --name source", "--name: for items only"),
        ("name,mark\nAna,1\nBo,\nCy,4\nClass average,3\n", "--balance mark", "like a summary"),
        ("name,sex\nAna,F\nBo,F\nTotal girls,2\nCy,M\n", "--balance sex", "like a summary"),
        ("sex,Pupil no.\nF,3\nF,1\nM,4\nM,2\n", "--balance sex --apart 1,2", "--name none"),
        ("name,mark\nAna,1\nBo,2\nana,3\n", "--balance mark --apart Ana,Bo", '"ana (line 4)"'),
        ("name,town\nAna,Ely\nBo,Rye\nCy,Ayr\n", "--balance town", "all different"),
        ("name,born\nAna,1/2/2012\nBo,1/2/2012\nCy,3/4/2012\n", "--balance born", "2012-01-31"),
        ("name,born\nAna,2012-01-01\nBo,2012-01-01\nCy,soon\n", "--balance born", "'soon'"),
        ("from,to,score\nAna,Bo,2\nBo,Ana,1\n", "", "their sum or mean"),
        (PAIRS, "--quota role<=1", "give one with --items"),
    ],
)
def test_no_guess_is_made_at_what_a_table_means(run, table, flags, message):
    Path("table.csv").write_text(table)
    ran = run("split", "table.csv", "--teams", 2, *flags.split())
    assert (ran.code, ran.out, len(ran.errors)) == (2, "", 1)
    assert message in ran.errors[0]
    assert "score=" not in ran.errors[0]


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("people.csv --balance sex", 2, "--teams"),
        ("people.csv --teams 2 --balance gender", 2, '--balance: "gender" is no column'),
        ("people.csv --teams 2 --balance code", 2, "line 3: expected a number"),
        ("people.csv --teams 2 --balance sex --apart Ana,Bo", 2, '2)" or "Ana (line 6)"'),
        ("people.csv --teams 2 --balance sex --apart 1,2", 2, 'come from column "name"; choose'),
        ("people.csv --teams 2 --balance sex --name none --apart Bo,Cy", 2, "with --name"),
        ("people.csv --balance sex --min-size 3 --max-size 3", 3, "8 items into 3 teams"),
        ("pairs.csv --items people.csv --name name --name code", 2, "the one column"),
        ("people.csv --teams 2 --balance sex --apart Bo", 2, "two or more different names"),
        ("people.csv --teams 2 --balance sex --min-size x", 2, "--min-size: expected a whole"),
        ("people.csv --teams 2 --balance sex --max-size 4,4,4", 2, "--max-size: expected one"),
        ("people.csv --teams 2 --balance sex -o people.csv", 2, "people.csv"),
        ("people.csv --teams 9 --balance sex", 3, "No split of 8 items into 9 teams"),
        ("people.csv --teams 2 --balance sex --quota sex:F>=3", 3, 'sex "F" must be at least 3'),
        ("pairs.csv --teams 2 --balance sex --items people.csv", 2, "not both"),
        ("pairs.csv --teams 2 --apart ana,bo,cy", 3, '"ana", "bo" and "cy" must be apart'),
        ("examples/players.csv --teams 2 --format qubo", 2, "--format: expected one of"),
        ("wide.csv --teams 2", 2, "name its columns with --balance"),
    ],
)
def test_refusals(split, run, command, code, message):
    Path("wide.csv").write_text("school,sex,age,year\nGP,F,18,1\nGP,M,17,2\nMS,F,15,1\n")
    ran = run("split", *command.split())
    assert (ran.code, ran.out, len(ran.errors)) == (code, "", 1)
    assert message in ran.errors[0]
