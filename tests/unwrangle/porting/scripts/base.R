trips <- read.csv("trips.csv", stringsAsFactors = TRUE)
dir.create("out")
settings <- list(least = 2, columns = c("id", "km", "city"))

long <- trips[which(trips$km > settings$least), settings$columns]
long <- long[order(-long$km), ]
long$band <- NA
for (i in seq_len(nrow(long))) {
  if (long$km[i] > 5) long$band[i] <- "far" else long[i, "band"] <- "near"
}
write.csv(long, "out/with_row_numbers.csv")

cars <- mtcars[mtcars$mpg > 25, ]
write.csv(cars, "out/with_row_names.csv")

doubled <- function(df) {
  df$km <- df$km * 2
  df
}
calls <- 0
note <- function() calls <<- calls + 1
ends <- list(first = head(doubled(trips)), last = tail(trips))
ends$first$end <- "first"
ends[["last"]] <- transform(ends[["last"]], end = "last")
write.csv(do.call(rbind, ends), "out/ends.csv", row.names = FALSE)

all <- NULL
for (km in 1:5) {
  note()
  all <- rbind(all, data.frame(km = km, n = sum(trips$km > km, na.rm = TRUE), calls = calls))
}
while (nrow(all) > 3) all <- all[-1, ]
how <- switch("mean", sum = sum(all$n), mean = , average = mean(all$n), stop("unknown"))
set.seed(2024)
all$drawn <- how + runif(3) + rnorm(3, 5, 2) + sample(70000, 3) + sample(4, 3, TRUE, 1:4)
saveRDS(all, "all.rds")
write.csv(readRDS("all.rds"), "out/all.csv", row.names = FALSE)

counts <- table(trips$city, trips$mode)
write.csv(as.data.frame(counts), "out/counts.csv", row.names = FALSE)

each <- lapply(split(trips, trips$city), function(d) {
  d <- subset(d, !is.na(fare))
  data.frame(city = d$city[1], fare = sum(d$fare))
})
write.csv(do.call(rbind, each), "out/each.csv", row.names = FALSE)
