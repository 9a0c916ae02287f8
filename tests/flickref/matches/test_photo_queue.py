from threading import Event

import pytest

from flickref.matches import photos
from flickref.matches.photo_fixes import Photo, Reading
from flickref.matches.photos import MOST_WAITING, Busy, PhotoService
from referee.model.refusal import Refusal


@pytest.fixture
def gate():
    return Event()


@pytest.fixture
def service(monkeypatch, gate, store):
    """Each reading waits for the gate, and gives back its file."""

    def read(job, *_):
        gate.wait()
        if not job.args[0]:
            raise Refusal("That file is empty.")
        return Photo(job.args[0], Reading((1, 1), ()))

    monkeypatch.setattr(photos, "call_in_subprocess", read)
    yield PhotoService(store)
    gate.set()


def finish(service, gate):
    gate.set()
    service._reader.submit(int).result()


def test_eight_photos_sent_at_once_each_get_their_own_answer(service, gate):
    files = [bytes([number]) for number in range(8)]
    tokens = [service.read(file) for file in files]
    assert [service.ahead_of(token) for token in tokens] == list(range(8))
    with pytest.raises(Busy, match="still being scored"):
        service.find(tokens[0])
    finish(service, gate)
    assert [service.find(token).jpeg for token in tokens] == files


def test_a_bad_file_gives_its_reason_and_holds_up_no_other(service, gate):
    bad, good = service.read(b""), service.read(b"1")
    finish(service, gate)
    with pytest.raises(Refusal, match="empty"):
        service.find(bad)
    assert service.find(good).jpeg == b"1"


def test_a_full_queue_refuses_until_it_has_moved(service, gate):
    for _ in range(MOST_WAITING):
        service.read(b"1")
    with pytest.raises(Busy, match="waiting"):
        service.read(b"1")
    finish(service, gate)
    assert service.read(b"1")
