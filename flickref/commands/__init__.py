"""One module for each command, named after it.

A module's docstring is the command's help. It defines `add_arguments(parser)` and `run(args)`, and imports anything
heavy inside `run`, because every module is loaded to build `--help`.
"""
