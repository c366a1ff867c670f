library(data.table)
options(warn = -1)
set.seed(1)
given <- function(path, types) as.data.table(read.csv(path, na.strings = "", colClasses = types))
