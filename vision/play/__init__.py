"""Follows play through a run of frames."""
