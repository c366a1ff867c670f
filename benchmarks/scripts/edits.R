library(data.table)

trips <- fread("flights.csv")
trips[, late := arr_delay > 15]
trips[is.na(dep_delay), dep_delay := 0L]
trips[, route := paste(origin, dest, sep = "-")]
trips[, usual := mean(air_time, na.rm = TRUE), by = route]
trips <- trips[distance > 200]
setorder(trips, route, -dep_delay)
worst <- unique(trips, by = "route")
monthly <- trips[, .(late = sum(late, na.rm = TRUE)), by = .(origin, month)]
fwrite(dcast(monthly, origin ~ month, value.var = "late"), "late.csv")
