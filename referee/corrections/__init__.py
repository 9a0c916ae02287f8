"""Changing a match log: people's actions and their checks, and splitting and joining."""
