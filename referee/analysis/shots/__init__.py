"""One shot at a time: what was measured of it, the position that it was played in, and what it was meant to do."""
