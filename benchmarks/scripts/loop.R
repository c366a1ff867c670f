totals <- data.frame(bin = 1:100, count = 0)
for (i in 1:100000) {
  totals$count[i %% 100 + 1] <- i
}
print(sum(totals$count))
