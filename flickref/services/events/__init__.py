"""A club's events: their schedule, their results and their tables."""
