import pandas as pd

result = (
    pd.read_csv("wide.csv")
    .query("c1 > 100")
    .assign(total=lambda d: d["c2"] + d["c3"])
    .drop(columns="c4")
    .sort_values("total")
    .rename(columns={"c0": "first"})
)
print(result.shape)
