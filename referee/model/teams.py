"""The sides of one game at an event. Entrants are numbers."""

Team = tuple[int, ...]  # one entrant, or two who are partners for a game
Meeting = tuple[Team, Team]  # the first team shoots first
