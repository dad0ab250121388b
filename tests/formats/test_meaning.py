"""What a column or a row means is plain from the table, or stated, or asked for; never guessed."""

import re
import warnings

import pytest

from coterie import CoterieWarning, InputError
from coterie.formats.candidate_table import read_candidates
from coterie.formats.names import NameLookup
from coterie.formats.tables import TableStyle

pytestmark = pytest.mark.filterwarnings("error::coterie.CoterieWarning")

PEOPLE = "name,score\nAna,5\nBo,4\nCy,3\n"
SCORES = {"Ana": 5, "Bo": 4, "Cy": 3}
AB, BC = ("Ana", "Bo"), ("Bo", "Cy")
SQUAD = "Player,Position,Club,Salary,Points\nAna,GK,x,7,5\nBo,GK,y,8,4\nCy,DEF,y,9,3\n"

# A table, what its refusal lists, the arguments that settle it, and the problem that results.
OPEN = [
    (
        "name,Value,Points\nAna,9,1\nBo,2,8\n",
        '"Value", "Points"',
        {"score": "points"},
        {"Ana": 1, "Bo": 8},
    ),
    ("name,weight,value\nAna,9,1\n", '"weight", "value"', {"score": "value"}, {"Ana": 1}),
    ("name,points\nAna,9\nBo,2\n", '"points"', {"score": 2}, {"Ana": 9, "Bo": 2}),
    ("name,age,group\nAna,30,x\nBo,40,x\n", '"age"', {"score": "none"}, {AB: "conflict"}),
    ("name,cost\nAna,9\nBo,2\n", '"cost"', {"minimise": True}, {"Ana": -9, "Bo": -2}),
    ("name,score,score (old)\nAna,1,2\n", '"score (old)"', {"score": "score (old)"}, {"Ana": 2}),
    (
        "name,score,Group name\nAna,5,x\nBo,4,x\n",
        '"Group name"',
        {"group": "none"},
        {"Ana": 5, "Bo": 4},
    ),
    (
        "rank,player,score,group\n1,Ana,5,\n2,Bo,4,\n",
        '"player"',
        {"name": "player", "score": "score"},
        {"Ana": 5, "Bo": 4},
    ),
    ("Employee,Dept,Rating\nAna,x,5\nBo,y,4\nCy,z,3\n", '"Rating"', {"score": "Rating"}, SCORES),
    (
        "Team,Player,Goals\nx,Ana,5\nx,Bo,4\ny,Cy,3\n",
        '"Goals"',
        {"name": "Player", "score": "Goals"},
        SCORES,
    ),
    (
        SQUAD,
        '"Points"',
        {"score": "Points", "group": ["Position", "club"]},
        SCORES | {AB: "conflict", BC: "conflict"},
    ),
    ("source,target,synergy\nAna,Bo,3\n", '"synergy"', {"weight": "Synergy"}, {AB: 3}),
    ("source,target,year\nAna,Bo,2020\n", '"year"', {"weight": "none"}, {AB: 1}),
    ("source,target,share\nAna,Bo,5%\n", '"share"', {"weight": "none"}, {AB: 1}),
    ("from,to,value,games\nAna,Bo,3,7\n", '"value", "games"', {"weight": "games"}, {AB: 7}),
    ("a,b,year\nAna,Bo,2020\nBo,Cy,2021\n", '"year"', {"weight": "none"}, {AB: 1, BC: 1}),
    ("a,b,year,wins\nAna,Bo,2020,3\nBo,Cy,2021,4\n", '"wins"', {"weight": "wins"}, {AB: 3, BC: 4}),
    ("Ana,Bo,2020,3\nBo,Cy,2021,4\n", "either number", {"weight": "4"}, {AB: 3, BC: 4}),
    ("a,b,Price (EUR)\nAna,Bo,1\nBo,Cy,9\n", "Price", {"minimise": True}, {AB: -1, BC: -9}),
    ("source,target,travelTime\nAna,Bo,2\n", "travelTime", {"minimise": True}, {AB: -2}),
    ("source,target,Weight (km)\nAna,Bo,2\n", "km", {"minimise": True}, {AB: -2}),
    ("source,target,distance\nAna,Bo,2\n", "distance", {"maximise": True}, {AB: 2}),
    ("distance,Ana,Bo\nAna,0,2\nBo,2,0\n", "distance", {"minimise": True}, {AB: -4}),
    ("Ana,Bo\nCy,Di\n", '"Ana, Bo"', {"verbatim": True}, {AB: 1, ("Cy", "Di"): 1}),
    ("Ana,Bo,1\nana,Bo,2\n", '"Ana" and "ana"', {"verbatim": True}, {AB: 1, ("Bo", "ana"): 2}),
    ("name,score\nA B,1\nA-B,2\n", '"A B" and "A-B"', {"verbatim": True}, {"A B": 1, "A-B": 2}),
    (
        "from,to\n1,2.0\n2,1\n",
        '"2.0" and "2"',
        {"verbatim": True},
        {("1", "2.0"): 1, ("1", "2"): 1},
    ),
    (PEOPLE + "Total,7\nDi,1\n", '"Total"', {"verbatim": True}, SCORES | {"Total": 7, "Di": 1}),
    ("name,group\nAna,NA\nBo,NA\n", '"NA"', {"verbatim": True}, {AB: "conflict"}),
    ("name,group\nAna,GK\nBo,GK/DEF\n", '"GK/DEF"', {"verbatim": True}, {}),
]


@pytest.mark.parametrize(("text", "seen", "settling", "problem"), OPEN)
def test_an_open_meaning_is_asked_for(read, describe, text, seen, settling, problem):
    with pytest.raises(InputError, match=re.escape(seen)) as refusal:
        read("a.csv", text)
    assert any(f"{argument}=" in str(refusal.value) for argument in settling)
    assert "--" not in str(refusal.value)
    assert describe(read("a.csv", text, **settling)) == problem


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("source,target,weight,cost\nAna,Bo,3,9\n", {AB: 3}),
        ("Id,Source,Target,Type\n7,Ana,Bo,Undirected\n", {AB: 1}),
        ("source,target,similarity,year\nAna,Bo,3,2020\n", {AB: 3}),
        ("source,target,met\nAna,Bo,2020-01-02\n", {AB: 1}),
        ("source,target,2024,weight\nAna,Bo,9,3\n", {AB: 3}),
        ("0,1,2\nAna,Bo,3\nBo,Cy,4\n", {AB: 3, BC: 4}),
        (
            "u,v\n1,2\n2,3\n1,3\n3,4\n",
            dict.fromkeys([("1", "2"), ("2", "3"), ("1", "3"), ("3", "4")], 1),
        ),
        (",player,score\n0,Ana,5\n1,Bo,4\n2,Cy,3\n", SCORES),
        ("id,name,score\n1,Ana,5\n2,Bo,4\n3,Cy,3\n", SCORES),
        (PEOPLE + "Max,5\n", SCORES | {"Max": 5}),
        (PEOPLE + "Di,12\n", SCORES | {"Di": 12}),
        (PEOPLE + "Total Recall,8\nAll Blacks,2\n", SCORES | {"Total Recall": 8, "All Blacks": 2}),
        ("name,group\nAna,A+\nBo,A-\nCy,A\nDi,1.1\nEd,11\nFy,1.10\nGus,1-1\n", {}),
        ("name,group\nAna,#N/A\nBo,#N/A\nCy,-\nDi,-\nEd,nan\nFy,NaN\n", {}),
    ],
)
def test_a_plain_table_needs_no_argument(read, describe, text, problem):
    assert describe(read("a.csv", text)) == problem


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("GK", "gk"),
        ("Front end", "front-end"),
        ("1", "1.0"),
        ("Défense", "Defense"),
        ("O'Neil", "O\u2019Neil"),
        ("G.K.", "GK"),
        ("a1", "A 1"),
        ("x", "x\u200b"),
    ],
)
def test_a_group_in_two_spellings_is_one_group(read, describe, first, second):
    with pytest.warns(CoterieWarning, match="one group"):
        assert describe(read("a.csv", f"name,group\nAna,{first}\nBo,{second}\n")) == {
            AB: "conflict"
        }


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        *((PEOPLE + rows, SCORES) for rows in ["TOTAL:,12", "Summe,12", "Mean,4\nSD,1\nMax,5"]),
        ("name,score\nAna,5\nMax,4\nGrand Total,9\n", {"Ana": 5, "Max": 4}),
        ("source,target,weight\nAna,Bo,3\nBo,Cy,4\nTotal,,7\n", {AB: 3, BC: 4}),
        (",Ana,Bo,Total\nAna,0,2,2\nBo,2,0,2\nTotal,2,2,4\n", {AB: 4}),
    ],
)
def test_a_summary_that_adds_up_is_left_out(read, describe, text, problem):
    with pytest.warns(CoterieWarning, match="is left out"):
        assert describe(read("a.csv", text)) == problem


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (PEOPLE + "Total,99\n", "Total"),
        (PEOPLE + "Median,4\n", "Median"),
        (PEOPLE + "All,12\n", "All"),
        (PEOPLE + "\nRazem,12\n", "Razem"),
        (PEOPLE + "TOTAL_SCORE,12.01\n", "TOTAL_SCORE"),
        (PEOPLE + "Total (3 people),11\n", "Total (3 people)"),
        (PEOPLE + "Min,3\nMax,5\n", "Max"),
        (PEOPLE + "Di,2\nYhteensä,14\n", "Yhteensä"),
        (PEOPLE + "Red Total,7\nDi,1\n", "Red Total"),
        (PEOPLE + "Average score,4\n", "Average score"),
        (PEOPLE.replace("Ana", "Team total,12\nAna"), "Team total"),
        ("name,group\nAna,x\nTotal,1\n", "Total"),
        ("source,target,weight\nAna,Bo,3\nAna,Total,3\nBo,Cy,4\n", "Total"),
        (",Ana,Bo,All\nAna,0,2,2\nBo,2,0,2\nAll,2,2,4\n", "All"),
    ],
)
def test_any_other_summary_is_refused(read, text, row):
    with pytest.raises(InputError, match=rf'line \d: "{re.escape(row)}.* a summary.*verbatim=True'):
        read("a.csv", text)


PAIRS = "source,target,weight\nAna,Cleo,1\nAna,Dev,2\n{},Dev,9\n"


@pytest.mark.parametrize(
    ("name", "items"),
    [
        ("Cloe", "name,group\nAna,x\nCleo,y\nDev,y\n"),
        ("Cleopatra", "name,group\nAna,x\nCleo,y\nDev,y\n"),
        ("Cloe", "name,score\nCleo,1\n"),
        ("Bo", "name,score\nAna,1\nCleo,1\nDev,1\nRobert,1\n"),
        ("Zoë", "name,score\nAna,1\nCleo,1\nDev,1\nzoë,1\n"),
    ],
)
def test_a_name_that_the_items_table_lacks(read, write, name, items):
    with pytest.raises(InputError, match=f'no row for .*"{name}"'):
        read("a.csv", PAIRS.format(name), items=write("i.csv", items))
    assert name in read("a.csv", PAIRS.format(name), items="i.csv", verbatim=True).problem.names


def test_scores_may_be_given_for_only_some_items(read, write, describe):
    source = read("a.csv", "n10,n11,1\nn11,n1,2\n", items=write("i.csv", "name,score\nn10,3\n"))
    assert describe(source)["n10"] == 3


@pytest.mark.parametrize(
    ("heading", "items", "message"),
    [
        ("weight", "name,team\nAna,x\nBo,x\n", '"team".*group='),
        ("weight", "name,cost,group\nAna,1,\nBo,2,\n", '"cost".*score='),
        ("cost", "name,score\nAna,1\nBo,2\n", 'added to the "cost".*score='),
    ],
)
def test_an_items_table_beside_pairs(read, write, heading, items, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", f"from,to,{heading}\nAna,Bo,1\n", items=write("i.csv", items), minimise=True)


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (SQUAD, {"score": "Goals"}, '^score: "Goals" is no column of a.csv: columns "Player", '),
        (SQUAD, {"score": "Points", "name": "Club"}, '"y" is already on line 3.*name='),
        (SQUAD, {"score": "Points", "group": "Points"}, "^score: .* another use"),
        ("name,1,2\nAna,3,4\n", {"score": "2"}, "either of several columns"),
        (PAIRS, {"score": "weight"}, "^score: for items only, but a.csv is read as edges"),
        (PEOPLE, {"weight": "score"}, "^weight: for edges only"),
        ("name,cost\nAna,\nBo,2\n", {"minimise": True}, "line 2: expected a number"),
        (PEOPLE + "Source: club records\n", {}, "line 5: expected a number"),
        ("Ana,30\nBo,40\nCy,20\nDi,33\nEd,22\n", {}, "cannot tell what a table holds"),
        (PAIRS, {"weight": "source"}, "^weight: .* another use"),
        (PEOPLE, {"minimise": True, "maximise": True}, "not both"),
        ("p edge 2 1\ne 1 2\n", {"format": "dimacs", "minimise": True}, "always maximised"),
    ],
)
def test_arguments_that_do_not_suit_the_file(read, text, arguments, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", text, **arguments)


def test_a_file_carries_its_warnings_even_if_they_are_silenced(read):
    with warnings.catch_warnings(action="ignore"):
        source = read("a.csv", "name,score,team\nAna,1,x\n")
    assert list(map(str, source.warnings)) == ['a.csv: nothing is read from column "team"']
    assert read("a.csv", PEOPLE).warnings == ()


def test_a_typed_name_that_fits_two_items():
    with pytest.raises(InputError, match='several items are written "7"'):
        NameLookup((7, "7")).index("7")


def test_candidates_by_distance_and_under_other_headings(write):
    def scores(heading, title=None):
        path = write("a.csv", f"source,target,{heading}\n0,1,3\n")
        return read_candidates(path, TableStyle(), *[NameLookup(range(2))] * 2, title)[1]

    assert (scores("distance"), scores("ncc", "NCC"), scores("ncc", "none")) == (-3, 3, None)
    with pytest.raises(InputError, match=r'"ncc".*score='):
        scores("ncc")
