"""Chromium as the phone, with a part of the sample clip as its camera, and a real worker behind HTTPS on loopback."""

import json
import re
import shutil
from base64 import b64encode
from contextlib import closing
from itertools import islice
from math import ceil

import cv2
import pytest
from playwright.sync_api import expect

from flickref.live import manager
from flickref.live.manager import SAMPLES
from flickref.live.phones import PhonePairings
from tests.flickref.live.puppet import Night
from tests.flickref.live.test_watch import eventually
from tests.webui.browser import PATIENCE_MS, QUIET
from vision.sources.recording import Recording
from webui import camera_server
from webui.requests import Refused

CLIP = SAMPLES / "rendered-crokinole.mp4"
SHOTS = json.loads(CLIP.with_suffix(".json").read_text())["rounds"][0]["shots"]
PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
RATE, LEAD_S = 30, 1
SIZE_PX = (960, 540)  # a phone encodes in hardware, but here two cores must do that as well
# On a busy machine, Chromium's own fake camera slows down and drops frames. This one waits for the encoder, and the
# page's clock counts its frames, so the shots keep their speed. When `window.jpegs` has run out, its last one stays.
PATIENT_CAMERA = """{
  let frames = 0, encoder;
  performance.now = () => (1000 * frames) / 30;
  window.VideoEncoder &&= class extends VideoEncoder {
    constructor(callbacks) {
      super(callbacks);
      encoder = this;
    }
  };
  const pull = async (out) => {
    do await new Promise((resolve) => setTimeout(resolve, 25));
    while (!window.jpegs || encoder?.encodeQueueSize > 1);
    const jpeg = Uint8Array.from(atob(jpegs[Math.min(frames++, jpegs.length - 1)]), (each) => each.charCodeAt(0));
    const picture = await createImageBitmap(new Blob([jpeg]));
    out.enqueue(new VideoFrame(picture, { timestamp: 1000 * performance.now() }));
    picture.close();
  };
  window.MediaStreamTrackProcessor = function () {
    return { readable: new ReadableStream({ pull }) };
  };
}"""


def film(phone, from_t, to_t):
    """Set the phone's camera going on a part of the clip."""
    frames = islice(Recording(CLIP, from_t), round((to_t - from_t) * RATE))
    pictures = (cv2.resize(frame.colour(), SIZE_PX, interpolation=cv2.INTER_AREA) for frame in frames)
    jpegs = [b64encode(cv2.imencode(".jpg", each, (cv2.IMWRITE_JPEG_QUALITY, 85))[1]).decode() for each in pictures]
    phone.evaluate("text => { window.jpegs = text.split(' ') }", " ".join([jpegs[0]] * (LEAD_S * RATE) + jpegs))


def wait_until_filmed(phone, seconds):
    """However slow the machine is: only a camera that has stopped runs out of patience."""
    for second in range(1, ceil(LEAD_S + seconds) + 1):
        eventually(lambda second=second: phone.evaluate("performance.now()") >= 1000 * second)


def calls(shots):
    return [(shot["side"], shot["valid"], shot["twenties"], len(shot["discs"])) for shot in shots]


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_server, "own_addresses", lambda: ["127.0.0.1"])
    monkeypatch.setattr(manager, "list_cameras", list)
    with closing(Night(tmp_path / "data", sources=())) as night:
        yield night


def test_a_phone_pairs_and_its_shots_are_called_through_a_stall_and_a_reload(browser, page, laptop, monkeypatch):
    def stalled(*_):
        raise Refused("Nothing gets through.", 503)

    between_t, end_t = SHOTS[1]["rest_t"] + 1, SHOTS[2]["rest_t"] + 1
    page.goto(f"{laptop.url}/phones")
    page.get_by_role("button", name="Show the code to scan").click()
    scanned = page.locator("#invitation img").get_attribute("alt").split()[-1]

    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream=fps=1", *QUIET]
    with closing(browser.browser_type.launch(executable_path=PROGRAM, args=flags)) as chromium:
        phone = chromium.new_page(ignore_https_errors=True, viewport={"width": 360, "height": 640})
        phone.set_default_timeout(PATIENCE_MS)
        phone.add_init_script(PATIENT_CAMERA)
        with monkeypatch.context() as stall:
            stall.setattr(PhonePairings, "receive", stalled)
            phone.goto(scanned)
            phone.get_by_role("link", name="Go on to the camera").click()
            expect(page.get_by_role("link", name="Open its board")).to_be_visible()
            page.close()
            film(phone, 0, between_t)
            wait_until_filmed(phone, SHOTS[0]["rest_t"])
            expect(phone.get_by_role("status")).to_have_text("Can't reach the laptop")
            assert not laptop.shots()  # the whole first shot was played during the stall

        wait_until_filmed(phone, between_t)
        eventually(lambda: len(laptop.shots()) >= 2)
        expect(phone.get_by_role("status")).to_have_text("Phone 1 is filming")
        expect(phone.locator("#call")).to_contain_text(laptop.shots()[1]["reason"])
        assert phone.locator("path").get_attribute("d").count("M") == 3
        assert not laptop.match()["warnings"]

        phone.reload()
        film(phone, between_t, end_t)
        wait_until_filmed(phone, end_t - between_t)
        eventually(lambda: len(laptop.shots()) >= 3)

    assert calls(laptop.shots()) == calls(SHOTS[:3])
    assert len(laptop.manager.boards()) == 1


def test_another_lens_can_be_chosen_and_is_remembered(browser, laptop):
    laptop.client.post("/phones/open-cameras")
    scanned = re.findall(r'alt="QR code for ([^"]+)"', laptop.client.get("/phones").text)[-1]
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream=device-count=2,fps=5", *QUIET]
    filming_with = "label => document.querySelector('video').srcObject?.getVideoTracks()[0].label === label"
    with closing(browser.browser_type.launch(executable_path=PROGRAM, args=flags)) as chromium:
        phone = chromium.new_page(ignore_https_errors=True, viewport={"width": 360, "height": 640})
        phone.goto(scanned)
        phone.get_by_role("link", name="Go on to the camera").click()
        expect(phone.get_by_role("status")).to_have_text("Looking for the board")
        [other] = phone.get_by_label("Lens").select_option(index=1)
        eventually(lambda: phone.evaluate(filming_with, other))
        phone.reload()
        expect(phone.get_by_label("Lens")).to_have_value(other)
        assert phone.evaluate(filming_with, other)


def test_a_poor_wifi_lowers_the_bit_rate_before_the_frame_rate_and_a_stall_lowers_nothing(page, laptop):
    page.goto(f"{laptop.url}/phones")
    stalled, poor, recovered = page.evaluate(
        """async () => {
          const control = new (await import("/static/camera/encoder.js")).QualityControl();
          const after = (seconds, waitingS, gettingThrough) => Array.from({ length: seconds }, (_, second) => {
            control.check(waitingS(second), gettingThrough);
            return [control.quality.bitrate, control.quality.framerate];
          });
          return [after(20, (s) => s, false), after(12, (s) => 20 + s, true), after(70, () => 0.1, true)];
        }"""
    )
    assert stalled[0] == stalled[-1] == recovered[-1]
    assert poor == sorted(poor, reverse=True)
    assert min(bitrate for bitrate, rate in poor if rate == RATE) < stalled[0][0] / 4
    assert poor[-1][1] < RATE


def test_a_phone_keeps_thirty_seconds_from_a_key_frame(page, laptop):
    page.goto(f"{laptop.url}/phones")
    kept_s = page.evaluate(
        """async () => {
          const uplink = new (await import("/static/camera/uplink.js")).Uplink("");
          for (let n = 0; n < 45.5 * 30; n++) uplink.add({ t: n / 30, key: n % 30 === 0 });
          return uplink.waitingS;
        }"""
    )
    assert kept_s == pytest.approx(30.5, abs=0.05)
