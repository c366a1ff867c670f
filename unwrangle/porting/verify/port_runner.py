"""The process in which a port runs for its check, under a guard.

Each step's result is compared with R's as it is made. Where it differs, or is random, R's table
takes its place, so that the steps after it are still checked.
"""

from __future__ import annotations

import ast
import builtins
import importlib.util
import os
import pickle
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from unwrangle.core.bounds import Exceeded, bounded
from unwrangle.emit.givens import Givens
from unwrangle.emit.runtime.values import vector
from unwrangle.plan.expression import Given
from unwrangle.plan.operation import ROW_NAMES
from unwrangle.porting.translate.marks import NEVER, PROBE_FILE, STATEMENT, STEP
from unwrangle.porting.verify.agreement import file_difference, frame_difference, result_difference
from unwrangle.porting.verify.expectations import Check, Expected, Job
from unwrangle.tracer.worker.limits import EXAMINED_PASSES
from unwrangle.tracer.worker.link import Link


class _Tapped(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not (isinstance(node.func, ast.Attribute) and node.func.attr == STEP):
            return node
        later = ast.Lambda(ast.arguments([], [], None, [], [], None, []), node.func.value)
        return ast.Call(ast.Name(STEP, ast.Load()), [*node.args, later], [])


def _described(error: BaseException) -> str:
    if isinstance(error, Exceeded):
        return f"it was not checked, since pandas {error}"
    return f"pandas raises {type(error).__name__}: {str(error)[:200]}"


def _stamp(path: str) -> int | None:
    return os.stat(path).st_ctime_ns if os.path.isfile(path) else None


def _in_pandas(value: Any, has_row_names: bool = False) -> Any:
    if isinstance(value, list | dict):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        converted = {key: _in_pandas(item, has_row_names) for key, item in items}
        return converted if isinstance(value, dict) else list(converted.values())
    if value is None:
        return None
    givens = Givens()
    made = givens.evaluate(givens.variable(Given("", value)).text)
    if not isinstance(made, pd.DataFrame):
        return made
    if has_row_names and ROW_NAMES not in made:
        numbers = (
            range(1, len(made) + 1) if value.row_numbers is None else value.row_numbers.to_pylist()
        )
        made.insert(0, ROW_NAMES, vector(numbers, "Int64"))
    return made.copy() if has_row_names else made.drop(columns=ROW_NAMES, errors="ignore").copy()


def _in_shape(value: Any, shape: str) -> Any:
    if shape in ("vector", "column"):
        return vector(value)
    if shape == "list" and not isinstance(value, list):
        return list(vector(value))
    return pd.NA if value is None else value


class Checker:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._stamps = {ours: _stamp(ours) for ours, _ in job.files.values()}
        self._given_up: dict[int, Exceeded] = {}
        self.faults: dict[int, str] = {}
        """By the number of the step."""
        self.broken: dict[int, str] = {}
        """By the number of the statement."""
        self.probed: dict[int, int] = defaultdict(int)
        self.reached: dict[int, int] = defaultdict(int)
        """How many of R's passes through each site the port has met."""
        self.scopes: dict[int, dict[str, Any]] = {}
        self.unlike: list[int] = []
        """The random steps whose draws were not R's."""
        self.statement = -1
        self.is_watching = True
        self.is_incomplete = False

    def begin(self, number: int) -> None:
        if number == NEVER:
            raise NotImplementedError("R code with effects runs only once")
        self.statement = number

    def step(self, number: int, compute: Callable[[], Any]) -> Any:
        if not self.is_watching:
            return compute()
        check, statement = self.job.checks[number], self.statement
        result = None
        error: Exception | None = self._given_up.get(number)
        try:
            result = None if error else bounded(compute, self.job.cells)
        except Exceeded as exceeded:
            error = self._given_up[number] = exceeded
        except Exception as raised:
            error = raised
        self.statement = statement
        passes, place = self.job.passes[check.site], self.reached[check.site]
        if number not in self.scopes or check.unreproducible:
            self.scopes[number] = _scope_of(compute, check)
        if place < len(passes):
            expected = passes[place]
            fault = self._fault(number, expected, result, error)
            may_be_another = check.is_repeated and place >= EXAMINED_PASSES
            is_again = (
                place
                and fault
                and not error
                and not self._fault(number, passes[place - 1], result, None)
            )
            if not (fault and (may_be_another or is_again)):
                self.reached[check.site] += 1
                if fault:
                    self.faults.setdefault(number, fault)
                if expected.by_chance and (error or result_difference(expected.outputs, result)):
                    self.unlike.append(number)
                if fault or error or expected.by_chance or check.unreproducible:
                    return self._theirs(check, expected, result)
        if error:
            if check.is_repeated and not check.is_stub:
                self.faults.setdefault(number, _described(error))
            raise error
        return result

    def _fault(
        self, number: int, expected: Expected, result: Any, error: Exception | None
    ) -> str | None:
        check = self.job.checks[number]
        if check.is_stub and isinstance(error, NotImplementedError | NameError):
            return None
        if check.unreproducible and check.code:
            return self.alone(number, expected, check.unreproducible)
        if error:
            return _described(error)
        if not expected.outputs:
            return None
        return result_difference(expected.outputs, result, values=not expected.by_chance)

    def _theirs(self, check: Check, expected: Expected, result: Any) -> Any:
        """R's result, in the form of the port's."""
        tables = [
            _in_pandas(table, check.gives_index)
            for table in expected.outputs or expected.inputs[:1]
        ]
        if check.shape == "dict":
            # The names of R's list are seen only where a later step takes it.
            value = (
                v for passes in self.job.passes.values() for p in passes for v in p.values.values()
            )
            lists = (
                v for v in value if isinstance(v, dict) and tuple(v.values()) == expected.outputs
            )
            is_whole = isinstance(result, dict) and len(result) == len(tables)
            keys = next(lists, result if is_whole else range(len(tables)))
            return dict(zip(keys, tables, strict=True))
        return tables if check.shape == "list" else tables[0] if tables else None

    def alone(
        self, number: int, expected: Expected, unreproducible: Any = (), row_names: bool = True
    ) -> str | None:
        """Runs one step on R's tables."""
        check = self.job.checks[number]
        if number in self._given_up:
            return _described(self._given_up[number])
        scope = {**vars(sys.modules["__port__"]), **self.scopes.get(number, {})}
        watching, self.is_watching = self.is_watching, False
        try:
            for name, reference in check.tables.items():
                value = _in_pandas(expected.values.get(reference), name in check.has_row_names)
                scope[name] = pd.DataFrame() if value is None else value
            for name, (reference, shape) in check.variables.items():
                if (name in unreproducible or name not in scope) and reference in expected.values:
                    scope[name] = _in_shape(_in_pandas(expected.values[reference]), shape)
            with tempfile.TemporaryDirectory() as folder:
                name = os.path.basename(expected.file or "saved")
                scope[PROBE_FILE] = os.path.join(folder, name)
                result = bounded(lambda: eval(check.code, scope), self.job.cells)
                if expected.file and not name.lower().endswith((".rds", ".parquet")):
                    return file_difference(name, Path(expected.file), Path(folder, name))
        except Exception as error:
            if isinstance(error, Exceeded):
                self._given_up[number] = error
            return _described(error)
        finally:
            self.is_watching = watching
        how = {"values": not expected.by_chance, "row_names": row_names}
        return result_difference(expected.outputs, result, **how) if expected.outputs else None

    def run(self, name: str, path: str) -> ModuleType:
        """The script goes on after a top-level statement that fails."""
        tree = ast.fix_missing_locations(_Tapped().visit(ast.parse(self.job.sources[name])))
        module = sys.modules[name or "__port__"] = ModuleType(name or "__main__")
        module.__file__ = path
        for node in tree.body:
            try:
                exec(compile(ast.Module([node], []), path, "exec"), vars(module))
            except SystemExit:
                break
            except Exception as error:
                self.is_incomplete = True
                if not isinstance(error, NotImplementedError):
                    self.broken.setdefault(self.statement, _described(error))
        return module

    def find_spec(self, name: str, *_: object) -> Any:
        return importlib.util.spec_from_loader(name, self) if name in self.job.sources else None  # type: ignore[arg-type]

    def create_module(self, spec: Any) -> ModuleType:
        return self.run(spec.name, os.path.join(self.job.home, f"{spec.name}.py"))

    def exec_module(self, module: ModuleType) -> None:
        pass

    def endings(self, module: ModuleType) -> list[str]:
        """How the top-level tables and the files are not R's."""
        found = []
        for name, table in self.job.tables.items():
            frame = getattr(module, name, None)
            if frame is None:
                found.append(f"The port does not make the table {name}.")
                continue
            is_indexed = isinstance(frame, pd.DataFrame) and frame.index.name == ROW_NAMES
            if difference := frame_difference(table, frame.reset_index() if is_indexed else frame):
                found.append(f"At the end, in the table {name}, {difference}.")
        return found

    def written(self) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for shown, (ours, theirs) in self.job.files.items():
            if _stamp(ours) in (None, self._stamps[ours]):
                found[shown] = f"the port does not write {shown}"
            else:
                found[shown] = file_difference(shown, Path(theirs), Path(ours))
        return found

    def afterwards(self) -> None:
        """The passes that the port did not reach, and the probes."""
        for number, check in self.job.checks.items():
            if not check.code or check.has_effects or number in self._given_up:
                continue
            passes = self.job.passes[check.site]
            left = (
                [check.rehearsal]
                if check.rehearsal
                else [p for p in passes[self.reached[check.site] :] if p.number in check.serves]
            )
            for expected in left:
                if fault := self.alone(
                    number, expected, () if check.rehearsal else check.variables
                ):
                    self.faults.setdefault(number, fault)
            for label, expected in check.probes if number not in self.faults else ():
                if fault := self.alone(
                    number,
                    expected,
                    check.variables if check.is_varied else check.unreproducible,
                    row_names=False,
                ):
                    self.faults[number] = f"on a copy of its input with {label}, {fault}"
                    break
                self.probed[number] += 1


def _scope_of(compute: Callable[[], Any], check: Check) -> dict[str, Any]:
    """The variables that the step saw."""
    scope = dict(compute.__globals__)
    for name, cell in zip(compute.__code__.co_freevars, compute.__closure__ or (), strict=True):
        try:
            scope[name] = cell.cell_contents
        except ValueError:
            continue
    tree = ast.parse(check.code or "None")
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return {n: v.copy() if isinstance(v, list | dict) else v for n, v in scope.items() if n in used}


def main() -> None:
    link = Link.from_environment()
    quiet = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):
        os.dup2(quiet, stream)
    job: Job = pickle.loads(Path(link.receive()).read_bytes())
    checker = Checker(job)
    vars(builtins).update({STEP: checker.step, STATEMENT: checker.begin})
    sys.meta_path.insert(0, checker)
    sys.argv = ["port.py", *job.arguments]
    warnings.simplefilter("ignore")
    module = checker.run("", os.path.join(job.home, "port.py"))
    outcome = {
        "endings": checker.endings(module),
        "files": checker.written(),
        "incomplete": checker.is_incomplete,
    }
    checker.afterwards()
    outcome |= {
        "faults": checker.faults,
        "unlike": checker.unlike,
        "broken": checker.broken,
        "probed": checker.probed,
        "reached": checker.reached,
    }
    link.send(outcome)


if __name__ == "__main__":
    main()
