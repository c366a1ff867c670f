"""Edits in place, and columns added, removed and renamed."""

from support.pandas_cases import Cases

CASES = Cases(r"""
df["z"] = df.x * 2 + df["n"]
df["z"] = 0
df["z"] = nan
df["z"] = "same"
df["z"] = range(7)
df["z"] = list("abcdefg")
df[f"{column}_2"] = df[column] ** 2
df.x = df.x.fillna(0)
df["x"] += 1
nums *= 2
df["z"] = other["w"]
part["z"] = df["x"]
part["z"] = df.x.values[:4]
df["z"] = df[df.k].x
df["z"] = df.index
part["z"] = part.index + 1
ts["at"] = ts.index
df["z"] = len(df)
df["z"] = df.x / df.x.sum()
df["z"] = df.x - df.x.iloc[0]
df["z"] = df.y / df.loc[df.g == "a", "y"].sum()
df["z"] = df.n * by_g.loc["a", "q"]
df["z"] = df.x.fillna(df.x.mode()[0])
df["z"] = df[["x"]] / 10
df[["x", "y"]] = df[["y", "x"]]
df[["x", "y"]] = df[["x", "y"]].fillna(0).astype(int)
df[["a", "b"]] = 0
df[["a", "b"]] = df.s.str.split(" ", n=1, expand=True)
df[["a", "b"]] = df.s.str.extract(r"(\w+) (\w+)")
df["a"], df["b"] = df.n + 1, df.n - 1
df.loc[df.x > 2, "y"] = 0
df.loc[df.x > 2, "z"] = "high"
df.loc[df.k, "y"] = df.x
df.loc[df.k, "y"] = df.loc[df.k, "x"] * 2
df.loc[df.k, "y"] *= 2
df.loc[df.k, ["x", "y"]] = nan
df.loc[df.k, ["x", "y"]] = [1, 2]
df.loc[:, "z"] = df.n
df.loc[2, "y"] = 5
part.at[3, "y"] = 5
df.iloc[0, 3] = 5
df.iloc[1:3, 4] = -1
df.loc[[1, 2], "n"] = 0
by_g.loc["a", "p"] = 2
by_g.loc["a"] = [7, 8]
by_g.loc["total"] = by_g.sum()
by_g.loc["mean"] = by_g.apply(lambda c: c.mean())
by_g.loc["z", "p"] = 1
nums.loc[len(nums)] = [1, nums.x.sum(), 3]
nums.loc[9] = {"n": 1, "x": 2.0, "y": 3.0}
nums[nums < 2] = 0
nums.loc[7] = ["Total", nums.x.sum(), 0]
t = pd.DataFrame(columns=["a", "b"]); t.loc[0] = ["x", 1]
nums.loc["Total"] = nums.sum()
df.loc[df.k, "n"] = "many"  # 1.5
nums[nums.n > 4] = 0
v = df.x.copy(); v[v > 2] = 0
df["x"][df.k] = 0  # 1.5
df["x"].fillna(0, inplace=True)  # 1.5
df.loc[:, "x"].fillna(0, inplace=True)  # 1.5
by_g.columns = ["one", "two"]
df.columns = df.columns.str.upper().str.replace("X", "ex")
df.columns = [f"{c}_1" for c in df.columns]
df.columns = map(str.upper, df.columns)
df.index = df["g"]
df.index = pd.to_datetime(df.d)
by_g.index = by_g.index.str.upper()
by_g.index = ["x", "y", "z"]
part.index = range(1, 5)
by_g.index.name = "key"
both.index.names = ["one", "two"]
both.index.set_names(["one", "two"], inplace=True)
del df["x"]
df.pop("x")
df.insert(1, "z", df.n * 2)
df.drop(columns="x", inplace=True)
df.dropna(inplace=True)
df.fillna({"x": 0, "g": "none"}, inplace=True)
df.sort_values(["h", "n"], inplace=True)
df.rename(columns={"x": "ex", "zz": "none"}, inplace=True)
df.set_index("g", inplace=True)
df.update(other[["x"]])
df.assign(a=lambda t: t.n + 1, b=lambda t: t.a * 2)
df.assign(n=df.n + 1, b=df.n, c=lambda t: t.n)
df.assign(**{column: 1})
df.drop(["x", "y"], axis=1)
df.drop("x", 1)  # 1.5
df.drop(columns=["x", "zz"], errors="ignore")
df.drop(df.columns[[0, 2]], axis="columns")
df.rename(columns=str.upper)
df.rename(columns=lambda c: c.strip() + "_")
df.rename({"x": "y", "y": "x"}, axis=1)
df.x.rename("z")
df.x.to_frame()
df.x.to_frame("z")
df.add_prefix("a_")
by_g.set_axis(["one", "two"], axis=1)
df.copy()
""")


@CASES.each
def test_plan_replays_to_what_pandas_gave(line, version):
    CASES.assert_replays(line, version)
