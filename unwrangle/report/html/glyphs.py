"""A small picture for each type of step: a table before, and after.

A picture is rows of cells, with `/` between rows and `>` between the tables. A cell is `o` as it
was, `x` removed, `+` added, `*` changed, `k` a key, `_` missing, or `.` for a gap.
"""

from __future__ import annotations

from collections.abc import Iterator

GLYPHS = {
    "create_tables_load": "kk./kkk/kkk/kkk>+++/+++/+++",
    "create_tables_create": "___/___/___>+++/+++/+++",
    "save_table": "ooo/ooo/ooo>kk./kkk/kkk/kkk",
    "identical_operation": "ooo/ooo/ooo>ooo/ooo/ooo",
    "create_columns_create": "oo/oo/oo>oo+/oo+/oo+",
    "create_columns_mutate": "kk/kk/kk>kk+/kk+/kk+",
    "create_columns_extract": "ok/ok/ok>ok+/ok+/ok+",
    "create_rows_create": "ooo/ooo>ooo/ooo/+++",
    "create_rows_summarize": "okk/okk>okk/okk/+++",
    "delete_columns_select_keep": "kxk/kxk/kxk>kk/kk/kk",
    "delete_columns_select_remove": "oxo/oxo/oxo>oo/oo/oo",
    "delete_rows_filter": "oko/xxx/oko/xxx>oko/oko",
    "delete_rows_dropna": "ooo/x_x/ooo>ooo/ooo",
    "delete_rows_deduplicate": "kkk/xxx/ooo>kkk/ooo",
    "delete_rows_slice_keep": "ooo/ooo/xxx/xxx>ooo/ooo",
    "delete_rows_semi_join": "ok.k/xx../ok.k>ok/ok",
    "delete_rows_anti_join": "xx.k/oo../xx.k>oo",
    "transform_columns_mutate": "ooo/ooo/ooo>o*o/o*o/o*o",
    "transform_columns_extract": "oko/oko/oko>o*o/o*o/o*o",
    "transform_columns_replace": "ooo/oko/ooo>ooo/o*o/ooo",
    "transform_columns_replace_na": "ooo/o_o/ooo>ooo/o*o/ooo",
    "transform_columns_rename": "kkk/ooo/ooo>k*k/ooo/ooo",
    "transform_tables_sort": "k../kkk/kk.>k../kk./kkk",
    "transform_tables_rearrange": "ook/ook/ook>koo/koo/koo",
    "transform_tables_transpose": "kkk/ooo>ko/ko/ko",
    "transform_tables_fold": "okk/okk>o+k/o+k/o+k/o+k",
    "transform_tables_unfold": "oxk/oxk/oxk/oxk>okk/okk",
    "combine_rows_summarize": "ko/ko/ko/ko>k+/k+",
    "combine_columns_merge": "okk/okk/okk>o+/o+/o+",
    "combine_tables_extend": "ooo/ooo/.../kkk>ooo/ooo/+++",
    "combine_tables_extend_cols": "oo.k/oo.k/oo.k>oo+/oo+/oo+",
    "combine_tables_left_join": "ok../ok.k/ok.k>ok_/ok+/ok+",
    "combine_tables_right_join": "ok.k/ok.k/...k>ok+/ok+/_k+",
    "combine_tables_inner_join": "xx../ok.k/ok.k/...x>ok+/ok+",
    "combine_tables_full_join": "ok../ok.k/...k>ok_/ok+/_k+",
    "combine_tables_cross_join": "o.k/o.k>o+/o+/o+/o+",
    "separate_columns": "ok/ok/ok>o++/o++/o++",
    "separate_rows": "ok/ok>o*/o+/o*/o+",
    "separate_tables": "koo/koo/*oo>koo/koo/.../*oo",
    "unknown": "ooo/ooo/ooo>___/___/___",
}
_CLASSES = {"o": "same", "x": "removed", "+": "added", "*": "changed", "k": "key", "_": "missing"}
_PITCH, _HEIGHT, _CENTRES = 6, 26, (13, 49)


def cells(picture: str) -> Iterator[tuple[float, float, str]]:
    """The corner and the class of each cell, in a box of 62 by 26."""
    for table, centre in zip(picture.split(">"), _CENTRES, strict=True):
        rows = table.split("/")
        left, top = centre - len(rows[0]) * _PITCH / 2, (_HEIGHT - len(rows) * _PITCH) / 2
        for down, row in enumerate(rows):
            for across, cell in enumerate(row):
                if cell != ".":
                    yield left + across * _PITCH, top + down * _PITCH, _CLASSES[cell]
