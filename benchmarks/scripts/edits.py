import pandas as pd

trips = pd.read_csv("flights.csv")
trips["late"] = trips["arr_delay"] > 15
trips.loc[trips["dep_delay"].isna(), "dep_delay"] = 0
trips["route"] = trips["origin"] + "-" + trips["dest"]
trips["usual"] = trips.groupby("route")["air_time"].transform("mean")
trips = trips[trips["distance"] > 200]
trips = trips.sort_values(["route", "dep_delay"], ascending=[True, False])
worst = trips.drop_duplicates("route")
monthly = trips.groupby(["origin", "month"], as_index=False)["late"].sum()
monthly.pivot(index="origin", columns="month", values="late").to_csv("late.csv")
