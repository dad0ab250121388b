"""The time and memory that reading takes, at a usual size and at ten times that."""

import gc
import io
import json
import math
import multiprocessing
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.solver.markdown import duration, rounded, table
from coterie import Problem
from coterie._base.images import read_image
from coterie.formats import read_dataset, read_problem
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle


class Kind(NamedTuple):
    what: str
    name: str
    usual: int
    content: Callable[[int], str | bytes]
    read: Callable[[Path], object] = read_problem


def _edges(count: int) -> list[tuple[int, int, int]]:
    """Ten to an item, numbered from 1."""
    items = count // 10
    return [(i + 1, (i + k * k) % items + 1, k) for i in range(items) for k in range(1, 11)]


def _lines(start: str, layout: str, rows: list) -> str:
    return start + "".join(layout.format(*row) for row in rows)


def _matrix(cells: int) -> str:
    half = np.random.default_rng(0).integers(50, size=(math.isqrt(cells),) * 2)
    return "\n".join(",".join(map(str, row)) for row in (half + half.T).tolist())


def _problem(count: int) -> str:
    start = {"format": "coterie-problem", "version": 1, "items": count // 10 + 1}
    return json.dumps(start | {"pairs": _edges(count)})


def _embeddings(count: int) -> bytes:
    np.save(stream := io.BytesIO(), np.random.default_rng(0).random((count, 128), np.float32))
    return stream.getvalue()


def _coco(count: int) -> str:
    images = [{"id": k, "file_name": f"{k}.jpg"} for k in range(count // 10)]
    boxes = [{"image_id": k // 10, "bbox": [k % 99, 5, 10, 3]} for k in range(count)]
    return json.dumps({"images": images, "annotations": boxes})


def _imglab(count: int) -> str:
    boxes = "<box top='5' left='9' width='4' height='3'/>" * 10
    images = "".join(f"<image file='{k}.jpg'>{boxes}</image>" for k in range(count // 10))
    return f"<dataset><images>{images}</images></dataset>"


def _photo(pixels: int) -> bytes:
    side = math.isqrt(pixels)
    Image.radial_gradient("L").resize((side, side)).convert("RGB").save(out := io.BytesIO(), "JPEG")
    return out.getvalue()


def _points(path: Path) -> object:
    return read_points(path, TableStyle())


def _features(path: Path) -> Problem:
    return read_problem(path, scale=1).problem


KINDS = [
    Kind(
        "Edges, DIMACS",
        "a.clq",
        200_000,
        lambda n: _lines(f"p edge {n // 10} {n}\n", "e {} {}\n", _edges(n)),
    ),
    Kind(
        "Edges, CSV",
        "a.csv",
        50_000,
        lambda n: _lines("source,target,weight\n", "n{},n{},{}.5\n", _edges(n)),
    ),
    Kind("Edges, problem file", "a.json", 50_000, _problem),
    Kind(
        "Items, CSV with decimal commas",
        "a.csv",
        20_000,
        lambda n: _lines("name;score;group\n", "n{0}-{2};{1},5;g{0}\n", _edges(n)),
    ),
    Kind("Matrix cells, CSV", "a.csv", 250_000, _matrix),
    Kind("Embeddings of 128 numbers, .npy", "a.npy", 50_000, _embeddings, _features),
    Kind(
        "Points, CSV",
        "a.csv",
        20_000,
        lambda n: _lines("x,y,z\n", "{}.5,{},{}\n", _edges(n)),
        _points,
    ),
    Kind("Boxes, COCO", "a.json", 10_000, _coco, read_dataset),
    Kind("Boxes, imglab XML", "a.xml", 10_000, _imglab, read_dataset),
    Kind("Pixels, JPEG", "a.jpg", 12_000_000, _photo, read_image),
]


def report(folder: Path) -> str:
    rows = []
    for k, kind in enumerate(KINDS):
        small, large = (_measure(k, size, folder) for size in (kind.usual, 10 * kind.usual))
        times = duration(small[0]), duration(large[0]), f"{large[0] / small[0]:.1f}"
        memories = rounded(small[1]), rounded(large[1]), f"{large[1] / small[1]:.1f}"
        rows.append([kind.what, f"{kind.usual:,}", *times, *memories])
    header = ["File", "Usual size", "Time", "At ten times", "Ratio", "MB", "At ten times", "Ratio"]
    return table("Growth", header, rows)


def _measure(k: int, size: int, folder: Path) -> tuple[float, float]:
    paths = []
    for count in 3000, size:
        content = KINDS[k].content(count)
        paths.append(path := folder / f"{count}-{KINDS[k].name}")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_read, k, *paths).result()


def _read(k: int, tiny: Path, path: Path) -> tuple[float, float]:
    """Processor seconds, and megabytes added at the peak, once a tiny file has loaded the code."""
    KINDS[k].read(tiny)
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # Linux forgets the peak so far.
    before, seconds = _peak(), _timed(k, path)
    added = _peak() - before
    # A virtual machine is slow to hand out memory for the first time.
    return min(seconds, _timed(k, path)), added


def _timed(k: int, path: Path) -> float:
    start = time.process_time()
    KINDS[k].read(path)
    return time.process_time() - start


def _peak() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000
