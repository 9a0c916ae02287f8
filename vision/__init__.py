"""Sees what happened: frames in, observations out. Knows nothing of the rules."""
