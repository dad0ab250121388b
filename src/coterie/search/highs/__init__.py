"""HiGHS, for problems in which only items score: it proves, improves or bounds the answer."""
