"""Measures the product: its accuracy on simulated clips, and its speed."""
