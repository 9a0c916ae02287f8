import pytest

from tests.flickref.live.conftest import night, open_night  # noqa: F401
from tests.flickref.live.puppet import simulated
from tests.webui.browser import browser, page  # noqa: F401


@pytest.fixture
def site(open_night):  # noqa: F811
    """The dashboard with no live board."""
    return open_night(sources=())


@pytest.fixture
def entries():
    return iter(simulated(steps="twenty stays miss", rounds=0))


@pytest.fixture
def playing(night, page, entries):  # noqa: F811
    """The board's page after a red 20, and a black disc that stays in the 15."""
    night.camera().play(entries, shots=2)
    page.goto(night.url)
    page.locator("#drawing .disc").wait_for()
    return page
