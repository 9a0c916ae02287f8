"""What was better: a search for other shots in the physics, at the scatter of the player who shot."""
