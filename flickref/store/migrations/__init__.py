"""Brings the data that earlier releases stored up to date."""
