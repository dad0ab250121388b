"""Labeling, graph matching, QAPLIB and multi-graph files, beside their peers.

From the repository root, with the ``bench`` extra installed:

python -m benchmarks.labeling DATA_FOLDER --plot labeling.png
"""
