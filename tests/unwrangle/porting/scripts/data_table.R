library(data.table)
dir.create("out")
trips <- fread("trips.csv")
before <- copy(trips)
alias <- trips
alias[, km := km + 1][, far := km > 5]

add_double <- function(d, column) {
  d[, (paste0(column, "_2")) := get(column) * 2]
  invisible(d)
}
add_double(trips, "fare")
system.time(setorder(trips, -km, id))
fwrite(trips, "out/draft.csv")
unlink("out/draft.csv")

own <- before[km > 1]
own[, share := km / sum(km), by = mode]
each <- lapply(split(trips, by = "mode"), function(d) d[, .(n = .N, far = sum(far, na.rm = TRUE))])

fwrite(alias, "out/alias.csv")
fwrite(before, "out/before.csv")
fwrite(own, "out/own.csv")
fwrite(rbindlist(each, idcol = "mode"), "out/each.csv")
