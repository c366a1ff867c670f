import subprocess
import sys

from support.running import command


def test_it_names_what_it_found(tmp_path):
    done = command("doctor", cwd=tmp_path)
    said = " ".join(done.stdout.split())
    assert done.returncode == 0
    assert "✓ Python 3." in said and "with pandas 3." in said and "✓ R " in said


def test_it_says_how_to_mend_what_is_missing(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    done = command("doctor", "--python", tmp_path / "bare/bin/python", "--r", "none", cwd=tmp_path)
    said = " ".join(done.stdout.split())
    assert done.returncode == 2
    assert "Install pandas" in said and "none is not R" in said
