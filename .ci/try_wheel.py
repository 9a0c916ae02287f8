"""Builds the wheel, installs it alone with no compiler, and runs `review` and `demo` from another folder."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FIRST_CALL_S = 120  # generous: this checks that the files are all there, not the speed
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def install() -> Path:
    quietly = ["--quiet", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "wheel", *quietly, "--no-deps", ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)
    [wheel] = Path().glob("flickref-*.whl")
    subprocess.run(["venv/bin/pip", "install", *quietly, "--only-binary", ":all:", wheel], check=True)
    return Path("venv/bin/flickref")


def count_shots(match: dict) -> int:
    return sum(len(each["shots"]) for each in match["rounds"])


def try_review(flickref: Path) -> None:
    samples = sorted(Path("venv").glob("lib/*/site-packages/flickref/samples/*.mp4"))
    assert samples, "the wheel holds no sample"
    for sample in samples:
        shots = count_shots(json.loads(subprocess.check_output([flickref, "review", sample, "--json"])))
        assert shots, f"review found no shot in {sample.name}"
        print(f"review {sample.name}: {shots} shots")


def try_demo(flickref: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([flickref, "demo", "--no-browser", "--port", str(port)]) as demo:
        try:
            wait_for_a_call(f"http://127.0.0.1:{port}", demo)
        finally:
            demo.send_signal(signal.SIGTERM)
    print("demo: served its page, and called a shot")


def wait_for_a_call(site: str, demo: subprocess.Popen) -> None:
    deadline = time.monotonic() + FIRST_CALL_S
    while demo.poll() is None and time.monotonic() < deadline:
        time.sleep(0.5)
        with suppress(OSError), DIRECT.open(f"{site}/api/boards/1", timeout=5) as reply:
            if count_shots(json.load(reply)):
                assert b"<html" in DIRECT.open(site, timeout=5).read()
                return
    raise AssertionError("the demo called no shot")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["FLICKREF_DATA"] = str(Path(folder, "data"))
        command = install()
        try_review(command)
        try_demo(command)
