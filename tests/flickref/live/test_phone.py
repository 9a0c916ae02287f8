"""Chromium as the phone, with a part of the sample clip as its camera, and a real worker behind HTTPS on loopback."""

import json
import re
import shutil
from contextlib import closing
from itertools import islice

import cv2
import pytest
from playwright.sync_api import expect

from flickref.live import manager
from flickref.live.manager import SAMPLES
from tests.flickref.live.puppet import Night
from tests.flickref.live.test_watch import eventually
from tests.webui.browser import PATIENCE_MS, QUIET
from vision.sources.recording import Recording
from webui import camera_server

CLIP = SAMPLES / "rendered-crokinole.mp4"
SHOTS = json.loads(CLIP.with_suffix(".json").read_text())["rounds"][0]["shots"]
PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
RATE, LEAD_S, STILL_S = 30, 1, 30
SIZE_PX = (960, 540)  # a phone encodes in hardware, but here two cores must do that as well
# On a busy machine, Chromium plays its camera's file too slowly, and stamps the frames with the true time. So the
# page's clock is made to count frames, and the shots keep their speed.
COUNTED_CLOCK = """if (window.MediaStreamTrackProcessor) {
  let nowMs = 0;
  performance.now = () => nowMs;
  const Processor = MediaStreamTrackProcessor;
  window.MediaStreamTrackProcessor = function (options) {
    const transform = (frame, out) => {
      out.enqueue(new VideoFrame(frame, { timestamp: 1000 * (nowMs += 1000 / 30) }));
      frame.close();
    };
    return { readable: new Processor(options).readable.pipeThrough(new TransformStream({ transform })) };
  };
}"""


def film(path, from_t, to_t):
    """Chromium plays its camera's file from the start at each opening, and loops. So the last picture stays a while."""
    frames = islice(Recording(CLIP, from_t), round((to_t - from_t) * RATE))
    pictures = (cv2.resize(frame.colour(), SIZE_PX, interpolation=cv2.INTER_AREA) for frame in frames)
    jpegs = [cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes() for picture in pictures]
    path.unlink(missing_ok=True)
    path.write_bytes(b"".join([jpegs[0]] * (LEAD_S * RATE) + jpegs + [jpegs[-1]] * (STILL_S * RATE)))


def calls(shots):
    return [(shot["side"], shot["valid"], shot["twenties"], len(shot["discs"])) for shot in shots]


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_server, "own_addresses", lambda: ["127.0.0.1"])
    monkeypatch.setattr(manager, "list_cameras", list)
    with closing(Night(tmp_path / "data", sources=())) as night:
        yield night


def test_a_phone_pairs_and_its_shots_are_called_through_a_stall_and_a_reload(browser, page, laptop, tmp_path):
    camera, between_t = tmp_path / "camera.mjpeg", SHOTS[1]["rest_t"] + 1
    film(camera, 0, between_t)
    page.goto(f"{laptop.url}/phones")
    page.get_by_role("button", name="Show the code to scan").click()
    scanned = page.locator("#invitation img").get_attribute("alt").split()[-1]

    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    flags += [f"--use-file-for-fake-video-capture={camera}", *QUIET]
    with closing(browser.browser_type.launch(executable_path=PROGRAM, args=flags)) as chromium:
        phone = chromium.new_page(ignore_https_errors=True, viewport={"width": 360, "height": 640})
        phone.set_default_timeout(PATIENCE_MS)
        phone.add_init_script(COUNTED_CLOCK)
        phone.route("**/video?*", lambda route: route.abort())
        phone.goto(scanned)
        phone.get_by_role("link", name="Go on to the camera").click()
        expect(page.get_by_role("link", name="Open its board")).to_be_visible()
        page.close()
        eventually(lambda: phone.evaluate("performance.now()") > 1000 * (LEAD_S + SHOTS[0]["rest_t"]))
        expect(phone.get_by_role("status")).to_have_text("Can't reach the laptop")
        assert not laptop.shots()  # the whole first shot was played during the stall
        phone.unroute("**/video?*")

        eventually(lambda: len(laptop.shots()) >= 2)
        expect(phone.get_by_role("status")).to_have_text("Phone 1 is filming")
        expect(phone.locator("#call")).to_contain_text(laptop.shots()[1]["reason"])
        assert phone.locator("path").get_attribute("d").count("M") == 3
        assert not laptop.match()["warnings"]

        film(camera, between_t, SHOTS[2]["rest_t"] + 1)
        phone.reload()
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
