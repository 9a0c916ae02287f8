"""Trains the motion net, and fits the costs of tracking, on simulated play."""
