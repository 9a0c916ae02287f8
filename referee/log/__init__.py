"""Reading the match log: undo, the timeline, and the boards as people have amended them."""
