import sys

import pytest

from sidu_workbench.cli import main
from tests.tiny_models import SHORT


@pytest.fixture
def sidu(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIDU_WORKSPACE", str(tmp_path / "workspace"))
    (tmp_path / "a.txt").write_text(SHORT)
    (tmp_path / "empty.txt").write_text("")

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["sidu", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        return exit_info.value.code or 0, *capsys.readouterr()

    return run
