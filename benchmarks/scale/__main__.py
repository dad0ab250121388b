"""Prints the tables of the README.md beside it, from seeded data. It needs no files."""

from argparse import ArgumentParser

from benchmarks.scale import cluster, embeddings
from benchmarks.solver.arguments import add_choice


def main() -> None:
    # A child inherits its parent's peak memory, so the parts that load data here come last.
    parts = {
        "balanced": embeddings.balanced,
        "growth": embeddings.growth,
        "others": embeddings.others,
        "command": embeddings.command,
        "cluster": cluster.report,
    }
    parser = ArgumentParser(description=__doc__)
    add_choice(parser, "--only", list(parts))
    for name in parser.parse_args().only:
        print(parts[name](), flush=True)


if __name__ == "__main__":
    main()
