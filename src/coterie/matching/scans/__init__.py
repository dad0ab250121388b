"""Registering two raw scans of surfaces."""

from coterie.matching.scans.match import match_scans

__all__ = ["match_scans"]
