"""Names for the tables between the stages of a pipe or a chain, as a person would choose them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count

# What a table is called after a verb. With `{}`, the word is about the verb's first argument.
_WORDS = {
    "filtered": "filter subset query loc where filter_at filter_if filter_all",
    "by_{} grouped": "group_by groupby resample group_by_at",
    "with_{} extended": "mutate assign transform within add_column eval mutate_at mutate_if",
    "with_{} joined": "left_join inner_join right_join full_join cross_join merge join",
    "in_{} matched": "semi_join",
    "not_in_{} unmatched": "anti_join",
    "summary": "summarise summarize agg aggregate describe reframe summarise_at summarise_all",
    "counts": "count tally value_counts size table tabyl add_count",
    "sorted": "arrange sort sort_values sort_index order setorder",
    "columns": "select transmute",
    "{} values": "pull",
    "without_{} trimmed": "drop",
    "renamed": "rename rename_with setNames set_names rename_all clean_names rename_axis",
    "unique": "distinct unique drop_duplicates",
    "complete": "drop_na dropna na.omit complete",
    "filled": "fill fillna replace_na ffill bfill interpolate",
    "replaced": "replace str_replace str_replace_all gsub",
    "long": "pivot_longer gather melt stack",
    "wide": "pivot_wider spread dcast pivot pivot_table unstack",
    "first": "head slice_head",
    "last": "tail slice_tail",
    "top": "top_n slice_max nlargest",
    "bottom": "slice_min nsmallest",
    "rows": "slice iloc",
    "sample": "sample sample_n sample_frac slice_sample",
    "stacked": "bind_rows rbind concat append rbindlist",
    "widened": "bind_cols cbind",
    "split": "separate split separate_rows str_split strsplit explode",
    "transposed": "t T transpose",
    "ungrouped": "ungroup",
    "indexed": "set_index",
    "flat": "reset_index unlist unnest",
    "table": "as_tibble as.data.frame data.frame tibble to_frame as.data.table DataFrame",
    "converted": "astype to_numeric as.numeric as.integer as.character",
    "dates": "to_datetime as.Date",
    "reordered": "relocate",
    "reversed": "rev",
    "rounded": "round",
    "stripped": "strip str_trim trimws str_squish",
    "mapped": "map apply lapply sapply",
    "totals": "sum colSums",
}
_AFTER = {verb: words.split() for words, verbs in _WORDS.items() for verb in verbs.split()}
_LONGEST = 40


def words_in(text: str) -> set[str]:
    """Whatever could be the name of a variable or a column, in code, strings and comments alike."""
    return set(re.findall(r"\w+", text))


def as_word(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text))


class Names:
    def __init__(self, used: set[str]) -> None:
        self._used = used
        self._given: set[str] = set()
        self._counts: dict[str, Iterator[int]] = {}

    def nested(self) -> Names:
        """For a function: its names avoid those given so far, and are free again after it."""
        inner = Names(self._used)
        inner._given = set(self._given)
        return inner

    def after(self, table: str, verb: str, about: Sequence[str] = ()) -> str:
        """A new name for `table` after `verb`, whose arguments name the things in `about`."""
        table = re.sub(r"^\d+_?", "", as_word(table)) or "data"
        topic = "_".join(filter(None, map(as_word, about[:2]))).lower()
        forms = _AFTER.get(verb) or [as_word(verb).removeprefix(f"{table}_") or "step"]
        wishes = [form.format(topic) for form in forms if topic or "{}" not in form]
        if topic and len(forms) == 1:
            wishes.append(f"{forms[0]}_{topic}")
        names = [f"{table}_{wish}" for wish in wishes]
        names = [name for name in names if len(name) <= _LONGEST] or [min(names, key=len)]
        name = next((name for name in names if self._is_free(name)), None)
        while name is None or not self._is_free(name):
            name = f"{names[0]}_{next(self._counts.setdefault(names[0], count(2)))}"
        self._given.add(name)
        return name

    def _is_free(self, name: str) -> bool:
        return name not in self._used and name not in self._given
