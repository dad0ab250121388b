"""Matching two point sets: vote on motions, solve a shortlist, refine, and test significance.

An anchor is a supposed pair, and the pairs around it vote for the motion that they fit. For each of
the best anchors, up to 160 pairs that roughly fit become a `Problem`, so no array over all pairs of
pairs is built. Two pairs earn 1 - (e / s)^2, at least -2, where e is their disagreement on distance
and s is 1.5 tolerances, plus 15% of the distance under an affine, projective or deformable motion.
The motion is then fitted and all points are assigned again, until nothing changes.

The search ends when p is under 1e-6 and a match that large would have had about eight of its
anchors tried. Otherwise it widens the neighbourhoods that vote, up to a fixed amount of work. With
priorities, the top 30 of each set go first, and then more, up to 480 a side. Without a tolerance,
up to three are tried, and a significant match sets it to about four times its noise. The p-value is
multiplied by the number of stages and tolerances that could have been tried.

A second match must miss a quarter of the first one's pairs by over two tolerances, and be as good
to within what missing points and lucky outliers explain. Of two such matches, the one without
mirroring and with the smaller rotation comes first.
"""
