import pytest


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("vision.sources.live.RETRY_S", 0.05)


@pytest.fixture(autouse=True)
def own_marks(monkeypatch, tmp_path):
    monkeypatch.setattr("vision.sources.controls.MARKS", tmp_path / "held")
