"""Names that R or data.table give a value."""

from __future__ import annotations

import string
from collections.abc import Mapping

from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Expression, Fixed
from unwrangle.r_support.read.functions.entry import texts

_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip

CONSTANTS: Mapping[str, Expression] = {
    "NA": Fixed(None),
    "NA_integer_": Fixed(None, "integer"),
    "NA_real_": Fixed(None, "number"),
    "NA_character_": Fixed(None, "text"),
    "NA_Date_": Fixed(None, "date"),
    "NA_POSIXct_": Fixed(None, "datetime"),
    "T": Fixed(True),
    "F": Fixed(False),
    "pi": fn.pi(),
    "letters": texts(*string.ascii_lowercase),
    "LETTERS": texts(*string.ascii_uppercase),
    "month.name": texts(*_MONTHS),
    "month.abb": texts(*(month[:3] for month in _MONTHS)),
}

DATA_TABLE_NAMES: Mapping[str, Expression] = {
    ".N": fn.count_rows(),
    ".I": fn.table_row_number(),
    ".GRP": fn.group_number(order="appearance"),
}
