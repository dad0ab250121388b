"""Too many embeddings for a matrix: solved through small dense problems, checked against all.

With a negative scale, a round drops six items and finds replacements among all items by beam
search. With a positive one, it starts afresh from 64 anchors, each moving to the mean of its best
companions. Half of those have a very close partner, found by hashing, which reveals small tight
clusters. Selections of over 192 items are first chosen in bulk, and a round then puts 192 of them
in question.
"""
