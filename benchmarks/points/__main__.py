"""Print every table of the README.md beside it, and draw its plot."""

import argparse
import logging
import sys
import warnings
from pathlib import Path

import coterie
from benchmarks.points import ambiguity, cases, photos, putative, raw, real, verdicts

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds points/ and images/oxford/")
parser.add_argument("--plot", type=Path, default=Path("house.png"))
parser.add_argument("--peers", default=sys.executable, help="a Python with Open3D and astroalign")
tables = {
    "few": raw.few_shared,
    "noisy": raw.noisy_sources,
    "large": raw.large,
    "other": raw.other_sizes,
    "house": lambda: raw.house(arguments.data, arguments.plot),
    "many": lambda: raw.many_houses(arguments.data),
    "poses": lambda: putative.poses(arguments.data),
    "photos": lambda: photos.oxford(arguments.data),
    "homographies": lambda: photos.homographies(arguments.data),
    "stars": lambda: real.stars(arguments.data, arguments.peers),
    "scans": lambda: real.scans(arguments.data, arguments.peers),
    "unrelated": real.unrelated_scans,
    "deformed": lambda: real.deformed(arguments.data),
    "verdict": verdicts.calibration,
    "second": ambiguity.alternatives,
}
parser.add_argument("--only", nargs="+", choices=tables, default=tables)
arguments = parser.parse_args()

logging.getLogger("libmgm").setLevel(logging.ERROR)
warnings.simplefilter("ignore", coterie.CoterieWarning)
# The first call loads the kernels, which no table should count.
coterie.match_points(*cases.planted(0, 20, 5, 2, 0.001)[:2], tolerance=0.01)
for name in arguments.only:
    print(tables[name](), flush=True)
