"""A traced script behaves as it does without us."""

import pytest

from support.tracing import PYTHONS, assert_undisturbed, trace_in


@pytest.mark.parametrize("python", PYTHONS)
def test_warnings_lifetimes_and_the_traceback(tmp_path, python):
    run = assert_undisturbed(
        tmp_path,
        '''
        """The docstring."""
        from __future__ import annotations
        import gc, weakref
        import numpy as np, pandas as pd
        "not the docstring"
        def fresh() -> undefined: return pd.DataFrame({"a": [1.0, None, 3], "b": list("xyz")})
        df = fresh()
        df["a"][0] = 5
        df[df.a > 1]["b"] = "w"
        df["a"].fillna(0, inplace=True)
        df[["a"]].update(df)
        fresh()["c"] = 1
        part = df[df.a > 1]
        part["c"] = 1
        def narrowed(floor):
            df = fresh()
            gone = weakref.ref(df)
            df = df[df.a > floor]
            df["c"] = 1
            print(gone() is None, df.query("a > @floor").shape, sorted(locals()))
        gc.disable()
        narrowed(0)
        kept = weakref.ref(part := fresh().dropna())
        del part
        np.random.seed(3)
        print(kept(), df.sample(2), np.random.rand(), __doc__, list(globals()), 1 is 1)
        def fail(d):
            try:
                return d.head(2).loc[:, "é"].sum() + 1
            except KeyError as error:
                raise ValueError("no such column") from error
        df.pipe(fail)
        ''',
        python,
    )
    assert run.end.failure.message == "ValueError: no such column"
    assert run.end.failure.place.line == 31
    assert run.steps[-1].site.span.text == "d.head(2)"


def test_the_main_module_arguments_and_surroundings(tmp_path):
    (tmp_path / "copy.py").write_text("print('my own copy')\n")
    code = """
        import sys, os, atexit, builtins, copy, pickle, threading, time
        class Thing: pass
        print(__name__, __file__, __spec__, __package__, sys.argv, sys.path, os.getcwd())
        print(sorted(os.environ), dir(builtins), type(pickle.loads(pickle.dumps(Thing()))))
        atexit.register(print, "at exit")
        threading.Thread(target=lambda: (time.sleep(0.05), print("late"))).start()
        sys.exit("enough")
    """
    run = assert_undisturbed(tmp_path, code, arguments=["--flag", "two words"])
    assert (run.end.status, run.end.failure.message) == (1, "enough")


def test_every_kind_of_syntax_still_runs(tmp_path):
    code = """
        import asyncio, dataclasses, enum
        @dataclasses.dataclass
        class Point:
            x: int = abs(-1)
            names = [str(n) for n in range(2)]
            def __secret(self): return self.x
            def shown(self): return f"{self.__secret()=:>{self.x + 3}} {super().__repr__()[:1]}"
        class Odd(type):
            def __eq__(cls, other): return True
        odd = Odd("Unhashable", (), {})(); print(bool(odd))
        class Colour(enum.Enum):
            RED = int("1")
        def echo():
            got = [(yield len("a")), (yield from iter([2]))]
            print(got)
        async def later(): return [await asyncio.sleep(0, n) for n in range(2)]
        a = b = {"k": [1, 2]}
        a["k"][0], *a["rest"] = b["k"][::-1]
        del a["k"][0], (b["rest"])
        a["k"] += [(c := len(a))]
        total = 0
        for n in range(1000):
            total += max(n, 3) if n % 2 else -n
        match Point():
            case Point(x=1) if total > c: print(Point().shown(), Colour(1), list(echo()))
        print(asyncio.run(later()), a, total, (lambda *k, n=len(a): k + (n,))(1))
    """
    assert assert_undisturbed(tmp_path, code).end.status == 0


def test_own_modules_are_traced_with_their_file_and_line(tmp_path):
    (tmp_path / "tidy").mkdir()
    (tmp_path / "tidy" / "rows.py").write_text("\ndef first(d):\n    return d.head(1)\n")
    (tmp_path / "broken.py").write_text("x = (\n")
    code = """
        import pandas as pd
        from tidy.rows import first
        first(pd.DataFrame({"a": [1, 2]}))
        import broken
    """
    run = assert_undisturbed(tmp_path, code)
    step = run.steps[-1]
    assert str(step.site.span.place) == f"{tmp_path}/tidy/rows.py:3"
    assert [caller.span.place.line for caller in step.callers] == [3]
    assert run.end.failure.message.startswith("SyntaxError")


def test_child_processes_run_and_are_not_traced(tmp_path):
    code = """
        import multiprocessing, os, pickle, sys
        import pandas as pd
        def rows(n): return len(pd.DataFrame({"a": range(n)}).head(2))
        if __name__ == "__main__":
            for method in ("fork", "spawn"):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.map(rows, [1, 5]), flush=True)
            print(all(not c.warm for c in pickle.loads(pickle.dumps(
                [c for c in rows.__code__.co_consts if hasattr(c, "warm")]))))
            df = pd.DataFrame({"b": [1]})
    """
    run = trace_in(tmp_path, code)
    assert run.stdout == "[1, 2]\n[1, 2]\nTrue\n"
    assert [step.site.target for step in run.steps] == ["df"]


def test_code_that_saw_no_table_for_long_is_watched_again(tmp_path):
    code = """
        import pandas as pd
        def copied(thing): return thing.copy()
        for n in range(1000): copied([n])
        copied(pd.DataFrame({"a": [1]}))
    """
    assert trace_in(tmp_path, code).steps[-1].site.span.text == "thing.copy()"
