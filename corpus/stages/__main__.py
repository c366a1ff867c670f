"""Train the model of stages, write its weights into the package, and print its figures."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from corpus.stages.snippets import Snippet, read_cells, read_statements
from corpus.stages.training import train
from unwrangle.inference.context.stages import WEIGHTS_FILE, stages


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m corpus.stages", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds stages/")
    parser.add_argument("--shipped", action="store_true", help="only score the shipped weights")
    arguments = parser.parse_args()
    folder = arguments.data / "stages"
    if not arguments.shipped:
        ours = read_statements(folder, "train.R") + read_statements(folder, "train-python.txt")
        np.savez(WEIGHTS_FILE, **train(read_cells(folder, "train"), ours))
    report("Python cells", read_cells(folder, "test"))
    report("R statements", read_statements(folder, "test.R"))


def report(title: str, snippets: list[Snippet]) -> None:
    found = stages(snippet.code for snippet in snippets)
    levels = {
        "stages": ([s.stage for s in snippets], [stage.name for stage in found]),
        "classes": ([s.label for s in snippets], [stage.label for stage in found]),
    }
    print(f"{title} ({len(snippets)})")
    for level, (truth, guess) in levels.items():
        macro, weighted = (f1_score(truth, guess, average=kind) for kind in ("macro", "weighted"))
        print(f"  {level}: macro F1 {macro:.3f}, weighted F1 {weighted:.3f}")
    right = np.equal(*levels["stages"])
    confidence = np.mean([stage.confidence for stage in found])
    print(f"  stage right: {right.mean():.3f}, at a mean confidence of {confidence:.3f}")


if __name__ == "__main__":
    main()
