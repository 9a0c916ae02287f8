"""Plays both games with disc physics, films them, and writes down the truth."""
