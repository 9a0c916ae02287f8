"""run.py and the launchers beside it. Nothing is installed: CI's own first step does that."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

import run
from flickref import dashboard
from flickref.store import Store

ROOT = Path(__file__).parents[1]
posix = pytest.mark.skipif(os.name != "posix", reason="runs a shell script")


@pytest.mark.parametrize(
    ("system", "build", "machine", "macos", "words"),
    [
        ("win32", "win-amd64", "ARM64", "", ""),
        ("win32", "win-arm64", "ARM64", "", "Windows installer (64-bit)"),
        ("win32", "win32", "AMD64", "", "Windows installer (64-bit)"),
        ("darwin", "macosx", "arm64", "13.6", "macOS 14 or later"),
        ("darwin", "macosx", "arm64", "14.0", ""),
        ("darwin", "macosx", "x86_64", "13.6", ""),
        ("darwin", "macosx", "x86_64", "10.15.7", "macOS 12 or later"),
        ("linux", "linux-x86_64", "x86_64", "", ""),
    ],
)
def test_a_system_without_wheels_is_told_what_to_get(monkeypatch, system, build, machine, macos, words):
    monkeypatch.setattr("sys.platform", system)
    monkeypatch.setattr("sysconfig.get_platform", lambda: build)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("platform.mac_ver", lambda: (macos, "", ""))
    assert words in run.what_to_get() if words else not run.what_to_get()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A project in a path with an accent, and a pip that only writes its one library. Gives pip's commands."""
    root, real, commands = tmp_path / "Ádám's games", run.succeeds, []
    root.mkdir()
    (root / "pyproject.toml").touch()
    (root / "product.py").write_text("import library")
    venv.create(root / ".venv", symlinks=os.name == "posix")
    packages = next(root.glob(".venv/**/site-packages"))

    def succeeds(*command, quietly=False):
        if "pip" not in command:
            return real(*command, quietly=quietly)
        if "install" in command:
            commands.append(command)
            if "--force-reinstall" in command or not (packages / "library.py").exists():
                (packages / "library.py").write_text("")
            (packages / "_flickref.pth").write_text(str(root), "utf-8")
        return True

    python = root / run.PYTHON.relative_to(run.ROOT)
    for name, value in {
        "ROOT": root,
        "VENV": root / ".venv",
        "PYTHON": python,
        "LOCK": root / "lock",
        "succeeds": succeeds,
    }.items():
        monkeypatch.setattr(run, name, value)
    return SimpleNamespace(packages=packages, pip_commands=commands)


def test_it_runs_without_a_pth_file_and_installs_only_once(folder):
    run.install(".", "import product")
    run.install(".", "import product")
    assert (len(folder.pip_commands), list(folder.packages.glob("*.pth"))) == (1, [])


def test_a_damaged_install_is_repaired(folder):
    run.install(".", "import product")
    (folder.packages / "library.py").write_text("cut short (")
    run.install(".", "import product")
    assert (folder.packages / "library.py").read_text() == ""


def launch(tmp_path, launcher, python):
    """From a folder whose name has a space, with a run.py that only prints its arguments."""
    folder, programs = tmp_path / "My games", tmp_path / "bin"
    folder.mkdir()
    programs.mkdir()
    for name in ("start-flickref.sh", "Start flickref.command"):
        shutil.copy(ROOT / name, folder)
    (folder / "run.py").write_text("import sys; print(sys.argv[1:])")
    for name, program in {"dirname": shutil.which("dirname"), "python3.12": python}.items():
        if program:
            (programs / name).symlink_to(program)
    command = [folder / launcher, "review", "a b.mp4"]
    return subprocess.run(
        command, env={"PATH": str(programs)}, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


@posix
@pytest.mark.parametrize("launcher", ["start-flickref.sh", "Start flickref.command"])
def test_a_launcher_finds_python_and_passes_its_arguments_on(tmp_path, launcher):
    ended = launch(tmp_path, launcher, os.path.realpath(sys.executable))
    assert (ended.returncode, ended.stdout) == (0, "['review', 'a b.mp4']\n")


@posix
@pytest.mark.parametrize("python", [None, shutil.which("false")], ids=["none", "too old"])
def test_without_python_a_launcher_says_where_to_get_it(tmp_path, python):
    ended = launch(tmp_path, "start-flickref.sh", python)
    assert (ended.returncode, "python.org" in ended.stderr) == (1, True)


def test_a_second_start_opens_the_dashboard_that_is_running(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)

    def start_again(manager, stop):
        monkeypatch.setattr(dashboard, "stay_awake", None)
        with Store(tmp_path) as second:
            dashboard.serve(second, print, [])

    monkeypatch.setattr("flickref.live.manager.list_cameras", list)
    monkeypatch.setattr(dashboard, "stay_awake", start_again)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    with Store(tmp_path) as first:
        dashboard.serve(first, print, [], port=0, page=None)
        assert opened == [first.recall(dashboard.RUNNING_AT)]
    assert opened[0].startswith("http://127.0.0.1:")
