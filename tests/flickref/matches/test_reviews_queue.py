import multiprocessing
import os
import sys
import time

import pytest

from flickref.review import uploads
from flickref.review.jobs import Jobs
from tests.flickref.matches.kit import ended, posted


@pytest.fixture
def jobs_at_full_priority():
    """In this file, jobs keep the priority that the product gives them."""


def niceness(progress):
    return {"niceness": os.nice(0)}


def endless(_label, progress):
    while True:
        progress(0.5)
        time.sleep(0.05)


def crash(progress):
    os._exit(1)


def until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform == "win32", reason="niceness is POSIX's")
def test_jobs_run_at_the_lowest_priority_and_a_crash_is_reported():
    jobs = Jobs()
    polite, crashed = jobs.start("", niceness), jobs.start("", crash)
    until(lambda: polite.ended and crashed.ended)
    assert (polite.result, crashed.state) == ({"niceness": 19}, "failed")


def test_jobs_take_turns_and_cancelling_ends_the_process():
    jobs, others = Jobs(), set(multiprocessing.active_children())
    first, second = jobs.start("", endless, "first"), jobs.start("", endless, "second")
    assert jobs.start("", endless, "first") is first
    until(lambda: first.share == 0.5)
    assert second.state == "waiting"
    [process] = set(multiprocessing.active_children()) - others
    jobs.drop(second.id)
    jobs.drop(first.id)
    assert process not in multiprocessing.active_children()
    assert (first.state, second.state) == ("cancelled", "cancelled")


def test_an_upload_stays_in_its_folder_and_goes_when_its_review_has_failed(site, client, store):
    upload = posted(client, "/uploads", size=10)["url"]
    assert [client.put(f"{upload}?offset={at}", data=b"notes").status_code for at in (0, 0, 9, 5)] == [
        200,
        200,
        400,
        200,
    ]
    posted(client, upload, name="../../Finale à Québec.mp4")
    assert [(path.name, path.read_bytes()) for path in store.uploads_folder.glob("*/*")] == [
        ("_.._Finale à Québec.mp4", b"notesnotes")
    ]
    job = ended(client, site.services.reviews.reviews()[0])
    assert (job["state"], "not a video" in job["result"]) == ("failed", True)
    client.post(f"/jobs/{job['id']}")
    assert list(store.uploads_folder.iterdir()) == []


def test_cancelling_a_review_leaves_the_users_own_file(site, client, tmp_path):
    (video := tmp_path / "own" / "match.mp4").parent.mkdir()
    video.write_bytes(b"video")
    posted(client, "/matches/review", path=f'"{video.parent}"')
    [job] = site.services.reviews.reviews()
    client.post(f"/jobs/{job['id']}")
    assert (job["label"], video.exists(), site.services.reviews.reviews()) == ("match.mp4", True, [])


def test_an_upload_that_would_fill_the_disk_is_refused_at_once(client, monkeypatch):
    assert "limit" in client.post("/uploads", data={"size": 10**12}).json["error"]
    monkeypatch.setattr(uploads, "SPARE_BYTES", 10**18)
    assert "no room" in client.post("/uploads", data={"size": 10}).json["error"]
