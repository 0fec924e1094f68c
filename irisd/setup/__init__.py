"""`iris setup` and `iris doctor`. They run in a process of their own, with no daemon."""
