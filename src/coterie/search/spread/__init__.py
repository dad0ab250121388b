"""The engine for `Problem.spread`: bisect on the distance, and solve for conflicts.

Farthest point first gives the first answer and the bound: twice its spread, or four times for
cosines. Beyond about 2,500 rows, rounds work on shortlists of the rows least in the way of the
picks.
"""
