"""``coterie match`` on star lists, scans and networks, and its ``--warp``."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pypcd4 import Encoding, PointCloud

from coterie import InputError
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle

FILES = ["examples/drawing.csv", "examples/measured.csv"]


def scan(path):
    return read_points(path, TableStyle(), scan=True).points


def hills(seed):
    ground = np.random.default_rng(seed).random((2500, 2))
    waves = np.random.default_rng(9).normal(0, 6, (2, 12))
    return np.c_[ground, 0.03 * np.sin(ground @ waves + np.arange(12)).sum(axis=1)]


def test_magnitudes_and_fluxes_are_priorities(run):
    random = np.random.default_rng(0)
    stars = pd.DataFrame(random.random((3000, 3)), columns=["x", "y", "Vmag"])
    stars.nsmallest(50, "Vmag").to_csv("catalogue.csv", index=False)
    (stars * [900, 900, -1]).rename(columns={"Vmag": "flux"}).to_csv("photo.csv", index=False)
    flags = "--motion similarity --priority Vmag --priority flux --warp moved.csv"
    ran = run("match", "catalogue.csv", "photo.csv", *flags.split())
    assert "50 pairs" in ran.out and "Tolerance:" in ran.out
    assert pd.read_csv("moved.csv").values == pytest.approx(
        900 * stars.nsmallest(50, "Vmag").values[:, :2]
    )


def test_scans(run):
    source = hills(0)[:, [1, 2, 0]]
    source[::7] = np.nan
    PointCloud.from_xyz_points(source).save("source.pcd")
    np.savetxt("target.xyz", np.c_[np.vstack([hills(1), [np.nan] * 3]), np.ones((2501, 3))])
    ran = run(
        "match", "--scans", "source.pcd", "target.xyz", "--warp", "out.ply", "--plot", "a.png"
    )
    assert "Overlap:   9" in ran.out and "Verdict:   significant" in ran.out
    assert np.nanmax(np.abs(scan("out.ply") - hills(0))) < 0.003


@pytest.mark.parametrize("encoding", [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED])
def test_pcd_files_whole_and_cut_short(encoding, tmp_path):
    path, points = tmp_path / "a.pcd", hills(0)[:99].round(1)
    PointCloud.from_xyz_points(points).save(path, encoding)
    path.write_bytes(content := path.read_bytes().replace(b"VERSION 0.7", b"VERSION .5"))
    assert scan(path) == pytest.approx(points, abs=1e-6)
    path.write_bytes(content[:-50])
    with pytest.raises(InputError, match="truncated"):
        scan(path)


def test_a_warped_photo(run):
    coarse = np.random.default_rng(0).integers(256, size=(25, 25, 3), dtype="u1")
    photo = Image.fromarray(coarse).resize((150, 150), Image.Resampling.BICUBIC)
    photo.save("a.png")
    (target := photo.transpose(Image.Transpose.ROTATE_90).crop((10, 5, 130, 140))).save("b.png")
    assert "homography" in run("match", "a.png", "b.png", "--warp", "out.png").out
    assert np.abs(np.asarray(Image.open("out.png"), int) - np.asarray(target)).mean() < 2


@pytest.mark.parametrize("directed", [False, True])
def test_edge_tables(run, directed):
    graph = nx.gnp_random_graph(25, 0.35, 1, directed)
    rows = [(u, v, 1 + k % 7) for k, (u, v) in enumerate(graph.edges)]
    Path("a.csv").write_text("".join(f"a{u},a{v},{w}\n" for u, v, w in rows))
    rows = [(u, v, w) if directed or w % 2 else (v, u, w) for u, v, w in rows[::-1] if (u + v) % 20]
    Path("b.csv").write_text("To;From;Weight\n" + "".join(f"b{v};b{u};{w}\n" for u, v, w in rows))
    found = json.loads(run("match", "--graphs", "a.csv", "b.csv", "--json", "--pin", "a3,b3").out)
    assert sorted(found["pairs"]) == sorted([f"a{k}", f"b{k}"] for k in range(25))
    assert (found["directed"], found["significant"], found["common_edges"]) == (
        directed,
        True,
        len(rows),
    )
    assert "25 pairs" in run("match", "--graphs", "a.csv", "b.csv", "--save", "pairs.csv").out
    assert '"a3","b3"' in Path("pairs.csv").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--scans --graphs", "expected one kind of input"),
        ("--voxel 1", "--voxel is for --scans, not for point files"),
        ("--undirected", "--directed is for --graphs"),
        ("--scans --tolerance 1", "--tolerance is for point files or photos"),
        ("--scans", "drawing.csv: expected a scan of shape (n, 3)"),
        ("--priority flux", '--priority: "flux" is no column'),
        ("--features x,hue", '--features: "hue" is no column'),
        ("--warp out.jpg", "--warp: expected a name that ends in .csv"),
        ("--warp a.csv --save a.csv", "another output"),
    ],
)
def test_bad_input_gets_one_line(run, flags, message):
    ran = run("match", *FILES, *flags.split())
    assert (ran.code, ran.out, len(ran.errors)) == (2, "", 1)
    assert message in ran.errors[0]


def test_pairs_listed_both_ways_among_others_need_a_reading(run):
    Path("arcs.csv").write_text("from,to\na,b\nb,a\nb,c\nc,d\n")
    command = "match", "--graphs", "arcs.csv", "arcs.csv"
    assert "--directed or --undirected" in run(*command).errors[0]
    assert "4 in common" in run(*command, "--directed").out
    assert "3 in common" in run(*command, "--undirected").out


@pytest.mark.parametrize("name", ["out.tif", "out.png"])
def test_a_warp_keeps_the_values_of_a_deep_image(run, name):
    coarse = np.random.default_rng(0).integers(256, size=(25, 25), dtype="u1")
    grey = Image.fromarray(coarse).resize((150, 150), Image.Resampling.BICUBIC)
    deep = 16 * np.asarray(grey, np.uint16)
    Image.fromarray(deep).save("a.tif")
    grey.crop((10, 5, 130, 140)).save("b.png")
    run("match", "a.tif", "b.png", "--motion", "translation", "--warp", name)
    assert np.abs(np.asarray(Image.open(name), int) - deep[5:140, 10:130]).mean() < 16
