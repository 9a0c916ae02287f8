"""What all the tests need in order to run as the command does, and at any pace of the machine."""

import pytest

from flickref.libraries import configure_libraries

configure_libraries()


@pytest.fixture(autouse=True)
def jobs_at_full_priority(monkeypatch):
    """A job at the lowest priority would get almost no time beside the other tests."""
    monkeypatch.setattr("flickref.subprocesses._set_priority", lambda process, priority: None)
