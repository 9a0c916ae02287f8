"""What the pages call: matches, players, events."""
