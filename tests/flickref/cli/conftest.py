import os
from types import SimpleNamespace

import pytest

from flickref.cli.runner import main


@pytest.fixture
def flickref(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {**os.environ, "FLICKREF_DATA": str(tmp_path / "data"), "FLICKREF_DEBUG": ""})

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, last_line=(err.splitlines() or [""])[-1])

    return run
