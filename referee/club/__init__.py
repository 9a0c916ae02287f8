"""The arithmetic of a club night."""
