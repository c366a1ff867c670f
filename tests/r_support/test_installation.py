import os
import shlex
import shutil
import subprocess
import tomllib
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


def test_a_broken_rpy2_is_named_with_what_the_extra_installs(tmp_path, monkeypatch):
    (tmp_path / "_rinterface_cffi_abi.py").write_text("raise ImportError('no _cffi_backend')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    problem = check_r().problem
    assert "cannot be imported: no _cffi_backend" in problem
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert problem.endswith(shlex.join(project["optional-dependencies"]["r"]))


@pytest.mark.parametrize(
    ("library", "cause"), [(None, "not built as a shared library"), ("libR.so", "cannot load")]
)
def test_an_r_that_cannot_be_embedded_is_named(tmp_path, library, cause):
    """The launcher of this R leads to a home folder with no usable library."""
    for folder in ("bin", "lib"):
        (tmp_path / folder).mkdir()
    (tmp_path / "bin/Rscript").symlink_to(shutil.which("Rscript"))
    (tmp_path / "bin/R").write_text(f'#!/bin/sh\nshift; R_HOME="{tmp_path}" exec "$@"\n')
    (tmp_path / "bin/R").chmod(0o755)
    if library:
        (tmp_path / "lib" / library).write_text("not a library")
    problem = check_r(str(tmp_path)).problem
    assert (cause in problem, "rpy2" in problem.replace(str(tmp_path), "")) == (True, False)


def test_a_failing_profile_is_not_put_down_to_tracing(tmp_path, monkeypatch):
    (tmp_path / ".Rprofile").write_text("library(absentpackage)\n")
    monkeypatch.chdir(tmp_path)
    problem = check_r().problem
    assert problem.startswith("R fails as it starts, under Rscript too")
    assert "absentpackage" in problem


def test_the_checkup_finds_the_user_s_library(tmp_path, monkeypatch):
    monkeypatch.setenv("R_LIBS_USER", str(tmp_path))
    found = check_r()
    assert (found.problem, found.version[:2]) == (None, "4.")
    assert str(tmp_path) in found.libraries


def test_a_project_s_profile_runs_first_as_renv_needs(tmp_path):
    (tmp_path / ".Rprofile").write_text(".libPaths('.'); cat(interactive(), '')\n")
    assert traced(tmp_path, "cat(.libPaths()[1])").stdout == f"FALSE {tmp_path}"
