"""One module for each command, named after it (with a trailing underscore for a keyword).

A module's docstring is the command's help. It defines `add_arguments(parser)` and `run(args)`, and imports anything
heavy inside `run`, because every module is loaded to build `--help`.
"""
