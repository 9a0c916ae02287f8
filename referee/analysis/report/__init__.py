"""The match report: the chances of winning, and what each shot gained or cost."""
