import pytest

from flickref.services import Services
from flickref.store import Store


@pytest.fixture
def services(tmp_path):
    with Store(tmp_path) as store:
        store.database.rows("PRAGMA synchronous = OFF")
        yield Services(store)
