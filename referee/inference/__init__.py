"""Weighing the camera's evidence: seats, turns, hidden discs, and which flicks were shots."""
