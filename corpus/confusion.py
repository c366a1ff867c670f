"""Drawing the confusion matrix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure


def draw_confusion(pairs: Sequence[tuple[str, str]], title: str, path: Path) -> None:
    """Each pair is a true type and the one that was found. A row's shades are its shares."""
    counts, totals = Counter(pairs), Counter(true for true, _ in pairs)
    rows = sorted(totals)
    columns = rows + sorted({found for _, found in pairs} - set(rows))
    figure = Figure(figsize=(11, 10.5), layout="constrained")
    axes = figure.subplots()
    shares = [[counts[true, found] / totals[true] for found in columns] for true in rows]
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="#eeeeee", linewidth=0.3)
    for (true, found), count in counts.items():
        colour = "white" if count > totals[true] / 2 else "black" if true == found else "#b00020"
        place = (columns.index(found) + 0.5, rows.index(true) + 0.5)
        axes.text(*place, str(count), ha="center", va="center", size=7, color=colour)
    axes.set_xticks([at + 0.5 for at in range(len(columns))], columns, rotation=90, size=8)
    axes.set_yticks([at + 0.5 for at in range(len(rows))], rows, size=8)
    axes.invert_yaxis()
    axes.set(title=title, xlabel="found", ylabel="labelled")
    figure.savefig(path, dpi=90)
