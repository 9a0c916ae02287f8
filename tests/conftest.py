"""The tests, and the workers that they start, use the native libraries as the command does."""

from flickref.libraries import configure_libraries

configure_libraries()
