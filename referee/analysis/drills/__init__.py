"""Positions to practise, and how the tries at one went."""
