import gzip
import io
import struct

import numpy as np
import pytest

from coterie import CoterieWarning, InputError
from coterie._base import extras
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle

pytestmark = pytest.mark.filterwarnings("error::coterie.CoterieWarning")

FLAT = [[1.5, 2.25], [-3.5, 4.5], [0.5, 7.5]]
SPATIAL = [[1.5, 2, 3], [4, 5, 6.5]]
PLY = "ply\nformat {} 1.0\nelement vertex {}\n" + "".join(f"property float {a}\n" for a in "xyz")
PLY += "end_header\n"


@pytest.fixture
def read(tmp_path):
    def read(content, columns=None, name="points.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        found = read_points(tmp_path / name, TableStyle(), columns)
        return found.points.tolist(), list(found.names)

    return read


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "1.5,2.25\n-3.5,4.5\n0.5,7.5",
        "  1.5e+000   2.25\r\n -3.5  4.5\r\n\r\n  .5  7.5 \r\n",
        "# x y\n1.5 2.25\n# the second row\n-3.5 4.5\n0.5 7.5\n",
        "\ufeffX;Y\n1,5;2,25\n-3,5;4,5\n0,5;7,5\n",
        "Slide 4\n\nY (mm)\tX (mm)\tArea\n2.25\t1.5\t9\n4.5\t-3.5\t9\n7.5\t0.5\t8\n",
        "Centroid X [um],Centroid Y [um],area\n1.5,2.25,1\n-3.5,4.5,2\n0.5,7.5,3\n",
        "# x y flux\n1.5 2.25 900\n-3.5 4.5 20\n0.5 7.5 310\n",
        "# 1 FLUX_AUTO\n# 2 X_IMAGE\n# 3 Y_IMAGE\n9 1.5 2.25\n2 -3.5 4.5\n3 0.5 7.5\n",
        "Northing (m),Easting (m)\n2.25,1.5\n4.5,-3.5\n7.5,0.5\n",
        "N,E\n2.25,1.5\n4.5,-3.5\n7.5,0.5\n",
        "n,e,x,y\n1,2,1.5,2.25\n7,3,-3.5,4.5\n4,5,0.5,7.5\n",
        "X,Y\nPosition X,Position Y\n(um),(um)\n1.5,2.25\n-3.5,4.5\n0.5,7.5\n",
        "row,col\n1.5,2.25\n-3.5,4.5\n0.5,7.5\n",
        "0,1\n1.5,2.25\n-3.5,4.5\n0.5,7.5\n",
        npy(np.array(FLAT, "f4")),
        gzip.compress(npy(FLAT), mtime=0),
    ],
)
def test_unnamed_points(read, content):
    assert read(content) == (FLAT, [0, 1, 2])


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("a 1.5 2 3\nb 4 5 6.5\n", ["a", "b"]),
        ("1.5,2,3,a\n4,5,6.5,b\n", ["a", "b"]),
        ("7,1.5,2,3\n9,4,5,6.5\n", ["7", "9"]),
        ("x,y,z,ID\n1.5,2,3,007\n4,5,6.5,8\n", ["007", "8"]),
        ("Point,Northing,Easting,Elevation\na,2,1.5,3\nb,5,4,6.5\n", ["a", "b"]),
        ("index,axis-0,axis-1,axis-2\n0,1.5,2,3\n1,4,5,6.5\n", ["0", "1"]),
        (",0,1,2\n0,1.5,2,3\n1,4,5,6.5\n", ["0", "1"]),
        ('kind,name,x,y,z\nc,"Lee, J",1.5,2,3\nc,b,4,5,6.5\n', ["Lee, J", "b"]),
    ],
)
def test_named_points(read, content, names):
    assert read(content) == (SPATIAL, names)


@pytest.mark.parametrize(
    ("header", "firsts"),
    [("mag,RA,dec", "9.5 8 7"), ("area,row,col", "9 9 4"), ("", "1 2 3"), ("", "104 17 230")],
)
def test_a_third_column_that_may_be_no_coordinate(read, header, firsts):
    rows = (f"\n{first},{x},{y}" for first, (x, y) in zip(firsts.split(), FLAT, strict=True))
    with pytest.raises(InputError, match=r"cannot tell .* columns=\.\.\.$"):
        read(text := header + "".join(rows))
    assert (
        read(text, ["2", "3"])[0]
        == read(text, header.lower().split(",")[1:] or ["2", "3"])[0]
        == FLAT
    )


def test_whole_coordinates_beside_an_intensity_are_no_names(read):
    with pytest.raises(InputError, match="cannot tell"):
        read("5 1 2 200\n9 4 4 180\n2 7 1 90\n")


def test_repeated_names_give_way_to_positions(read):
    with pytest.warns(CoterieWarning, match="repeated names"):
        assert read("name,x,y\na,1,2\na,3,4\n")[1] == [0, 1]


@pytest.mark.parametrize("header", ["No,col,row\n", "star,x,y\n"])
def test_a_row_counter_names_the_points(read, header):
    rows = "".join(f"{k},{k * k}.5,7\n" for k in (1, 2, 3, 4))
    assert read(header + rows) == ([[1.5, 7], [4.5, 7], [9.5, 7], [16.5, 7]], list("1234"))


@pytest.mark.parametrize("summary", ["Total,-1.5,14.25", "Mean,-0.5,4.75\nSD,1,2\nMax,1,2"])
def test_a_summary_is_left_out(read, summary):
    with pytest.warns(CoterieWarning, match="line 5: the summary"):
        found = read(f"name,x,y\na,1.5,2.25\nb,-3.5,4.5\nc,0.5,7.5\n{summary}")
    assert found == (FLAT, list("abc"))


def test_points_that_only_look_like_a_summary(read):
    assert read("name,x,y\nmin,1.5,2.25\nmid,-3.5,4.5\nmax,0.5,7.5")[0] == FLAT
    with pytest.warns(CoterieWarning, match="repeated names"):
        assert read("kind,x,y\nmean,1.5,2.25\nraw,-3.5,4.5\nmean,0.5,7.5")[0] == FLAT


def test_thousands_with_spaces_settle_the_decimal_mark(read):
    assert read("x;y\n512 391,573;5 412 489,309\n")[0] == [[512391.573, 5412489.309]]


def test_ply(read):
    text = PLY.format("ascii", 2) + "1.5 2 3\n4 5 6.5\n"
    binary = PLY.format("binary_big_endian", 2).encode() + np.array(SPATIAL, ">f4").tobytes()
    assert read(text) == read(binary) == read(text.replace("\n", "\r\n")) == (SPATIAL, [0, 1])


@pytest.mark.parametrize("layout", ["ascii", "binary_little_endian"])
def test_a_mesh_of_triangles_and_quads_keeps_its_vertices_in_full_precision(read, layout):
    points = [[5400000.125, 2.0, 3.0], [4.0, 5.0, 6.5]]
    more = "property uint8 red\nelement face 2\nproperty list uchar int vertex_indices\nend_header"
    header = PLY.format(layout, 2).replace("float", "double").replace("end_header", more)
    if layout == "ascii":
        body = b"5400000.125 2 3 7\n4 5 6.5 7\n4 0 1 0 1\n3 0 1 0\n"
    else:
        body = struct.pack("<3dB3dBB4iB3i", *points[0], 7, *points[1], 7, 4, 0, 1, 0, 1, 3, 0, 1, 0)
    assert read(header.encode() + body)[0] == points


def test_ply_without_its_library(read, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(ImportError, match="pip install trimesh"):
        read(PLY.format("ascii", 0))


@pytest.mark.parametrize("content", ["x,y\n", npy(np.zeros((0, 3))), PLY.format("ascii", 0)])
def test_no_points(read, content):
    with pytest.warns(CoterieWarning, match="holds no points"):
        assert read(content) == ([], [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,2\n3,n/a\n", 'line 3: expected a number in column "y", found "n/a"'),
        ("1,2\n3\n4,5\n", "line 2: expected a number in column 2, found nothing"),
        ("1,2\n3,4,5\n6,7\n", "line 2: expected 2 cells as on most rows, found 3"),
        ("1\n3,4\n6,7\n", "line 1: expected a header, or two or three coordinates"),
        ("1,oops\n3,4\n6,7\n", "line 1: "),
        ("1.5 2 3 4 5 6\n", "cannot tell the two or three coordinates"),
        ("", "the file is empty"),
        (" \n\n", "the file is empty"),
        ("hello\nworld\n", "line 1: expected two or three numbers"),
        (npy(np.ones((4, 5))), r"expected shape \(n, 2\) or \(n, 3\)"),
        (npy([[1, np.nan]]), r"\[0, 1\]: expected a finite number"),
        (npy(np.array([[{}, {}]])), "pickled"),
        (npy(FLAT)[:-8], "truncated"),
        (b"PK\x03\x04", "save a spreadsheet as CSV"),
        ("name,x,y\na,1,2\nb,3,4\nMean,9,9\n", 'line 4: "Mean" looks like a summary'),
        ("x,y\nn/a,n/a\n3,4\n", "line 2: expected a number"),
        (PLY.format("ascii", 3) + "1 2 3\n4 5 6\n", "truncated"),
        (PLY.format("binary_little_endian", 10**6), "truncated"),
    ],
)
def test_bad_files_are_named(read, content, message):
    with pytest.raises(InputError, match=f"points.csv.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        *((f"{title},E,N", "{},{},{}", None) for title in ("Pt", "Point No", "Station", "Nr")),
        ("P,E,N,D", "{0},{1},{2},peg {0}", None),
        ("", "{},{},{}", ["2", "3"]),
        ("", "{0},{2},{1},9.5,peg", ["3", "2"]),
        ("", "{},{},{},peg", ["2", "3"]),
    ],
)
def test_a_survey_keeps_its_point_numbers(read, header, row, columns):
    points = [*FLAT, [8.5, 1.25]]
    rows = [row.format(number, *point) for number, point in enumerate(points, 101)]
    assert read("\n".join([header, *rows]), columns) == (points, ["101", "102", "103", "104"])


def test_a_survey_has_one_height(read):
    assert read("E,N,H,Altitude\n1.5,2,3,9\n4,5,6.5,9\n")[0] == SPATIAL


@pytest.mark.parametrize("names", [["001", "002", "003", "004"], ["007", "112", "030"]])
def test_names_padded_with_zeros_are_not_x(read, names):
    points = [[k * k, 7] for k in range(len(names))]
    rows = [f"{name},{x},{y}\n" for name, (x, y) in zip(names, points, strict=True)]
    assert read("".join(rows)) == (points, names)


def test_coordinates_that_are_all_padded_with_zeros(read):
    assert read("007,012,001\n030,004,002\n")[0] == [[7, 12, 1], [30, 4, 2]]


@pytest.mark.parametrize("title", ["", "Holes\n", "Holes; first plate\n", "Holes, measured\n"])
@pytest.mark.parametrize("row", ["{}.5,{}.5\n", "{},5 {},5\n", "{}.5 {}.5\n"])
def test_a_title_does_not_choose_the_separator(read, title, row):
    text = title + "".join(row.format(k, k * k) for k in range(3))
    assert read(text)[0] == [[0.5, 0.5], [1.5, 1.5], [2.5, 4.5]]
