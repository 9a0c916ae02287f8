"""Development tooling, which is no part of the installed product."""
