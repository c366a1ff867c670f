"""Finding, in a pass through R code, the tables and the SQL that are not traced."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from unwrangle.r_support.worker import api, variables
from unwrangle.r_support.worker.api import Sexp
from unwrangle.r_support.worker.taps import Pass, Tap
from unwrangle.r_support.worker.variables import Need
from unwrangle.tracer.worker.untraced import Untraced

_LIBRARIES = {
    kind: library
    for library, classes in {
        "sparklyr": "tbl_spark",
        "dbplyr": "tbl_lazy",
        "dtplyr": "dtplyr_step",
        "duckplyr": "duckplyr_df",
        "arrow": "arrow_dplyr_query ArrowTabular Dataset",
        "polars": "RPolarsDataFrame RPolarsLazyFrame polars_data_frame polars_lazy_frame",
        "SparkR": "SparkDataFrame",
        "S4Vectors": "DFrame",
        "disk.frame": "disk.frame",
        "h2o": "H2OFrame",
    }.items()
    for kind in classes.split()
}
_LONGEST_QUERY_LINES = 10_000


def note_untraced(untraced: Untraced, step: Pass, value: Sexp, taps: Mapping[int, Tap]) -> None:
    assert step.site is not None
    classes = api.strings(api.attribute(value, "class")) if api.is_object(value) else []
    if library := next(filter(None, map(_LIBRARIES.get, classes)), None):
        untraced.table(library, step.site)
    elif step.tap.query:
        needs = [*step.tap.query["needs"], *filter(None, [step.tap.piped])]
        untraced.query(step.tap.query, _texts(needs, step.environment, taps), step.site)


def _texts(needs: list[Need], environment: Sexp, taps: Mapping[int, Tap]) -> Iterator[str]:
    """Those in the variables of a call, and of the calls inside it."""
    for need in needs:
        if "tap" in need:
            yield from _texts(taps[need["tap"]].needs, environment, taps)
        elif "name" in need and not need.get("called"):
            value = variables.value_at(need, environment)
            is_text = value is not None and api.type_of(value) == api.CHARACTER
            if is_text and api.length(value) <= _LONGEST_QUERY_LINES:
                yield "\n".join(api.strings(value))
