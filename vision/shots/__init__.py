"""What happened between two boards at rest: a shot, or hands at work."""
