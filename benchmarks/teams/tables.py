"""``coterie split`` on tables of people, timed as a whole process, beside sorting and dealing."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

_MEASURED = """
import atexit, re, sys
from coterie.cli import main
status = open("/proc/self/status")
atexit.register(lambda: print(re.search("VmHWM.*", status.read())[0], file=sys.stderr))
main()
"""
"""The command, which then prints its peak memory. That of `resource` would count its parent's."""


def crowd(count: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "name": [f"person {k}" for k in range(count)],
            "sex": random.choice(["F", "M"], count),
            "office": random.choice([f"office {k}" for k in range(20)], count),
            "role": random.choice(
                ["sales", "support", "design", "law"], count, p=[0.6, 0.3, 0.07, 0.03]
            ),
            "age": random.integers(20, 66, count),
            "score": random.normal(100, 15, count).round(1),
        }
    )


def unevenness(table: pd.DataFrame, teams: pd.Series, titles: list[str]) -> str:
    """The widest range of a count between teams, and of a mean in standard deviations."""
    numbers = table[titles].select_dtypes("number")
    crossed = [pd.crosstab(teams, table[title]) for title in titles if title not in numbers]
    means = numbers.groupby(teams).mean()
    counts = max((each.max() - each.min()).max() for each in crossed)
    return f"{counts} | {((means.max() - means.min()) / numbers.std()).max():.4f}"


def rows(data: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        made, written = Path(folder, "crowd.csv"), Path(folder, "teams.csv")
        crowd(10_000).to_csv(made, index=False)
        for path, teams, titles in [
            (data / "tables" / "students.csv", 12, ["sex", "school", "age"]),
            (data / "tables" / "players.csv", 40, ["Position", "Club", "Points", "Salary"]),
            (made, 100, ["sex", "office", "role", "age", "score"]),
        ]:
            command = [sys.executable, "-c", _MEASURED, "split", path, "--teams", str(teams)]
            command += ["--balance", ",".join(titles), "--threads", "1", "-o", written]
            began = time.perf_counter()
            ran = subprocess.run(command, check=True, capture_output=True, text=True)
            seconds, table = time.perf_counter() - began, pd.read_csv(written)
            dealt = table.sort_values(titles).index.argsort() % teams
            yield (
                f"| {path.name}: {len(table):,} into {teams} | {seconds:.1f} | "
                f"{int(ran.stderr.split()[-2]) // 1024} | "
                f"{unevenness(table, table['team'], titles)} | "
                f"{unevenness(table, pd.Series(dealt), titles)} |"
            )
