suppressMessages(library(dplyr))

orders <- read.csv("data/orders.csv")
products <- read.csv("data/products.csv")

revenue <- orders %>%
  filter(quantity > 0) %>%
  left_join(products, by = "sku") %>%
  mutate(amount = quantity * price) %>%
  group_by(shop) %>%
  summarise(revenue = sum(amount, na.rm = TRUE)) %>%
  arrange(desc(revenue))
