import pandas as pd
import pytest

from unwrangle.emit.frames import to_table
from unwrangle.inference.characteristics import Characteristics
from unwrangle.inference.ranking.observations import observe

D = pd.DataFrame({"key": ["a", "b", "a", "c"], "x": [1.0, None, 3.0, 4.0], "y": [5, 6, 7, 8]})
OTHER = pd.DataFrame({"key": ["a", "z"], "w": [1, 2]})


@pytest.mark.parametrize(
    ("after", "present", "absent"),
    [
        (D.rename(columns={"x": "z"}), {"renamed", "unchanged"}, {"one_new", "lost_columns"}),
        (D.assign(z=0), {"one_new", "constant"}, {"several_new"}),
        (D.fillna(0), {"filled", "some_cells"}, {"unchanged"}),
        (D.assign(y=D.y * 2), set(), {"filled", "some_cells"}),
        (D.melt("key"), {"names_to_cells", "lost_columns"}, {"cells_to_names"}),
        (D.pivot(index="y", columns="key", values="x"), {"cells_to_names"}, {"names_to_cells"}),
        (D.dropna(), {"gaps_went", "all_copies"}, {"run", "all_kept"}),
        (D.tail(2), {"run"}, {"gaps_went"}),
        (D.drop_duplicates("key"), {"distinct"}, {"run"}),
        (pd.concat([D, pd.DataFrame({"y": [26]})]), {"total", "all_kept"}, {"all_copies"}),
        (pd.concat([D, pd.DataFrame({"y": [27]})]), set(), {"total"}),
        (D.merge(OTHER, "left"), {"brought", "brought_gaps"}, {"main_gaps", "second_kept"}),
        (D.merge(OTHER, "right"), {"main_gaps", "second_kept"}, {"brought_gaps"}),
        (D.merge(OTHER, "cross"), {"product"}, {"same_columns"}),
    ],
)
def test_what_is_observed(after, present, absent):
    found = set(observe(Characteristics([to_table(D), to_table(OTHER)], [to_table(after)]).tables))
    assert present <= found
    assert not absent & found
