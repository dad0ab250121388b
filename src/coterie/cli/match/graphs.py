"""``coterie match --graphs``: two edge tables in, and pairs of nodes out."""

import json
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

import coterie
from coterie._base import files
from coterie._base.errors import InputError
from coterie.cli.flags import write_each
from coterie.cli.match import answers
from coterie.cli.match.inputs import typed_pairs
from coterie.cli.spelling import warning_texts
from coterie.cli.terminal import output
from coterie.formats import edges
from coterie.formats.candidate_table import read_candidates
from coterie.formats.cells import csv_line
from coterie.formats.columns import Stated
from coterie.formats.names import NameLookup
from coterie.formats.tables import TableStyle, read_table
from coterie.problem.names import Names
from coterie.problem.repeats import first_mentions


class Network(NamedTuple):
    names: Names
    arcs: Any
    """The sparse matrix of the rows, each from its first node to its second."""

    @property
    def directed(self) -> bool:
        """Whether a pair has another weight each way. Nothing else in a table shows directions."""
        return bool(((self.arcs - self.arcs.T) * self.arcs * self.arcs.T).count_nonzero())

    @property
    def mixed(self) -> bool:
        """Whether some pairs are listed both ways, and others one way."""
        listed = sparse.triu(self.arcs != 0, 1), sparse.triu(self.arcs.T != 0, 1)
        return bool((listed[0] * listed[1].tocsr()).nnz and (listed[0] != listed[1]).nnz)

    def undirected(self) -> Any:
        """A pair that is listed both ways gets the mean of its weights."""
        listed = (self.arcs != 0).astype(float)
        return (self.arcs + self.arcs.T) * (listed + listed.T).power(-1)


def read_network(path: str, style: TableStyle, weight: str | None) -> Network:
    table = read_table(files.read_bytes(path), path, style)
    (names, first, second, weights), table, _ = edges.rows(table, Stated(weight=weight, sign=1))

    def disagreement(early: int, late: int) -> str:
        return f"{path}, line {table.lines[late]}: line {table.lines[early]} has another weight"

    kept = first_mentions(first << 32 | second, weights, disagreement)
    values = np.ones(len(first)) if weights is None else weights
    cells = first[kept], second[kept]
    return Network(names, sparse.csr_array((values[kept], cells), (len(names), len(names))))


def run(
    networks: list[Network],
    style: TableStyle,
    *,
    directed: bool | None,
    candidates: str | None,
    pins: list[str],
    save: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    if directed is None:
        directed = any(network.directed for network in networks)
        if not directed and any(network.mixed for network in networks):
            raise InputError(
                "some pairs of nodes are listed both ways and others one way, so the edges may "
                "have directions; give --directed or --undirected"
            )
    source, target = (network.arcs if directed else network.undirected() for network in networks)
    known = [NameLookup(network.names) for network in networks]
    if candidates is not None:
        settings["candidates"] = read_candidates(candidates, style, known[0], known[1], "none")[0]
    pinned = typed_pairs(pins, "--pin", known)
    match = coterie.match_graphs(source, target, directed=directed, pinned=pinned, **settings)
    left, right = match.pairs.T
    pairs = [[networks[0].names[i], networks[1].names[j]] for i, j in match.pairs.tolist()]
    tables = source != 0, target != 0, (source[left][:, left] != 0) * (target[right][:, right] != 0)
    own, other, common = (int((t if directed else sparse.triu(t)).sum()) for t in tables)
    table = "\n".join(["source,target", *map(csv_line, pairs), ""])
    failures = write_each((save, lambda path: files.write_bytes(path, table.encode())))
    if as_json:
        fields = {"pairs": pairs, "labels": match.labels.tolist(), "common_edges": common}
        verdict = {"p_value": match.p_value, "significant": match.significant}
        output(json.dumps({**fields, **verdict, "directed": directed, "warnings": warning_texts()}))
    else:
        reading = "directed" if directed else "undirected; --directed uses the order of each pair"
        listed = [f"  {first} -> {second}" for first, second in pairs]
        output(
            f"Matched:   {answers.pair_count(match)} from {source.shape[0]:,} and "
            f"{target.shape[0]:,} nodes",
            *(listed if len(listed) <= answers.LISTED else [answers.UNLISTED]),
            f"Edges:     {common:,} in common, of {own:,} and {other:,}, read as {reading}",
            f"Verdict:   {answers.verdict(match)}",
        )
    for failure in failures:
        raise failure
