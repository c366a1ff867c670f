suppressMessages({
  library(dplyr)
  library(stringr)
})

result <- readr::read_csv("text.csv", show_col_types = FALSE) %>%
  mutate(body = str_to_lower(body), letters = str_length(body)) %>%
  filter(str_detect(body, "ab")) %>%
  distinct(body, .keep_all = TRUE) %>%
  arrange(letters) %>%
  count(topic)
print(result)
