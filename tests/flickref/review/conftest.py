import pytest

from flickref.store import Store
from tests.flickref.cli.conftest import flickref  # noqa: F401


@pytest.fixture
def store(tmp_path):
    """The one that the `flickref` fixture uses."""
    with Store(tmp_path / "data") as opened:
        yield opened
