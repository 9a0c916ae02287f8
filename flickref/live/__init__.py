"""Live play: a worker process for each board, and the main process that referees, stores and serves."""
