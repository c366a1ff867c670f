suppressMessages(library(dplyr))

result <- readr::read_csv("wide.csv", show_col_types = FALSE) %>%
  filter(c1 > 100) %>%
  mutate(total = c2 + c3) %>%
  select(-c4) %>%
  arrange(total) %>%
  rename(first = c0)
print(dim(result))
