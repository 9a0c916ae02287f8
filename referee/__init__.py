"""The rules and the score, as pure functions of the match log."""
