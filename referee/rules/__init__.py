"""Verdicts and points."""
