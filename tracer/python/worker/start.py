"""The worker's entry point: `python start.py SCRIPT ARGUMENTS...`."""

import os
import sys


def main() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    if sys.version_info < (3, 8):  # noqa: UP036
        sys.exit("unwrangle needs Python 3.8 or later to run a script.")
    on_path = bool(sys.path) and os.path.realpath(sys.path[0]) == os.path.realpath(folder)
    if on_path:
        del sys.path[0]
    loaded = set(sys.modules)
    # Under a name of its own, since this Python need not have unwrangle.
    package = sys.modules["_unwrangle"] = type(sys)("_unwrangle")
    package.__path__ = [os.path.dirname(os.path.dirname(folder))]
    __import__("_unwrangle.python.worker.running").python.worker.running.run(loaded, on_path)


if __name__ == "__main__":
    main()
