"""Edge tables, and through them the reader that all tables share."""

import unicodedata

import pytest

from coterie import InputError

PLAIN = "source,target,weight\nZoë,007,1.5\n007,NA,-2\nNA,Zoë,1200\n"
BODY = PLAIN.partition("\n")[2]
PAIRS = {("007", "Zoë"): 1.5, ("007", "NA"): -2, ("NA", "Zoë"): 1200}
INDEXED = "".join(f"{k},{line}\n" for k, line in enumerate(BODY.splitlines()))
GERMAN = PLAIN.replace(",", ";").replace(".", ",")

VARIANTS = {
    "plain": PLAIN,
    "byte-order mark": "\ufeff" + PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "semicolons and decimal commas": GERMAN,
    "semicolons, no header": GERMAN.partition("\n")[2],
    "grouped thousands": GERMAN.replace("1200", "1.200,00"),
    "quoted decimal commas": PLAIN.replace("1.5", '"1,5"'),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": "# exported\n" + BODY.replace(",", "  "),
    "spaces after commas": PLAIN.replace(",", ", "),
    "other headings": "FROM,To,Score (points)\n" + BODY,
    "unknown headings": "who,whom,liking\n" + BODY,
    "no header": BODY,
    "index column": ",u,v,w\n" + INDEXED,
    "index column, usual weight": ",u,v,weight\n" + INDEXED,
    "index column, numbered headings": ",0,1,2\n" + INDEXED,
    "index column, read back": "Unnamed: 0,u,v,w\n" + INDEXED,
    "extra columns": "id,weight,target,source,note\n1,1.5,007,Zoë,a;b\n2,-2,NA,007\n3,1200,Zoë,NA,",
    "empty rows": PLAIN.replace("\n", "\n\n,,\n"),
    "empty first column": "," + PLAIN.replace("\n", "\n,"),
    "title": "Scores, second round\nExported,2024-01-01\n\n" + GERMAN,
    "title, no header": "Scores\n" + BODY,
    "decomposed accents": unicodedata.normalize("NFD", PLAIN),
    "typographic minus": PLAIN.replace("-", "\N{MINUS SIGN}"),
    "repeats": PLAIN + "007,Zoë,1.50\nZoë,007,1.5\n",
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_everyday_forms_read_alike(read, describe, content):
    source = read("pairs.csv", content)
    assert (source.format, source.problem.names) == ("edges", ("Zoë", "007", "NA"))
    assert describe(source) == PAIRS
    assert not source.warnings


def test_pairs_without_weights_count_one(read, describe):
    assert describe(read("a.csv", "a,b\nb,c\nb,a\n")) == {("a", "b"): 1, ("b", "c"): 1}


def test_a_clique_without_weights_counts_items(read, describe):
    found = describe(read("a.csv", "a,b\nb,c\n", clique=True))
    assert found == {"a": 1, "b": 1, "c": 1, ("a", "c"): "conflict"}


def test_an_item_paired_with_itself_gets_a_score(read, describe):
    assert describe(read("a.csv", "a,a,3\na,b,1\n")) == {"a": 3, ("a", "b"): 1}


@pytest.mark.parametrize("names", [("node1", "node2", "node3", "node4"), ("#a", "#b", "#c", "#d")])
def test_names_are_not_taken_for_headings_or_comments(read, names):
    assert read("a.csv", "{},{}\n{},{}\n".format(*names), verbatim=True).problem.names == names


def test_flags_settle_what_a_table_leaves_open(read, describe):
    doubtful = "source;target;weight\né;b;1,234\n".encode("cp1252")
    for decimal, weight in [("comma", 1.234), ("point", 1234)]:
        source = read("a.csv", doubtful, encoding="cp1252", decimal=decimal)
        assert describe(source) == {("b", "é"): weight}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("-2", "n/a"), 'line 3: expected a number in column "weight", found "n/a"'),
        (PLAIN.replace("-2", "1e999"), "line 3: expected a number"),
        (PLAIN.replace("-2", ""), "line 3: expected a number .* found nothing"),
        ("a,b,n/a\nc,d,1\n", "line 1: expected a number in column 3"),
        (PLAIN.replace("007,NA", "007,"), 'line 3: expected a name in column "target"'),
        (PLAIN.replace("1.5", "1,5"), "line 2: expected 3 cells as in the header, found 4"),
        (BODY.replace("1.5", "1,5"), "line 1: either number could be the weight"),
        (
            PLAIN + "007,Zoë,2\n",
            'line 5: the pair "007", "Zoë" has weight 2 here but 1.5 on line 2',
        ),
        ("a;b;1,234\n", 'line 1: "1,234" could be 1234 or 1.234; .*decimal='),
        ("a;b;1.234\n", "decimal="),
        ("a;b;1,5\na;c;2.5\n", "line 2: .*this table has a decimal comma"),
        (PLAIN.encode("cp1252"), "line 2: not UTF-8 text.*encoding="),
        (PLAIN.encode("utf-16"), "not UTF-8 text.*encoding="),
        (PLAIN.replace("007,NA", '"007,NA'), "line 3: a stray quote"),
        ("source,target,score,value\na,b,1,2\n", "weight could be in"),
        ("source,target,weight\n", "found none"),
        (",u,weight\n0,a,5\n", "cannot tell the pair"),
        (",u,v\n0,1,2\n", "cannot tell the pair"),
        ("id,player,partner,wins\n1,10,11,5\n", "cannot tell the pair"),
        ("A B {'weight': 3}\nB C {'weight': -4}\n", "line 1: .*write_weighted_edgelist"),
        ("A B {}\nB C {}\n", "line 1: .*data=False"),
    ],
)
def test_bad_tables(read, content, message):
    with pytest.raises(InputError, match=rf"^a\.csv.*{message}"):
        read("a.csv", content, "edges")


def test_an_index_column_is_no_source_among_numbered_items(read, describe):
    source = read("a.csv", ",u,v,w\n0,1,2,5\n1,2,3,-2\n", "edges")
    assert describe(source) == {("1", "2"): 5, ("2", "3"): -2}
