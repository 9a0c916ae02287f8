"""Weighing the evidence of a crokinole match."""
