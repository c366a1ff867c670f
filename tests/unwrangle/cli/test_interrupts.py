import subprocess
import sys

SWALLOWED = """
import signal, time
from unwrangle.cli.interrupts import interruptible
try:
    with interruptible():
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            print("swallowed")
        time.sleep(60)
        print("went on")
except KeyboardInterrupt:
    print("stopped")
"""


def test_an_interrupt_that_is_swallowed_comes_again():
    said = subprocess.check_output([sys.executable, "-c", SWALLOWED], text=True)
    assert said.split() == ["swallowed", "stopped"]


def ending_of(work):
    code = f"""if True:
        import contextlib, signal, time
        from unwrangle.cli.interrupts import interruptible
        with contextlib.suppress(KeyboardInterrupt), interruptible():
            {work}
            print("went on")
    """
    done = subprocess.run([sys.executable, "-c", code], text=True, capture_output=True, check=False)
    return done.returncode, done.stdout + done.stderr


def test_an_interrupt_is_heeded_while_an_error_is_handled():
    work = """try:
                raise ValueError
            except ValueError:
                signal.raise_signal(signal.SIGTERM)"""
    assert ending_of(work) == (0, "")


def test_work_that_drops_every_interrupt_is_ended():
    work = """for _ in range(60):
                with contextlib.suppress(KeyboardInterrupt):
                    signal.raise_signal(signal.SIGTERM)"""
    assert ending_of(work) == (130, "")


def test_an_interrupt_inside_generated_code_leaves_the_exit_status_to_us(tmp_path):
    (tmp_path / "program.py").write_text(
        "import contextlib\n"
        "from unwrangle.cli.interrupts import interruptible\n"
        "with contextlib.suppress(KeyboardInterrupt), interruptible():\n"
        "    exec('import signal; signal.raise_signal(signal.SIGTERM)')\n"
        "raise SystemExit(130)"
    )
    done = subprocess.run([sys.executable, "-m", "program"], cwd=tmp_path, check=False)
    assert done.returncode == 130
