"""Follows every disc from one board at rest to the next."""
