"""The solver on public instances. From the repository root, with the ``bench`` extra installed:

python -m benchmarks.solver.run DATA_FOLDER -o runs.csv      # every solver on the suite
python -m benchmarks.solver.report runs.csv --plot runs.png  # its tables and plot
python -m benchmarks.solver.particles DATA_FOLDER --plot particles.png
python -m benchmarks.solver.figures DATA_FOLDER              # threads, limits, memory, start-up
python -m benchmarks.solver.tune DATA_FOLDER                 # the search for the peers' settings
"""
