"""Registering two raw scans of surfaces.

Each thinned point gets histograms of how its neighbours within five voxels lie and face, as in FPFH
but with no viewpoint. The 900 best pairs of like points form a `Problem`, in which two pairs earn
for agreeing on their distance and the angle of their normals. Up to six poses from it are refined
by point-to-plane ICP.

Floors and walls of unrelated scans do touch, so overlap is no evidence. The verdict counts the
patches whose best likeness in the whole target lies where the pose puts them. Its p-value is the
Poisson chance of that count, times the number of poses that three patches can fix. In scenes of
planes up to 22 patches do not count, since any two rooms have like corners.
"""

from coterie.matching.scans.match import match_scans

__all__ = ["match_scans"]
