"""The pages about matches that have been played."""
