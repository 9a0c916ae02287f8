"""Finds and measures a carrom board, by its base lines, its frame and its pockets."""
