"""The cost and the delay of one board whose camera is a phone's browser, or an MJPEG stream."""

import re
import shutil
import socketserver
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from threading import Thread
from urllib.request import ProxyHandler, build_opener

import cv2
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from referee.model.observed import Gap
from tools.benchmark.live import POLL_S, WARM_S, Followed
from tools.benchmark.marking import SAME_SHOT_S, shots_of
from tools.benchmark.material import CROKINOLE, truth_of
from tools.benchmark.running import Dashboard, Row, family, watching
from vision.sources.recording import Recording

SECONDS, RATE = 50.0, 30
STALL_S = 0.25
NOISE_LEVELS = 2  # a sensor's, which the clip's own compression has smoothed away
JPEG_QUALITY = 80
# The command, but with phones let in on loopback alone.
ON_LOOPBACK = (
    sys.executable,
    "-c",
    "import flickref.cli, flickref.libraries as libraries; libraries.configure_libraries();"
    "import webui.camera_server as server; server.own_addresses = lambda: ['127.0.0.1']; flickref.cli.main()",
)
NOTE_FIRST_FRAME = """{
  const encode = VideoEncoder.prototype.encode;
  VideoEncoder.prototype.encode = function (...all) { window.firstFrame ??= Date.now(); encode.apply(this, all); };
}"""


def phone(scratch: Path) -> Iterator[Row]:
    """Chromium is the phone. It encodes on this machine's processor, and its share is not counted."""
    (scratch / "camera.mjpeg").write_bytes(b"".join(_jpegs()))
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", "--disable-gpu"]
    flags += [f"--use-file-for-fake-video-capture={scratch / 'camera.mjpeg'}", "--disable-background-networking"]
    with (
        watching(command=ON_LOOPBACK) as (dashboard, server),
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)) as chromium,
    ):
        site = f"http://127.0.0.1:{dashboard.port}"
        build_opener(ProxyHandler({})).open(f"{site}/phones/open-cameras", b"").close()
        page = chromium.new_page(ignore_https_errors=True, viewport={"width": 360, "height": 640})
        page.add_init_script(NOTE_FIRST_FRAME)
        page.goto(re.findall(r'QR code for ([^"]+#[^"]+)"', dashboard.get("/phones")[1].decode())[0])
        page.get_by_role("link").click()
        while not dashboard.json("/api/boards"):
            time.sleep(POLL_S)
        board, cores = _follow(dashboard, server)
        # The match's clock starts at the first frame that was encoded, which may be a little way into the clip.
        board.zero_s = page.evaluate("firstFrame") / 1000 - time.time() + time.monotonic() - _skipped_s(board)
    yield from _rows("One board through a phone's H.264, 720p", board, cores, "0.8 s")


def mjpeg(_scratch: Path) -> Iterator[Row]:
    jpegs = _jpegs()
    for what, stall_s in (
        ("One board through an MJPEG stream, 720p", 0),
        ("The same, with a stall each second", STALL_S),
    ):
        with _streaming(jpegs, stall_s) as (url, began_s), watching(url) as (dashboard, server):
            board, cores = _follow(dashboard, server)
        board.zero_s = began_s[0]
        yield from _rows(what, board, cores)


def _jpegs() -> list[bytes]:
    frames = islice(Recording(CROKINOLE).read("AUTO"), round((SECONDS + 5) * RATE))
    width, height = Recording(CROKINOLE).size_px
    noises = np.random.default_rng(0).normal(0, NOISE_LEVELS, (7, height, width, 3)).round().astype(np.int16)
    return [
        cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
        for frame, noise in zip(frames, cycle(noises))
        if not isinstance(frame, Gap)
        for picture in [cv2.add(frame.colour(), noise, dtype=cv2.CV_8U)]
    ]


@contextmanager
def _streaming(jpegs: list[bytes], stall_s: float) -> Iterator[tuple[str, list[float]]]:
    """A camera with no timestamps, on loopback. Gives its address, and a list that gets the time of its first frame."""
    began_s: list[float] = []

    class Camera(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=next\r\n\r\n")
            began_s.append(time.monotonic())
            with suppress(ConnectionError):
                for number, jpeg in enumerate(jpegs):
                    second, part_s = divmod(number / RATE, 1)
                    due_s = began_s[0] + second + (max(part_s, stall_s) if second else part_s)
                    time.sleep(max(0, due_s - time.monotonic()))
                    self.wfile.write(b"--next\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg))

    with socketserver.TCPServer(("127.0.0.1", 0), Camera) as server:
        Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}/video", began_s


def _follow(dashboard: Dashboard, server: psutil.Process) -> tuple[Followed, float]:
    """Also gives the cores that flickref's processes used, once warm."""
    board = Followed(CROKINOLE)
    used: list[tuple[float, float]] = []
    for _ in range(int(3 * SECONDS / POLL_S)):
        board.see(dashboard.json("/api/boards/1"))
        if board.match["t"] > (SECONDS if used else WARM_S):
            used.append((time.monotonic(), sum(sum(each.cpu_times()[:2]) for each in family(server))))
        if len(used) == 2:
            (began_s, cpu_s), (ended_s, later_cpu_s) = used
            return board, (later_cpu_s - cpu_s) / (ended_s - began_s)
        time.sleep(POLL_S)
    raise RuntimeError("The board did not get through its clip.")


def _skipped_s(board: Followed) -> float:
    offsets_s = [want["t"] - got["t"] for want in shots_of(truth_of(CROKINOLE)) for got in shots_of(board.match)]
    return median([each for each in offsets_s if abs(each) < SAME_SHOT_S] or [0])


def _rows(what: str, board: Followed, cores: float, target: str = "") -> Iterator[Row]:
    right, delays_s = zip(*board.calls(), strict=True)
    unsure = sum(shot["unsure"] for shot in shots_of(board.match))
    yield Row(what, f"{cores:.2f} cores")
    yield Row("  calls right when first shown; unsure", f"{sum(right)} of {len(right)}; {unsure}")
    yield Row(
        "  delay: median, 90th percentile", "{:.2f} s, {:.2f} s".format(*np.nanpercentile(delays_s, (50, 90))), target
    )
