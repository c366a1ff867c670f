import pandas as pd

from unwrangle.emit.runtime.taking import take_rows


def test_the_blank_row_of_a_short_group_keeps_its_keys():
    table = pd.DataFrame({"g": ["a", "b", "a"], "x": [1, 2, 3]}).convert_dtypes()
    taken = take_rows(table, [0, 1], by=["g"], blanks=True)
    assert taken["g"].tolist() == ["a", "a", "b", "b"]
    assert taken["x"].tolist() == [1, 3, 2, pd.NA]
