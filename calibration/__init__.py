"""Finds and follows the board, and converts between pixels and millimetres."""
