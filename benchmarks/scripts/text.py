import pandas as pd

posts = pd.read_csv("text.csv")
posts["body"] = posts["body"].str.lower()
posts["letters"] = posts["body"].str.len()
posts = posts[posts["body"].str.contains("ab")]
result = posts.drop_duplicates("body").sort_values("letters").groupby("topic").size()
print(result)
