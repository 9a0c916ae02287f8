"""Finds the discs in one picture."""
