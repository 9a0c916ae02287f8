"""Measures the board finder on rendered views, and draws the views that docs/camera.md shows."""
