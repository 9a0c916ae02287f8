import pytest

from flickref.live import board, manager
from tests.flickref.live.puppet import Night, Puppet
from tests.webui.browser import browser, page  # noqa: F401


@pytest.fixture
def open_night(tmp_path, monkeypatch):
    """Starts the dashboard. A second call ends the first run, and starts again on its data."""
    monkeypatch.setattr(board, "WorkerSupervisor", Puppet)
    monkeypatch.setattr(manager, "list_cameras", list)
    nights = []

    def start(**options):
        for night in nights:
            night.close()
        nights.append(Night(tmp_path, **options))
        return nights[-1]

    yield start
    for night in nights:
        night.close()


@pytest.fixture
def night(open_night):
    return open_night()
