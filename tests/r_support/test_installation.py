import shutil
import subprocess
from pathlib import Path

import pytest

from support.r_tracing import traced
from unwrangle.core.errors import Refusal
from unwrangle.r_support.checkup import check_r
from unwrangle.r_support.installation import find_rscript


def test_r_may_be_named_in_three_ways():
    home = subprocess.run(["R", "RHOME"], capture_output=True, text=True, check=True).stdout.strip()
    for named in (shutil.which("R"), shutil.which("Rscript"), home):
        assert Path(find_rscript(named)).name == "Rscript"


@pytest.mark.parametrize("named", ["/no/such/R", "sh", "/dev"])
def test_anything_else_is_refused(named):
    with pytest.raises(Refusal, match="is not R"):
        find_rscript(named)


def test_without_r_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.prefix", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)
    assert "Install R 4.2 or later" in check_r().problem


def test_an_rpy2_that_does_not_fit_is_named(tmp_path, monkeypatch):
    (tmp_path / "rpy2.py").write_text("raise ImportError('symbol R_getVar not found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "does not fit" in check_r().problem


def test_the_checkup_finds_the_user_s_library(tmp_path, monkeypatch):
    monkeypatch.setenv("R_LIBS_USER", str(tmp_path))
    found = check_r()
    assert (found.problem, found.version[:2]) == (None, "4.")
    assert str(tmp_path) in found.libraries


def test_a_project_s_profile_runs_first_as_renv_needs(tmp_path):
    (tmp_path / ".Rprofile").write_text(".libPaths('.'); cat(interactive(), '')\n")
    assert traced(tmp_path, "cat(.libPaths()[1])").stdout == f"FALSE {tmp_path}"
