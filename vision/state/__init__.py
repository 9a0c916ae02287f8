"""The board at rest: what one picture shows of it, the discs that are known to lie on it, and their colours."""
