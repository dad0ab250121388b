"""Tabu search whose moves scan all items with vector instructions, for dense problems.

Each item has a gain and a count of the chosen items that block it. The counts are stored one binary
digit per bitset, so one vector operation updates 512 of them. Conflicts come from a bit table for
up to 8,192 items. Beyond that a row is built when needed, so a sparse graph's complement never
exists.

A stream that stalls forces in neglected items, returns to its best, or restarts. Streams differ in
these settings: long walks solve random graphs, short restarts find cliques hidden among vertices of
low degree, and large kicks solve matchings. The settings were chosen by random search on the
benchmark suite.
"""
