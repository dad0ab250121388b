"""HiGHS, for problems in which only items score: it proves, improves or bounds the answer.

It goes first under budgets, quotas or exactly-one sets with few conflicts. Otherwise it starts from
the best answer so far, with about 15% of the effort. It reads its clock rarely, so it runs on a
thread of its own, and may run on for a moment after a limit or Ctrl-C has ended the call.
"""
