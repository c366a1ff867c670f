"""The idioms, filled in and run through the real tracers."""

from __future__ import annotations

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from corpus.idioms import Idiom
from corpus.scripts import write_batch
from corpus.tables import VARIANTS, Filling
from unwrangle.api.languages import start_trace
from unwrangle.core.event import Finished, RunOptions, StepRan
from unwrangle.tracer.documents import read_script

ROOT = Path(__file__).parent.parent
LEGACY_PYTHON = os.environ.get("LEGACY_PYTHON", str(ROOT / ".conda/pandas1/bin/python"))
_BATCH = 700


class Example(NamedTuple):
    idiom: Idiom
    variant: int
    ran: StepRan
    """The labelled step."""

    @property
    def filling(self) -> Filling:
        return Filling(self.idiom, self.variant)


def trace_examples(cases: Iterable[tuple[Idiom, int]]) -> Iterator[Example]:
    """The variants of idioms that give a step. One that fails to run is an error."""
    batches: dict[str, list[Filling]] = {}
    for idiom, variant in cases:
        batches.setdefault(idiom.dialect, []).append(Filling(idiom, variant))
    for dialect, fillings in batches.items():
        yield from _trace_batch(dialect, fillings)


def _trace_batch(dialect: str, fillings: Sequence[Filling]) -> list[Example]:
    with tempfile.TemporaryDirectory() as folder:
        batch = write_batch(fillings, dialect, Path(folder))
        python = LEGACY_PYTHON if dialect == "pandas 1.5" else None
        log = Path(folder, "log")
        with log.open("wb") as file:
            quiet = file.fileno()
            options = RunOptions(python=python, cwd=Path(folder), stdout=quiet, stderr=quiet)
            with start_trace(read_script(batch.path), options) as trace:
                events = list(trace)
        said = log.read_text("utf-8", "replace")[-500:]
    finished = events[-1]
    if isinstance(finished, Finished) and (failure := finished.failure):
        filling = batch.fillings.get(failure.place.line if failure.place else 0)
        raise RuntimeError(f"{filling.idiom if filling else dialect}: {failure.message}\n{said}")
    last = {e.site.span.place.line: e for e in events if isinstance(e, StepRan) and not e.callers}
    return [
        Example(filling.idiom, filling.variant, last[line])
        for line, filling in batch.fillings.items()
        if line in last
    ]


def _trace_all(cases: list[tuple[Idiom, int]]) -> list[Example]:
    return list(trace_examples(cases))


def load_examples(idioms: Iterable[Idiom], cache: Path | None = None) -> list[Example]:
    """Each idiom on every subject. With a cache, only what it lacks is traced."""
    known: dict[tuple[Idiom, int], Example] = {}
    if cache and cache.exists():
        # The cache is this function's own file, named by the developer.
        known = pickle.loads(cache.read_bytes())
    cases = [(idiom, variant) for idiom in idioms for variant in VARIANTS]
    lacking = sorted((case for case in cases if case not in known), key=lambda c: c[0].dialect)
    batches = [lacking[at : at + _BATCH] for at in range(0, len(lacking), _BATCH)]
    with ProcessPoolExecutor(2) as pool:
        for examples in pool.map(_trace_all, batches):
            known.update(((example.idiom, example.variant), example) for example in examples)
    if cache and batches:
        cache.write_bytes(pickle.dumps(known))
    return [known[case] for case in cases if case in known]
