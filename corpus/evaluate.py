"""Measure the model and the pipeline on the corpus: `python -m corpus.evaluate`.

The five settings are those of the Comantics paper. The split is by idiom, so that no variant of
a test idiom is trained on, and each split trains its own word vectors and network.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import torch

from corpus import ablation, scoring
from corpus.confusion import draw_confusion
from corpus.examples import ROOT, load_examples
from corpus.idioms import Idiom, read_idioms
from corpus.scoring import Case
from corpus.tables import TINY
from corpus.training import train
from corpus.unread import read_calls
from corpus.views import Views, views_of
from corpus.words import encoder_arrays
from unwrangle.api.languages import read_step
from unwrangle.inference.examine import Inferred
from unwrangle.inference.ranking.model import Arrays, Model, shipped

CONFUSION = ROOT / "docs" / "confusion.png"
_TESTED_VARIANTS = 2
"""Of each test idiom."""


class Setting:
    """One row of the paper's table, with its ablations."""

    def __init__(self, model: Model, taught: list[Case], tested: list[Case]) -> None:
        self.model = model
        self.taught = taught
        self.tested = [case for case in tested if _is_tested(case)]
        self.whole = scoring.whole_pipeline(self.tested, self.model)
        self.hidden = scoring.names_hidden(self.tested, self.model)

    def types(self) -> list[scoring.Accuracy]:
        tested = self.tested
        return [
            scoring.pipeline_accuracy(tested, self.whole),
            scoring.pipeline_accuracy(tested, self.hidden),
            scoring.accuracy(tested, (self.model.rank(case.views.whole) for case in tested)),
            scoring.accuracy(tested, (self.model.rank(case.views.tables_only) for case in tested)),
            scoring.by_conditions(self.taught, tested),
        ]

    def against_fixed_order(self) -> Iterator[list[str]]:
        tested, model = self.tested, self.model
        for name, read, view in (
            ("Readers on", read_step, "whole"),
            ("Readers off", None, "whole"),
            ("Readers off, names hidden", None, "nameless"),
        ):
            orders = [model.rank(getattr(case.views, view)) for case in tested]
            yield [name, *ablation.compared(tested, orders, read)]

    def parameters(self, readings: Sequence[Inferred]) -> list[str]:
        right = list(map(scoring.has_right_parameters, self.tested, readings))
        verified = [reading.evidence == "verified" for reading in readings]
        both = [all(pair) for pair in zip(right, verified, strict=True)]
        return [f"{fmean(shares):.1%}" for shares in (right, both)]


def _is_tested(case: Case) -> bool:
    idiom, variant, _ = case.example
    return variant != TINY and (variant + idiom.seed) % TINY < _TESTED_VARIANTS


def held_out(idioms: Iterable[Idiom]) -> set[Idiom]:
    """A fifth of each type's idioms in each language."""
    ordered = sorted(set(idioms), key=lambda idiom: (idiom.type, idiom.language, idiom.seed))
    return set(ordered[2::5])


def _train(views: list[Views]) -> Arrays:
    torch.set_num_threads(1)
    return train(views, encoder_arrays(views)).arrays


def _settings(cases: list[Case]) -> dict[tuple[str, str], Setting]:
    unseen = held_out(case.example.idiom for case in cases)

    def where(test: Callable[[Idiom], bool]) -> list[Case]:
        return [case for case in cases if test(case.example.idiom)]

    python, r = where(lambda i: i.language == "python"), where(lambda i: i.language == "r")
    most, rest = where(lambda i: i not in unseen), where(lambda i: i in unseen)
    most_python = where(lambda i: i not in unseen and i.language == "python")
    rest_python = where(lambda i: i in unseen and i.language == "python")
    # Threads of torch and Arrow do not survive a fork.
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        jobs = ([case.views for case in taught] for taught in (python, r, most_python, most))
        models = [*map(Model, pool.map(_train, jobs))]
    return {
        ("Python", "R"): Setting(models[0], python, r),
        ("R", "Python"): Setting(models[1], r, python),
        ("Python", "Python"): Setting(models[2], most_python, rest_python),
        ("Both", "Python"): Setting(models[3], most, rest_python),
        ("Both", "Both"): Setting(models[3], most, rest),
    }


def _on_unread_calls(cache: Path | None) -> Iterator[list[object]]:
    for name, is_held_out in (("For development", False), ("Held out", True)):
        calls = read_calls(held_out=is_held_out)
        cases = [Case(e, views_of(e)) for e in load_examples(calls, cache) if e.variant != TINY]
        orders = [shipped().rank(case.views.whole) for case in cases]
        yield [name, len(calls), *ablation.compared(cases, orders, read_step)]


def _table(title: str, head: str, rows: Iterable[Sequence[object]]) -> None:
    names = head.split("; ")
    print(f"\n{title}\n")
    for row in (names, ["---"] * len(names), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a file that keeps the traced examples")
    cache = parser.parse_args().cache
    examples = load_examples(read_idioms(), cache)
    print(f"{len(examples):,} examples of {len({e.idiom for e in examples}):,} idioms", flush=True)
    settings = _settings([Case(example, views_of(example)) for example in examples])
    _table(
        "The right type, first / in the first three (%)",
        "Train; Test; Steps; Whole pipeline; Pipeline, names hidden; Model alone; "
        "Model, characteristics alone; Conditions alone",
        ([*names, f"{len(each.tested):,}", *each.types()] for names, each in settings.items()),
    )
    both = settings["Both", "Both"]
    _table(
        "The model against a fixed order, trained and tested on both languages",
        f"Pipeline; {ablation.HEAD}",
        both.against_fixed_order(),
    )
    _table(
        "The shipped model against a fixed order, on calls that no reader knows",
        f"Functions; Calls; {ablation.HEAD}",
        _on_unread_calls(cache),
    )
    _table(
        "Parameters, trained and tested on both languages",
        "Pipeline; Right; Right and verified",
        (["Whole", *both.parameters(both.whole)], ["Names hidden", *both.parameters(both.hidden)]),
    )
    similar = scoring.similar_accuracy(both.taught, both.tested, both.model)
    print(f"\n`similar`: an idiom of the right type, first / in the first three (%): {similar}")
    pairs = [
        (case.type, reading.type)
        for setting in (settings["Python", "R"], settings["R", "Python"])
        for case, reading in zip(setting.tested, setting.whole, strict=True)
    ]
    draw_confusion(pairs, "The whole pipeline, trained on the other language", CONFUSION)
    print(f"\nThe confusion matrix is in {CONFUSION.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
