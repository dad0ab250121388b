"""Matching two point sets: vote on motions, solve a shortlist, refine, and test significance."""
