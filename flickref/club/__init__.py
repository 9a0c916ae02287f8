"""A club: its events, pairings, players, standings and seasons."""
