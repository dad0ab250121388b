"""Cuts, sparse graphs, knapsacks and diversity, beside their specialists. With the ``bench`` extra:

python -m benchmarks.hard DATA_FOLDER -o runs.csv  # every solver on hard/suite.csv
python -m benchmarks.hard.report runs.csv          # its tables
python -m benchmarks.hard.figures DATA_FOLDER      # a million items, small calls, real tables
"""
