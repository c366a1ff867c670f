suppressMessages(library(dplyr))

flights <- readr::read_csv("flights.csv", show_col_types = FALSE)
planes <- readr::read_csv("planes.csv", show_col_types = FALSE)

delays <- flights %>%
  filter(!is.na(arr_delay)) %>%
  mutate(gain = dep_delay - arr_delay, pace = distance / air_time * 60) %>%
  left_join(planes, by = "tailnum") %>%
  select(carrier, origin, month, gain, pace, seats) %>%
  arrange(desc(gain)) %>%
  group_by(carrier, origin) %>%
  summarise(flights = n(), gain = mean(gain), seats = mean(seats, na.rm = TRUE), .groups = "drop") %>%
  filter(flights > 5)
print(delays)
