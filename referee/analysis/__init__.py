"""What follows from judged matches: commentary, statistics and league tables."""
