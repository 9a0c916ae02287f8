"""Words and sentences for players."""
