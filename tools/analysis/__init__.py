"""Fits and checks the match report and the advice, on simulated play with no pictures."""
