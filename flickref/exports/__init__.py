"""Matches on their way out of the store, and back in."""
