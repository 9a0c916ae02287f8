"""The `flickref` command: its commands, their options, and what they print."""

from flickref.cli.runner import main

__all__ = ["main"]
