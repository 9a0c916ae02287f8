"""One table over many matches: checking that it can be read, remembering it, and knowing it again."""
