# Writes nycflights13 as CSV: Rscript flights_data.R ROWS
rows <- as.numeric(commandArgs(TRUE))
flights <- nycflights13::flights
picked <- if (rows < nrow(flights)) round(seq(1, nrow(flights), length.out = rows)) else rep_len(seq_len(nrow(flights)), rows)
data.table::fwrite(flights[picked, ], "flights.csv")
data.table::fwrite(nycflights13::planes[-2], "planes.csv")
