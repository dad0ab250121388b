"""``python lineup_cp_sat.py PLAYERS.csv COUNT``: the best lineups, as users of CP-SAT get them."""

import csv
import json
import sys
from pathlib import Path

from ortools.sat.python import cp_model

with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
    players = list(csv.DictReader(file))
model = cp_model.CpModel()
picks = [(model.new_bool_var(""), player) for player in players]
model.add(sum(x for x, _ in picks) == 11)
model.add(sum(x * round(10 * float(player["Salary"])) for x, player in picks) <= 700)
for position, limits in {"GK": (1, 1), "DEF": (3, 5), "MID": (2, 5), "FWD": (1, 3)}.items():
    model.add_linear_constraint(sum(x for x, p in picks if p["Position"] == position), *limits)
for club in sorted({player["Club"] for player in players}):
    model.add(sum(x for x, player in picks if player["Club"] == club) <= 3)
model.maximize(sum(x * int(player["Points"]) for x, player in picks))

solver, answers = cp_model.CpSolver(), []
solver.parameters.num_workers = 1
for _ in range(int(sys.argv[2])):
    status = solver.status_name(solver.solve(model)).lower()
    answers.append(
        {"objective": solver.objective_value, "status": status, "seconds": solver.wall_time}
    )
    model.add(sum(x for x, _ in picks if solver.value(x)) <= 10)
print(json.dumps(answers))
