"""Matching two point sets: vote on anchors, solve a shortlist, refit, extend, and judge."""
