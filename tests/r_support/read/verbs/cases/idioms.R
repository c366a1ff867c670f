d %>% group_by(g) %>% summarise(across(c(x, y), list(m = ~mean(.x, na.rm = TRUE)), .names = "{.fn}_{.col}"), r = m_x / m_y)
d %>% group_by(g) %>% summarise(across(where(is.numeric), mean, na.rm = TRUE), n = n(), z = x / n)
d %>% group_by(g) %>% summarise(n = n(), across(where(is.numeric), max))
d %>% group_by(g) %>% summarise(across(where(~ is.numeric(.x) && !anyNA(.x)), ~ sum(.x > 1)))
d %>% group_by(g) %>% summarise(x = mean(x), s = sd(x), first = first(h), all = paste(h, collapse = ","))
d %>% group_by(g) %>% summarise(q = quantile(x, 0.9, na.rm = TRUE), top = id[which.max(y)][1], pct = mean(x > 2) * 100)
d %>% summarise(tibble(a = min(id), b = max(id)), .by = h)
d %>% mutate(across(c(x, y), ~ .x / first(.x), .names = "{col}_rel"), .by = g)
d %>% mutate(across(where(is.character), ~ replace_na(.x, "?")), across(where(is.factor), as.character))
d %>% mutate(across(x:y, ~ ifelse(is.na(.x), 0, .x)), total = rowSums(across(x:y)), m = rowMeans(pick(x, y)))
d %>% mutate(across(c(x, y), ~ paste(cur_column(), .x)))
d %>% mutate(across(c(x, y), round, digits = 1))
d %>% mutate(across(-c(g, h, f, code), ~ .x - mean(.x, na.rm = TRUE)))
d %>% group_by(g) %>% mutate(k = cur_group_id()) %>% filter(n() > 1, row_number() <= 2)
d %>% group_by(g) %>% filter(any(x > 9)) %>% arrange(desc(x)) %>% slice_head(n = 1)
d %>% filter(if_all(where(is.numeric), ~ !is.na(.x)))
d %>% filter(id > 100) %>% group_by(g) %>% summarise(n = n(), m = mean(x), mx = max(y))
d %>% filter(id > 100) %>% count(g, h) %>% pivot_wider(names_from = h, values_from = n)
z <- filter(d, id > 100); slice_max(z, x); left_join(z, e, "g"); full_join(z, e, "g"); pivot_longer(z, c(x, y)); summarise(z, n = n(), m = mean(x)); mutate(z, a = 1, b = lag(x), .by = g); slice(z, 1, .by = g); separate(z, code, c("a", "b")); complete(z, g, h); merge(z, e, by = "g", all = TRUE); unite(z, "k", g, h); separate_rows(z, code); bind_rows(z, e); distinct(z, g)
d %>% group_by(f) %>% slice_max(y, n = 1, with_ties = FALSE)
d %>% group_by(f, h) %>% summarise(s = sum(y))
d %>% count(f, h) %>% arrange(desc(n), f)
d %>% mutate(b = x > 2, day = as.Date("2024-01-01") + y) %>% group_by(b, day) %>% summarise(n = n()) %>% arrange(desc(day), b) %>% pivot_wider(names_from = c(b, day), values_from = n)
d %>% mutate(day = as.Date("2024-01-01") + id) %>% complete(day = seq(min(day), max(day), by = "day"), fill = list(x = 0)) %>% fill(g)
d %>% complete(id = full_seq(id, 1))
d %>% filter(!is.na(h)) %>% group_by(h) %>% complete(id = seq(min(id), max(id))) %>% ungroup()
d %>% count(g, h) %>% pivot_wider(names_from = h, values_from = n, values_fill = 0) %>% mutate(total = rowSums(across(where(is.numeric)))) %>% pivot_longer(-g) %>% select(-name)
d %>% count(g, h) %>% spread(h, n, fill = 0) %>% gather("k", "v", -1)
d %>% count(g, f) %>% spread(f, n, drop = FALSE)
d %>% pivot_longer(c(g, h, f), names_to = "k")
d %>% gather(k, v, g, x, f)
d %>% pivot_wider(id_cols = c(), names_from = id, values_from = x)
d %>% select(h, x) %>% pivot_wider(names_from = h, values_from = x, values_fn = list(x = max))
long %>% pivot_wider(id_cols = id, names_from = k, values_from = j, values_fill = "none")
long %>% pivot_wider(id_cols = id, names_from = j, values_from = k, values_fn = ~ paste(.x, collapse = "+"))
left_join(d, e, by = c("g" = "g", "x" = "x"))
left_join(d, rename(e, key = g), by = join_by(g == key), keep = TRUE)
inner_join(e, d, by = "g")
left_join(d, e, by = join_by(g), multiple = "first")
right_join(d, e, by = c(y = "w"), suffix = c("_d", "_e"))
inner_join(d, d, by = "y")
inner_join(e, e[5:1, ], by = "g")
inner_join(d[1:4, ], e, by = c("g"))
inner_join(d, d, by = c("h", "g"))
left_join(d, count(d, f), by = "f")
left_join(mutate(d, b = x > 2), tibble(b = c(TRUE, NA), w = 1:2), by = "b")
anti_join(d, e, join_by(g), na_matches = "never")
d %>% group_by(g) %>% top_n(1, x) %>% rename(G = g) %>% tally()
d %>% group_by(g) %>% distinct(h, .keep_all = TRUE)
d %>% group_by(g) %>% head(3)
d %>% group_by(g) %>% slice_tail(n = 1)
d %>% arrange(desc(g), h)
d %>% arrange(desc(is.na(g)), -x, id)
d %>% arrange(match(h, c("y", "x")))
d %>% arrange(factor(g, levels = c("b", "a")))
d %>% arrange(tolower(g), desc(id))
d %>% select(-(1:2), -last_col())
d %>% select(-starts_with("c"), code)
d %>% select(y, everything(), -g)
d %>% select(!where(is.numeric) & !f)
d %>% select(ncol(d), 1)
d %>% select(names(e)[1:2])
d %>% select(sort(names(.)))
d %>% select(2:ncol(d))
d %>% select(-c(1, 2))
d %>% rename_with(~ sub("^(.)", "v_\\1", .x), -id)
d %>% rename_with(stringr::str_to_title)
d %>% rename("A b" = "g")
d %>% rename(any_of(c(a = "no", b = "g")))
d %>% rename(!!!lookup)
d %>% rename_with(~ c("a", "b"), c(x, y))
d %>% setNames(paste0("v", seq_along(.)))
d %>% rowwise() %>% mutate(m = mean(c(x, y), na.rm = TRUE), k = paste(sort(c(g, h)), collapse = "")) %>% filter(sum(x, y) > 4) %>% ungroup()
d %>% add_count(g, h, wt = x) %>% add_count(g)
d %>% count(across(c(g, h)))
d %>% count(g, wt = x * y, sort = TRUE)
d %>% count(.data[[key]])
d %>% count(!!sym(key))
d %>% group_by(!!!syms(c("g", "h"))) %>% tally()
d %>% count(pick(all_of(key)))
d %>% distinct(across(starts_with("g")))
d %>% distinct(pick(g, h), .keep_all = TRUE)
d %>% separate(code, c("a", "b", "c"), sep = c(1, 2))
d %>% separate(x, c("a", "b"), sep = "\\.", fill = "right")
d %>% separate(code, into = cols, sep = "(?<=[a-z])(?=-)")
d %>% separate_rows(code, sep = "-", convert = TRUE)
d %>% unite("k", c(id, x, f), sep = "")
d %>% mutate(y = NULL, across(x, list(sq = ~ .^2))) %>% relocate(x_sq, .after = x) %>% relocate(where(is.character), .before = id)
d %>% slice(which(x > 2))
d %>% slice(seq(1, n(), by = 2))
d %>% slice(-n())
d %>% group_by(h) %>% slice(2:n())
d %>% slice_min(g, n = 2)
d %>% slice_max(f)
d %>% slice_head(prop = 0.3)
d %>% slice_min(abs(x - 3), n = 3)
d %>% drop_na(any_of(cols)) %>% fill(everything(), .direction = "downup")
d %>% replace_na(list(y = 0L))
bind_rows(d, summarise(d, g = "all", across(c(x, y), ~ sum(.x, na.rm = TRUE))))
bind_rows(d, tibble(f = "new"))
bind_rows(e, tibble(g = NA, x = 1L))
bind_rows(d["f"], tibble(f = factor("z")))
z <- d; z$x[z$x > 2 & !is.na(z$x)] <- z$y[z$x > 2 & !is.na(z$x)]; z$k <- ifelse(z$x > 1, "a", "b"); z$m <- ave(z$id, z$h); z$y[is.na(z$y)] <- 0.5; z[z$id == 3, "x"] <- NA; z$g[z$g == "a"] <- "A"; z$r <- with(z, x / y); z[is.na(z$g), "g"] <- "none"; z$x[-1] <- 0; z$y[nrow(z)] <- 1
z <- d; for (n in cols) z[is.na(z[[n]]), n] <- 0
z <- d; for (i in 1:2) z$y[i] <- z$y[i + 1] * 2; z[, "k"] <- NA; z$k[2] <- "a"; z[, c("p", "q")] <- 0; z[c("p", "q")] <- list(1, "a"); z[, 2] <- NULL
z <- d; isn <- sapply(z, is.numeric); z[isn] <- lapply(z[isn], round); z[sapply(z, is.character)] <- lapply(z[sapply(z, is.character)], as.factor)
d[d$g == "a" | d$x > 5, c(1, 5)]
d[grepl("-", d$code), ]
d[order(-d$x, d$g), c("id", "g")][1:3, ]
head(d[order(d$f, decreasing = TRUE), ], 4)
d[order(d$g, d$x, decreasing = c(TRUE, FALSE), method = "radix"), ]
d[c(TRUE, FALSE), ]
d[which.max(d$x), ]
d[0, ]
d[match(e$g, d$g), ]
d[do.call(order, d[cols]), ]
d[order(d[[key]]), ]
d[order(d[, 2]), ]
d[order(xtfrm(d$g)), ]
d[order(-xtfrm(d$g)), ]
d[order(-rank(d$g)), ]
as_tibble(d)[d$x > 2, 1]
subset(d, g %in% c("a", "b") & !is.na(x), c(1, 2))
subset(d, !duplicated(g), select = "id")
subset(d, x == max(x, na.rm = TRUE))
aggregate(x ~ g, d, length)
aggregate(y ~ h, data = d, FUN = function(v) round(mean(v), 1))
aggregate(d[, cols], by = list(h = d$h), FUN = sum, na.rm = TRUE)
aggregate(cbind(s = x * 2, y) ~ f, d, max)
aggregate(id ~ h + f, d, paste, collapse = ",")
aggregate(x ~ h, d, median, subset = y > 1)
with(d, aggregate(x, list(g = g), mean))
aggregate(d$x ~ d$g, FUN = mean)
d |> aggregate(x ~ g, data = _, FUN = sum)
aggregate(x ~ 1, d, mean)
merge(d, e, by = "g", all = TRUE)
merge(d, e, by.x = c("g", "y"), by.y = c("g", "w"), all.x = TRUE)
merge(d, count(d, f), by = "f")
merge(d, e, by = key)
merge(d, e, by = 2, all.y = TRUE, by.y = 1)
merge(d, count(d, f), all.x = TRUE)
as.data.frame(table(d$y)); as.data.frame(table(cut(d$x, c(0, 3, 100)))); data.frame(table(d$h)); as_tibble(table(h = d$h)); as.data.table(table(d$h)); as.data.frame(sort(table(d$g), decreasing = TRUE))
m <- tapply(d$x, d$h, mean); data.frame(h = names(m), m = as.numeric(m)); data.frame(m); data.frame(column = names(d), missing = colSums(is.na(d)), row.names = NULL)
cbind(d, z = d$x * 2)
cbind(d[1:2], total = rowSums(d[cols]))
cbind(e, e)
rbind(d[1:2, ], d[1:2, ])
rbind(data.frame(), e)
rbind(NULL, e)
rbind(d[c("id", "f")], data.frame(id = 1, f = "new"))
transform(d, g = NULL, k = cut(x, 2))
dt[, .(x = mean(x), n = .N), by = g][order(-n)][1:2]
dt[, .N, by = .(g, h)][, share := N / sum(N), by = g][]
dt[x %between% c(1, 5) & g %like% "a"]
dt[, uniqueN(g), keyby = f]
dt[, .(first = x[1], last = x[.N]), by = h]
dt[, unique(g), by = h]
dt[order(-x), head(.SD, 2), by = h, .SDcols = cols]
dt[order(-x), .SD[1:2], keyby = f]
dt[, list(total = sum(x, na.rm = TRUE)), by = list(H = h)]
dt[!(x > 2)]
dt[, -"g"]
dt[, .SD, .SDcols = -1]
dt[(x > 2)]
dt[, .(g, x)][x > 0]
dt[, lapply(.SD, function(v) sum(is.na(v)))]
dt[, c(lapply(.SD, mean), list(n = .N)), by = h, .SDcols = cols]
dt[, setNames(lapply(.SD, mean), paste0(cols, "_m")), by = h, .SDcols = cols]
dt[, .(m = mean(get("x"))), by = c(key)]
dt[, mget(cols)]
dt[, .(s = rowSums(.SD)), .SDcols = cols]
dt[, .N, keyby = .(b = y %% 2)]
dt[, .N, by = eval(key)]
z <- copy(dt); z[, `:=`(a = cumsum(id), b = shift(x, type = "lead")), by = g]; z[is.na(y), y := 0]; z[, y := y / 2]; z[, c("a", "b") := NULL]; z[, s := rowSums(.SD, na.rm = TRUE), .SDcols = cols]; z[g == "a", f := "new"]; z[, k := frank(-x, ties.method = "min"), by = h]; z[, names(.SD) := lapply(.SD, as.character), .SDcols = is.numeric]; z[.N, g := "last"]; z[, c("p", "q") := shift(id, 1:2)]
z <- copy(dt); z[x > 2, y := 1.7]; z[, id := id / 2, by = g]
dt[et, on = "g", nomatch = 0, allow.cartesian = TRUE][, .N, by = w]
et[dt, on = .(g)]
et[dt, on = .(g, x)]
dt[et, on = c(y = "w"), mult = "last"]
dt[!et, on = .(y = w)]
dt[et, .N, on = "g", by = .EACHI]
merge(dt, et, by = "g", all.x = TRUE, suffixes = c("", "_e"), allow.cartesian = TRUE)
merge(dt, et)
dcast(dt, g ~ h, value.var = "x", fun.aggregate = mean)
dcast(dt, g ~ h, value.var = "id", fun.aggregate = list(min, max), fill = NA)
dcast(dt, g ~ ., length, value.var = "id")
dcast(as.data.table(long), ... ~ k, value.var = "v")
dcast(dt, g ~ rowid(g), value.var = "id")
melt(dt, id.vars = "id", measure.vars = c("g", "x"))
melt(as.data.table(wide), 1, variable.name = "k")
melt(dt, measure.vars = cols, value.name = "v")
d %>% janitor::tabyl(h, f) %>% janitor::adorn_totals("row")
d %>% janitor::tabyl(f)
d %>% janitor::tabyl(h, f) %>% janitor::adorn_percentages("row")
with(d, data.frame(g, size = x * 2))
janitor::adorn_percentages(wide, "col")
janitor::adorn_percentages(wide, "all")
d %>% group_by(g) %>% summarise(n = n(), across(where(is.numeric), list(m = max)))
