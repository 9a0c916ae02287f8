"""Weighing the evidence of a carrom match."""
