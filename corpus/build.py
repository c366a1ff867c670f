"""Rebuild the shipped ranking model and the index of idioms: `python -m corpus.build`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from corpus.examples import load_examples
from corpus.idioms import read_idioms
from corpus.index import index_arrays
from corpus.training import train
from corpus.views import views_of
from corpus.words import encoder_arrays
from unwrangle.inference.ranking.model import WEIGHTS
from unwrangle.inference.ranking.similar import INDEX


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a file that keeps the traced examples")
    examples = load_examples(read_idioms(), parser.parse_args().cache)
    print(f"{len(examples):,} examples of {len({e.idiom for e in examples}):,} idioms", flush=True)
    views = [views_of(example) for example in examples]
    model = train(views, encoder_arrays(views))
    weights: dict[str, Any] = dict(model.arrays)
    index: dict[str, Any] = dict(index_arrays(examples, model))
    # The weights load on every run, so they are left uncompressed.
    np.savez(WEIGHTS, **weights)
    np.savez_compressed(INDEX, **index)
    for path in (WEIGHTS, INDEX):
        print(f"wrote {path.name}, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
