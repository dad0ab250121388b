"""Splitting into teams: `partition` beside a swap heuristic and CP-SAT."""
