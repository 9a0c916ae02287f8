"""Test cases: real footage of a board with its right answers, for the benchmark to mark."""
