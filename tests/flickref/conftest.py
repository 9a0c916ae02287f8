import pytest

from tests.flickref.cli.conftest import flickref  # noqa: F401
from tests.flickref.live.conftest import open_night  # noqa: F401
from tests.webui.browser import browser, page  # noqa: F401


@pytest.fixture
def site(open_night):  # noqa: F811
    """The dashboard with no live board."""
    return open_night(sources=())


@pytest.fixture
def store(site):
    return site.store


@pytest.fixture
def client(site):
    return site.client
