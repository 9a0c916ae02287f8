import pytest


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("vision.sources.live.RETRY_S", 0.05)
