"""Time to a proof, beside networkx, igraph and CP-SAT. Peers get one thread."""

import coterie
from benchmarks.proofs import cliques, random_problems
from benchmarks.solver.arguments import add_choice, data_parser

_PARTS = {
    "cliques": cliques.unweighted,
    "edge-cliques": cliques.edge_weighted,
    "networks": cliques.networks,
    "random": random_problems.measure,
}


def main() -> None:
    parser = data_parser(__doc__)
    add_choice(parser, "--parts", _PARTS)
    parser.add_argument("--limit", type=float, default=3.0, help="seconds for a peer on a graph")
    arguments = parser.parse_args()
    coterie.solve(coterie.Problem([1.0]), method="exact")
    for part in arguments.parts:
        print(_PARTS[part](arguments.data, arguments.limit), flush=True)


if __name__ == "__main__":
    main()
