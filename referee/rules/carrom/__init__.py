"""The rules of carrom."""
