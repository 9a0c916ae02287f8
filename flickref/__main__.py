"""`python -m flickref`, for when the `flickref` script is not on the PATH."""

from flickref.cli.runner import main

if __name__ == "__main__":
    raise SystemExit(main())
