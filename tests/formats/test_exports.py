"""Tables as R, pandas and spreadsheets export them."""

import pandas as pd
import pytest

from coterie import InputError

PAIRS = {("Ana", "Bo"): 4, ("Ana", "Cy"): 1}


@pytest.mark.parametrize("between", [" ", "\t", ";"])
def test_r_leaves_its_row_numbers_out_of_the_header(read, describe, between):
    text = '"source" "target" "weight"\n"1" "Ana" "Bo" 4\n"2" "Ana" "Cy" 1\n'
    assert describe(read("a.txt", text.replace(" ", between))) == PAIRS


def test_decimal_commas_between_commas_are_not_taken_for_row_numbers(read):
    with pytest.raises(InputError, match="line 2: expected 3 cells"):
        read("a.csv", "source,target,weight\n1,2,0,5\n2,3,1,5\n")


@pytest.mark.parametrize("letter", "VX")
def test_r_puts_a_letter_before_numbered_columns(read, describe, letter):
    text = f'"","{letter}1","{letter}2"\n"1",3,5\n"2",5,0\n'
    assert describe(read("a.csv", text)) == {"1": 3, ("1", "2"): 10}


def test_a_stacked_frame_lists_pairs(read, describe):
    names = ["Ana", "Bo", "Cy"]
    frame = pd.DataFrame([[0, 4, 1], [4, 0, 0], [1, 0, 0]], names, names)
    assert describe(read("a.csv", frame.stack().to_csv())) == PAIRS


def test_items_under_unknown_headings_are_not_taken_for_pairs(read):
    with pytest.raises(InputError, match="cannot tell what a table holds"):
        read("a.csv", "Employee,Team,Rating\nAna,lead,3\nBo,lead,4\nCy,dev,2\n")


def test_many_to_one_pairs_with_a_weight_are_pairs(read):
    assert read("a.csv", "u,v,weight\nana,x,1\nbo,x,2\ncy,y,3\n").format == "edges"


@pytest.mark.parametrize(
    "text",
    [
        "u,v,w\nAna,Bo,4\nu,v,w\nAna,Cy,1\n",
        "Results, March 2024\nplayer,partner,wins\nAna,Bo,4\nAna,Cy,1\n",
        "Results\nsource target weight\nAna Bo 4\nAna Cy 1\n",
        "Results, March\nsource target weight\nAna Bo 4,0\nAna Cy 1,0\n",
        "Ana Bo 4,0\nAna Cy 1,0\n",
    ],
)
def test_titles_and_repeated_headers_cost_no_pair(read, describe, text):
    assert describe(read("a.csv", text)) == PAIRS


def test_joined_files_must_keep_their_columns_in_order(read):
    with pytest.raises(InputError, match="line 3: the header is repeated here"):
        read("a.csv", "source,target\nAna,Bo\ntarget,source\nCy,Ana\n")


def test_a_repeated_header_is_no_item(read):
    assert read("a.csv", "name,group\nAna,a\nName,Group\nBo,a\n").problem.names == ("Ana", "Bo")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ana,Bo,4\nsource,target,weight\nAna,Cy,1\n", "line 1: this may be a title or data"),
        ("Survey, March, 2024\n\nAna,Bo,4\nBo,Cy,2\n", "line 1: .* may be a heading or a pair"),
        (",2.5,-3,1\n2.5,0,4,2\n-3,4,2,1\n1,2,1,0\n", '"2.5" may be a name or a weight'),
    ],
)
def test_a_first_row_that_could_be_data_or_not_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", text)


def test_a_failed_formula_is_no_corner_of_a_matrix(read):
    with pytest.raises(InputError, match=r'line 1: expected a number .* "#DIV/0!"'):
        read("a.csv", "#DIV/0!,2,3,1\n2,0,4,2\n3,4,2,1\n1,2,1,0\n")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name\nRoom 1\nRoom 2\n", ("Room 1", "Room 2")),
        ("name,score\nHall A 1,5\nHall A 2,4\n", ("Hall A 1", "Hall A 2")),
        ("name;group\nA1\nA2\n", ("A1", "A2")),
    ],
)
def test_names_that_end_in_numbers_are_not_split(read, text, names):
    assert read("a.csv", text, "items").problem.names == names
