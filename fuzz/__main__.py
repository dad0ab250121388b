"""Fuzz one group of readers with atheris. The first byte of an input picks a case.

A fault does not end the run. Each place that raises one is reported once, and its input kept.
"""

import argparse
import logging
import sys
import time
import traceback
from importlib.util import find_spec
from pathlib import Path

import atheris

from fuzz.cases import TOKENS
from fuzz.targets import TARGETS, cases

_SLOW = 2.0
"""Seconds of processor time, for a file of a few kilobytes."""


def _kernels() -> list[str]:
    """The modules to leave alone, since Numba cannot compile instrumented code."""
    source = Path(find_spec("coterie").origin).parents[1]
    paths = [path for path in source.glob("coterie/**/*.py") if "coterie._jit" in path.read_text()]
    paths += source.glob("coterie/_jit/*.py")
    return [".".join(path.relative_to(source).with_suffix("").parts) for path in paths]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path, help="for the corpus and the faults")
    parser.add_argument("--seconds", type=int, default=180)
    options = parser.parse_args()
    home = options.folder.resolve() / options.target
    for name in "corpus", "files", "faults":
        (home / name).mkdir(parents=True, exist_ok=True)

    logging.disable(logging.WARNING)
    with atheris.instrument_imports(include=["coterie"], exclude=_kernels()):
        known = cases(options.target)
        for k, case in enumerate(known):
            (home / "corpus" / str(k)).write_bytes(bytes([k]) + case.sample)
            case.use(case.write(home / "files", case.sample))  # This also compiles the kernels.
    seen = set()

    def report(place: str, data: bytes, details: str) -> None:
        if place not in seen:
            seen.add(place)
            (home / "faults" / place).write_bytes(data)
            print(f"FAULT {place}: {data[:600]!r}\n{details}", flush=True)  # noqa: T201

    def run(data: bytes) -> None:
        case, start = known[data[0] % len(known) if data else 0], time.process_time()
        try:
            case.check(home / "files", data[1:])
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [f for f in frames if "site-packages" not in f.filename][-1]
            place = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            report(place, data, traceback.format_exc(-5))
        if (seconds := time.process_time() - start) > _SLOW:
            report(f"slow-{Path(case.name).name}", data, f"{seconds:.1f} s")

    escaped = ("".join(f"\\x{byte:02x}" for byte in token) for token in TOKENS)
    (home / "tokens").write_text("".join(f'"{token}"\n' for token in escaped))
    flags = {
        "max_total_time": options.seconds,
        "dict": home / "tokens",
        "artifact_prefix": f"{home}/faults/",
        "len_control": 0,  # Most samples are longer than the inputs that it would start with.
        "timeout": 120,
        "rss_limit_mb": 4096,
    }
    atheris.Setup(
        [sys.argv[0], str(home / "corpus"), *(f"-{k}={v}" for k, v in flags.items())], run
    )
    atheris.Fuzz()


main()
