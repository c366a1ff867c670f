"""Picking rows and columns, and the index."""

from support.pandas_cases import Cases

CASES = Cases(r"""
r = df
df["x"]
df.x
df[column]
df[["y", "g"]]
df[df.x > 1]
df[df["x"] != 1.5]
df[~(df.x > limit) & df.k]
df[df.g.isin(wanted) | df.x.isna()]
df[df.x.notnull()]["y"]
df[lambda t: t.n > t.n.mean()]
m = df.n > 2; r = df[m]; r = df[~m]; r = part[m]; r = df.loc[m & df.k, "x"]
df[df.k.values]
df[[True, False] * 3 + [True]]
df[:3]
df[2:]
df[-2:]
df[1:6:2]
df[::-1]
df.loc[df.n > 2, ["g", "x"]]
df.loc[:, "n":"y"]
df.loc[:, df.columns != "x"]
df.loc[:, ~df.columns.str.contains("^[xy]")]
df.loc[:, df.notna().all()]
df.loc[2:4]
part.loc[[0, 5]]
part.loc[0:2, "g"]
df.loc[lambda t: t.y > 10, lambda t: ["n", "y"]]
df.iloc[[0, -1]]
df.iloc[:limit, 1:3]
df.iloc[:, [3, 0]]
df.iloc[:, -1]
nums.iloc[1]
by_g.loc["a"]
by_g.loc[["b", "c"], "p"]
by_g.loc["a":"b"]
both.loc["a"]
both.loc[("b", slice(None)), :]
both.loc[pd.IndexSlice[:, "u"], "x"]
both.xs("u", level="h")
ts.loc["2021-01"]
ts["2021-01-31":"2021-02-01"]
ts.loc["2021-02":, ["v"]]
ts["2021-02"]  # 1.5
ts.between_time("8:00", "13:00")
ts.truncate(before="2021-02-01")
ts[ts.index.month == 1]
df[df.columns[1:3]]
df[[c for c in df.columns if c not in ("x", "y")]]
df[df.columns.difference(["g"])]
df[wanted[:0] + ["n"]]
df.select_dtypes("number")
df.select_dtypes(include=[np.number, "bool"], exclude="int64")
df.select_dtypes(object)
df.filter(regex="^[gh]")
df.filter(["y", "zz", "g"])
df.x[df.x > 0]
df.x[:2]
nums[nums > 2]
df.take([2, 0])
ts.iloc[ts.n.argsort()]
both.n.copy().loc[:, "u"]
both.loc[["a", "c"]]
ts.first("2D")  # 1.5
ts.last("1M")  # 1.5
df.query("x > 1 and g == 'b'")
df.query("n > @limit | `y` < 15 & k")
df.query("1 < n <= 4")
df.query("g in @wanted or g == ['b']")
df.query("g not in ['a'] and not k")
df.query("s.str.contains('Lee', na=False)", engine="python")
df.query("d > '2021-02-01'")
df.query(f"{column} == {column}")
by_g.query("g != 'a' and index != 'c'")
df.eval("z = n * 2 + x")
df.eval("n / y")
df.set_index("g")
df.set_index(["g", "h"]).reset_index()
df.set_index("g", drop=False)
df.set_index("h", append=True)
df.set_index(df.n * 2)
by_g.set_index("q")
by_g.set_index("q", append=True)
part.reset_index()
part.reset_index(drop=True)
part.reset_index(names="row")
by_g.reset_index(drop=True)
by_g.p.reset_index(name="value")
both.reset_index(level="g")
both.reset_index(level=1, drop=True)
both.droplevel(0)
both.swaplevel()
part.sort_index()
by_g.sort_index(ascending=False)
both.sort_index(level="h")
df.sort_index(axis=1)
by_g.reindex(["a", "z", "c"])
by_g.reindex(["a", "z"], fill_value=0)
part.reindex(range(4))
df.reindex(columns=["x", "new", "g"])
ts.reindex(pd.date_range("2021-01-30 09:00", periods=4), method="ffill")
ts.asfreq("D")
by_g.rename_axis("key")
by_g.rename_axis(None)
df.rename_axis("row")
by_g.rename(index={"a": "A"})
by_g.rename(str.upper)
ts.tz_localize("UTC").tz_convert("Europe/Paris")
ts.to_period("M").to_timestamp()
""")


@CASES.each
def test_plan_replays_to_what_pandas_gave(line, version):
    CASES.assert_replays(line, version)
