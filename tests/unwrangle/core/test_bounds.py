"""Work that would not end, or would fill the memory, is stopped on any thread."""

import contextlib
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from unwrangle.core import bounds
from unwrangle.core.bounds import Exceeded, bounded


@pytest.fixture(params=["main thread", "another thread"])
def call(request, monkeypatch):
    monkeypatch.setattr(bounds, "BASE_SECONDS", 0.1)
    monkeypatch.setattr(bounds, "BASE_BYTES", 50_000_000)
    if request.param == "main thread":
        yield bounded
    else:
        with ThreadPoolExecutor(1) as pool:
            yield lambda *given, **named: pool.submit(bounded, *given, **named).result()


def spin(seconds=float("inf")):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        with contextlib.suppress(Exception):
            sum(range(1000))
    return "done"


def test_endless_work_is_stopped_and_the_next_is_not(call):
    with pytest.raises(Exceeded, match="CPU time"):
        call(spin, 0)
    assert call(lambda: 7, 0) == 7


def test_the_bound_grows_with_the_data(call):
    assert call(lambda: spin(0.25), 1_000_000) == "done"


def test_waiting_is_not_counted(call):
    assert call(lambda: time.sleep(0.3), 0) is None


def test_a_backtracking_pattern_is_stopped(call):
    with pytest.raises(Exceeded, match="CPU time"):
        call(lambda: re.match("(a+)+b", "a" * 80), 0, patterns=["(a+)+b"])
    assert call(lambda: re.match("(a+)+b", "aab")[1], 0, patterns=["(a+)+b"]) == "aa"


def test_growing_memory_is_stopped(call, monkeypatch):
    monkeypatch.setattr(bounds, "BASE_SECONDS", 60)

    def hoard():
        return [(np.ones(250_000), spin(0.002)) for _ in range(300)]

    with pytest.raises(Exceeded, match="memory"):
        call(hoard, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_one_huge_request_is_refused_and_the_limit_is_lifted_again():
    code = """if True:
        import numpy, pytest
        from unwrangle.core.bounds import Exceeded, bounded
        with pytest.raises(Exceeded, match="memory"):
            bounded(lambda: numpy.empty(2_500_000_000, "int8"), 0)
        assert len(numpy.empty(2_500_000_000, "int8"))
    """
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_work_goes_on_past_an_inner_bound(call):
    def outer():
        with pytest.raises(Exceeded):
            bounded(spin, 0)
        return "went on"

    assert call(outer, 10**7) == "went on"


def test_an_outer_bound_holds_inside_a_wider_one(call):
    def outer():
        with contextlib.suppress(Exceeded):
            bounded(spin, 10**9)

    with pytest.raises(Exceeded):
        call(outer, 0)


def test_a_stop_that_is_swallowed_comes_again(call):
    def stubborn():
        with contextlib.suppress(BaseException):
            spin()
        spin()

    with pytest.raises(Exceeded):
        call(stubborn, 0)
