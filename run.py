"""Runs flickref from this folder on a machine that has only Python. The launchers beside it call it.

    python run.py           starts the dashboard, as `watch` does
    python run.py demo      or any other flickref command, with its options
    python run.py test      the tests; further arguments go to pytest

The first run installs what is needed into .venv, here. Later runs need no network.
"""

import hashlib
import os
import platform
import signal
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / ".install-lock"
OLDEST_PYTHON = (3, 11)
OLDEST_MACOS = {"arm64": 14, "x86_64": 12}  # for which PyAV and OpenCV have wheels
LONGEST_INSTALL_S = 3600
# What must load for the install to count as sound. Only a dashboard runs long enough to be worth loading it all for.
QUICK_CHECK = "import av, cv2, PIL.Image"
FULL_CHECK = "import flickref.dashboard, cryptography.x509, scipy.optimize"
CHECKS = {"watch": FULL_CHECK, "demo": FULL_CHECK}


def main() -> int:
    reason = what_to_get()
    if reason:
        sys.exit(reason)
    arguments = sys.argv[1:] or ["watch"]
    testing = arguments[0] == "test"
    try:
        install(".[dev]" if testing else ".", CHECKS.get(arguments[0], QUICK_CHECK))
    except KeyboardInterrupt:
        sys.exit("Stopped. Start flickref again to finish installing.")
    if testing:
        os.chdir(ROOT)
        return become([str(PYTHON), "-m", "pytest", *arguments[1:]])
    return become([*python_running("from flickref.cli import main; sys.exit(main())"), *arguments])


def what_to_get() -> str:
    """Why this system can't run flickref, or "" if it can."""
    if sys.version_info < OLDEST_PYTHON:
        return "flickref needs Python 3.11 or later. Install it from python.org/downloads, and start flickref again."
    if sys.platform == "win32" and sysconfig.get_platform() != "win-amd64":
        return (
            "flickref's camera library does not work with an ARM64 or 32-bit Python. Uninstall this Python, install "
            'the "Windows installer (64-bit)" from python.org/downloads/windows, and start flickref again. '
            "Windows 11 on ARM can run that one too."
        )
    # A Python that was built for old systems is told that every newer one is 10.16.
    release, oldest = platform.mac_ver()[0], OLDEST_MACOS.get(platform.machine(), 0)
    if release and not release.startswith("10.16") and int(release.split(".")[0]) < oldest:
        return f"On this Mac, flickref's video libraries need macOS {oldest} or later. Run Software Update first."
    return ""


def install(target: str, check: str) -> None:
    """Installs the libraries, unless that is done and the Python statement `check` runs with them.

    It is done again when the dependencies change or the folder moves.
    """
    mark = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT) + target.encode()).hexdigest()
    done = VENV / f"installed-{mark[:12]}"

    def works(quietly: bool = True) -> bool:
        return succeeds(*python_running(check), quietly=quietly)

    if done.exists() and works():
        return
    if done.exists():
        say("flickref's libraries are damaged, so it is fetching them again, from the internet.")
    else:
        say("flickref is installing what it needs, from the internet. This takes a few minutes, once.")
    with closing(lock_folder()):
        if done.exists() and works():  # another start has done it meanwhile
            return
        damaged = done.exists()
        fetch_libraries(target, afresh=damaged)
        if not damaged and not works():  # pip passes over a library that is damaged
            fetch_libraries(target, afresh=True)
        done.touch()
        if not works(quietly=False):
            sys.exit(
                "The libraries are installed, but don't load; the reason is above. On Windows, install Microsoft's "
                f"Visual C++ Redistributable. Otherwise delete the folder {VENV}, and start flickref again."
            )


def fetch_libraries(target: str, afresh: bool) -> None:
    """With `afresh`, those that are there already are replaced, once their successors have been downloaded."""
    say(f"1 of 2: making a place for it, in {VENV}")
    usable = succeeds(PYTHON, "-m", "pip", "--version", quietly=True)
    if not usable and not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit("Python could not make an environment. On Debian or Ubuntu, run: sudo apt install python3-venv")
    say("2 of 2: fetching the libraries")
    options = ["--disable-pip-version-check", "--only-binary", ":all:", *([] if sys.stderr.isatty() else ["-q"])]
    if afresh:
        options.append("--force-reinstall")
    if not succeeds(PYTHON, "-m", "pip", "install", *options, "--editable", target):
        sys.exit(
            "The libraries could not be installed; the reason is above. This needs the internet. If that works, "
            f"they may not be ready for this Python: install Python 3.13 instead, delete the folder {VENV}, and "
            "start flickref again."
        )
    # Python 3.11 reads a .pth file in the system's code page, and may not start at all if it can't.
    if not str(ROOT).isascii():
        for pointer in VENV.glob("**/site-packages/*flickref*.pth"):
            pointer.unlink()


def python_running(statement: str) -> "list[str]":
    """The command that runs a statement in .venv, with this folder on the path.

    The editable install's .pth file would put it there too, but Python skips one that macOS has marked as hidden.
    """
    return [str(PYTHON), "-P", "-c", f"import sys; sys.path.insert(0, {str(ROOT)!a}); {statement}"]


def lock_folder() -> sqlite3.Connection:
    """Makes a second double click wait for the first. SQLite's lock works on every system, and a kill frees it."""
    try:
        lock = sqlite3.connect(LOCK, timeout=LONGEST_INSTALL_S)
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        sys.exit(f"flickref can't write in {ROOT}. Move the folder to your Documents, and start it from there.")
    return lock


def say(words: str) -> None:
    print(words, file=sys.stderr)  # standard output stays clean for the command's own JSON


def succeeds(*command: object, quietly: bool = False) -> bool:
    output = subprocess.DEVNULL if quietly else sys.stderr
    try:
        return subprocess.call([str(part) for part in command], cwd=ROOT, stdout=output, stderr=output) == 0
    except OSError:  # there is no .venv yet, or the Python that it was made from has gone
        return False


def become(command: "list[str]") -> int:
    """Hand over to the command, so that Ctrl-C and the exit status are its own."""
    if os.name != "nt":
        os.execv(command[0], command)
    child = subprocess.Popen(command)  # Windows has no true exec
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return child.wait()


if __name__ == "__main__":
    sys.exit(main())
