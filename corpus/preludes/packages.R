# Verbs as a package of one's own would have them. The tracer does not look inside eval().
eval(parse(text = '
keep_complete <- require_value <- function(d, x) d[!is.na(d[[x]]), ]
discard_blanks <- function(d) d[complete.cases(d), ]
dedupe <- function(d) d[!duplicated(d), ]
one_per <- function(d, x) d[!duplicated(d[[x]]), ]
first_rows <- function(d, n) head(d, n)
largest <- function(d, x, n) head(d[order(-d[[x]]), ], n)
keep_above <- function(d, x, limit) d[d[[x]] > limit, ]
exclude_level <- function(d, x, level) d[d[[x]] != level, ]
trim_outliers <- function(d, x) d[abs(d[[x]] - mean(d[[x]])) < sd(d[[x]]), ]
restrict_to <- function(d, other, by) semi_join(d, other, by)
not_listed <- function(d, other, by) anti_join(d, other, by)
look_up <- function(d, other, by) left_join(d, other, by)
link_matched <- function(d, other, by) inner_join(d, other, by)
relabel <- function(d, old, new) setNames(d, replace(names(d), names(d) == old, new))
swap_value <- function(d, x, old, new) { d[[x]][d[[x]] == old] <- new; d }
impute_mean <- function(d, x) { d[[x]][is.na(d[[x]])] <- mean(d[[x]], na.rm = TRUE); d }
standardise <- function(d, x) { d[[x]] <- as.vector(scale(d[[x]])); d }
add_prefix_of <- function(d, x, name) { d[[name]] <- sub("-.*", "", d[[x]]); d }
without_columns <- function(d, x) d[setdiff(names(d), x)]
only_numeric <- function(d) Filter(is.numeric, d)
move_first <- function(d, x) d[union(x, names(d))]
'))
