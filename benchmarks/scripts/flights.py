import pandas as pd

flights = pd.read_csv("flights.csv")
planes = pd.read_csv("planes.csv")

delays = (
    flights.dropna(subset="arr_delay")
    .assign(gain=lambda d: d.dep_delay - d.arr_delay, pace=lambda d: d.distance / d.air_time * 60)
    .merge(planes, on="tailnum", how="left")[
        ["carrier", "origin", "month", "gain", "pace", "seats"]
    ]
    .sort_values("gain", ascending=False)
    .groupby(["carrier", "origin"], as_index=False)
    .agg(flights=("gain", "size"), gain=("gain", "mean"), seats=("seats", "mean"))
    .query("flights > 5")
)
print(delays)
