import pandas as pd

totals = pd.DataFrame({"bin": range(100), "count": 0})
for i in range(100_000):
    totals.at[i % 100, "count"] = i
print(totals["count"].sum())
