suppressMessages({ library(dplyr); library(readr); library(purrr); library(magrittr) })
options(scipen = 999)
trips <- read_csv("trips.csv")

# Any column by any key
mean_by <- function(df, key, value, digits = 1) {
  df %>%
    group_by({{ key }}) %>%
    # one row for each
    summarise("{{ value }}_mean" := round(mean({{ value }}, na.rm = TRUE), digits), .groups = "drop")
}
count_by <- function(df, ...) df %>% group_by(...) %>% summarise(n = n(), .groups = "drop")
keep_if <- function(df, test) filter(df, {{ test }})
total <- function(df, by = NULL) {
  if (is.null(by)) return(summarise(df, km = sum(km, na.rm = TRUE)))
  df %>% summarise(km = sum(km, na.rm = TRUE), .by = all_of(by))
}
centred <- function(x) x - mean(x, na.rm = TRUE)
`%notin%` <- Negate(`%in%`)

limit <- 2
d <- keep_if(trips, km > limit)
by.city <- mean_by(trips, city, km)
by_mode <- trips %>% mean_by(mode, fare, digits = 2)
counts <- bind_rows(count_by(trips, city, mode), count_by(trips, mode), total(trips), total(trips, "mode"))
class <- trips %>% filter(id %in% d$id, city %notin% "Oslo") %>% mutate(off = centred(km), .by = mode)

if (nrow(trips) > 30) {
  picked <- trips %>% filter(km > 2)
} else {
  picked <- trips %>% arrange(desc(km)) %>% head(7)
  picked$short <- TRUE
}
picked %<>% mutate(label = paste("fare", fare))

parts <- list()
for (m in unique(trips$mode)) {
  part <- picked %>% filter(mode == m)
  if (nrow(part) == 0) next
  parts[[m]] <- part %>% summarise(n = n())
}
sums <- c()
for (column in c("km", "fare")) sums <- c(sums, sum(trips[[column]], na.rm = TRUE))
most <- trips %>% count(mode) %>% slice_min(n, n = 1, with_ties = FALSE) %>% pull(n)
longest <- function(df) df %>% arrange(desc(km)) %>% head(1)
tops <- trips %>% group_by(city) %>% group_modify(~ longest(.x)) %>% ungroup()
sizes <- trips %>% split(.$mode) %>% imap_dfr(~ tibble(mode = .y, n = nrow(.x), all = sum(sums)))
joined <- list(by.city, read_csv("cities.csv")) %>% reduce(left_join, by = "city")
set.seed(-7)
drawn <- trips %>% group_by(mode) %>% slice_sample(n = 2) %>% ungroup() %>% slice_sample(prop = 0.7, weight_by = id)
means <- trips %>% select(km, fare) %>% imap_dfr(~ tibble(column = .y, mean = mean(.x, na.rm = TRUE)))
rows <- pmap_dfr(head(trips[c("km", "fare")]), function(km, fare) tibble(sum = km * 2 + fare))

results <- list(
  means = means, rows = rows,
  drawn = drawn,
  by_mode = by_mode, counts = counts, class = class, picked = picked, tops = tops, sizes = sizes,
  parts = bind_rows(parts, .id = "mode"), first = slice_head(trips, n = most), joined = joined
)
dir.create("out")
iwalk(results, ~ write_csv(.x, file.path("out", paste0(.y, ".csv"))))
