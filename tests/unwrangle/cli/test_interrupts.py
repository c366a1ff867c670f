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
