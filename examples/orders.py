import pandas as pd

orders = pd.read_csv("data/orders.csv")
products = pd.read_csv("data/products.csv")

revenue = (
    orders.query("quantity > 0")
    .merge(products, on="sku", how="left")
    .assign(amount=lambda d: d["quantity"] * d["price"])
    .groupby("shop", as_index=False)
    .agg(revenue=("amount", "sum"))
    .sort_values("revenue", ascending=False)
)
