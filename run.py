"""Runs flickref from this folder on a machine that has only Python.

    python run.py demo      or any other flickref command, with its options
    python run.py test      the tests; further arguments go to pytest

The first run installs what is needed into .venv, here. Later runs need no network.
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("flickref needs Python 3.11 or later. Install it from python.org, and run this again.")
    arguments = sys.argv[1:]
    testing = arguments[:1] == ["test"]
    try:
        install(".[dev]" if testing else ".")
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to finish installing.")
    if testing:
        os.chdir(ROOT)
        return become([str(PYTHON), "-m", "pytest", *arguments[1:]])
    return become([str(PYTHON), "-P", "-m", "flickref", *arguments])


def install(target: str) -> None:
    """Does nothing once it has succeeded, until the dependencies change or the folder moves."""
    mark = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT) + target.encode()).hexdigest()
    done = VENV / f"installed-{mark[:12]}"
    if done.exists() and PYTHON.exists():
        return
    print(f"Installing into {VENV}. This takes a minute or two, once.", file=sys.stderr)
    usable = PYTHON.exists() and succeeds(PYTHON, "-c", "import pip")
    if not usable and not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit("Python could not make an environment. On Debian or Ubuntu, first run: sudo apt install python3-venv")
    quietly = ["--quiet", "--disable-pip-version-check"]
    if not succeeds(PYTHON, "-m", "pip", "install", *quietly, "--prefer-binary", "--editable", target):
        sys.exit("The libraries could not be installed; the reason is above. The first run needs the internet.")
    done.touch()


def succeeds(*command: object) -> bool:
    # Standard output stays clean for the command's own JSON.
    return subprocess.call([str(part) for part in command], cwd=ROOT, stdout=sys.stderr) == 0


def become(command: "list[str]") -> int:
    """Hand over to the command, so that Ctrl-C and the exit status are its own."""
    if os.name != "nt":
        os.execv(command[0], command)
    child = subprocess.Popen(command)  # Windows has no true exec
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return child.wait()


if __name__ == "__main__":
    sys.exit(main())
