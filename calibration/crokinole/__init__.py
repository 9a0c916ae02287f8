"""Finds and measures a crokinole board, by its three rings."""
