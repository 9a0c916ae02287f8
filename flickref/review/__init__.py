"""Recordings to matches, and the queue in which they wait."""
