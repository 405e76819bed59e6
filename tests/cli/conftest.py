import logging
import sys
from types import SimpleNamespace

import pytest

from dpbench.cli import main


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder. Any traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("dpbench"), "handlers", [])

    def invoke(*arguments):
        monkeypatch.setattr(sys, "argv", ["dpbench", *map(str, arguments)])
        logging.getLogger("dpbench").handlers.clear()
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return invoke
