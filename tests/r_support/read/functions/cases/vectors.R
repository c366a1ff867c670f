c(1, 2, NA)
c(1, "a", TRUE)
c(wanted, "c")
c(a = 1, b = limit)
c(prices, d = 4)
c(table$i, 0.5)
unlist(list(1, 2))
1:3
10:1
0:limit
-1:1 * 2
seq(1, 10, by = 3)
seq(0, 1, 0.25)
seq(0, 1, length.out = 3)
seq(5)
seq(2, by = 2, length.out = 3)
seq.int(limit, 0)
seq_len(limit)
seq_along(wanted)
seq(as.Date("2024-01-31"), by = "month", length.out = 3)
seq.Date(as.Date("2024-01-01"), as.Date("2024-01-20"), by = "week")
seq(min(table$e, na.rm = TRUE), max(table$e, na.rm = TRUE), by = 200)
full_seq(c(1, 4), 1)
rep("a", 3)
rep(wanted, each = 2, times = 2)
rep(1:2, c(2, 3))
rep(1:3, length.out = 5)
numeric(2)
integer(1)
character(0)
logical(2)
length(wanted)
length(table)
nrow(table)
ncol(table)
dim(table)
names(table)
colnames(table)[-1]
names(table)[2:3]
names(prices)
names(setNames(1:2, wanted))
names(set_names(wanted))
unname(prices)
wanted[1]
wanted[-1]
wanted[3]
wanted[[limit]]
wanted[c(TRUE, FALSE)]
prices["b"]
prices[["c"]]
prices[c("c", "z")]
prices[prices > 1.5]
table$x[table$p]
table$x[-(1:3)]
table[["s"]][2]
table[[2]]
table[[column]]
append(wanted, "z")
append(1:3, 9, after = 1)
head(table$x, 3)
tail(table$s, -9)
rev(wanted)
sort(table$s)
sort(table$x, decreasing = TRUE, na.last = TRUE)
sort(table$f)
str_sort(table$s)
str_order(table$g)
order(table$g, -table$k)
order(table$x, na.last = NA)
unique(table$g)
str_unique(table$g)
which(table$p)
union(wanted, table$g)
intersect(table$g, wanted)
setdiff(names(table), columns)
setequal(wanted, c("b", "a"))
diff(table$k, lag = 2)
range(table$x, na.rm = TRUE)
quantile(table$k)
names(quantile(table$k, c(0.1, 0.975)))
levels(table$f)
as.vector(table(table$g))
names(table(table$g, useNA = "ifany"))
as.vector(prop.table(table(table$f)))
as.vector(tapply(table$y, table$g, mean, na.rm = TRUE))
colSums(is.na(table))
colMeans(table[columns], na.rm = TRUE)
sapply(table, is.numeric)
names(table)[sapply(table, is.character)]
sapply(table[columns], max, na.rm = TRUE)
sum(is.na(table))
sum(complete.cases(table))
unlist(table[columns], use.names = FALSE)
table %>% pull(k) %>% median()
pull(table, -1)
Filter(function(v) v > 1, 1:3)
keep(1:4, ~ .x %% 2 == 0)
discard(c(1, NA), is.na)
is_empty(wanted)
limit * 2 + 1
limit / 0
limit %/% 0
limit^-1
round(limit / 3, 2)
sqrt(limit)
max(limit, 5)
limit > 1 && column == "x"
!(limit > 1)
!NA
column %in% columns
isTRUE(limit > 1)
isFALSE(NA)
identical(wanted, c("a", "b"))
is.null(limit)
limit %||% 3
ifelse(limit > 1, "a", "b")
if (limit > 5) "a" else "b"
switch(column, y = 1, x = 2)
switch("y", y = , x = 2, 3)
switch(limit, "a", "b")
toupper(column)
nchar(column)
paste0(column, "_high")
paste0("avg_", columns)
paste("n", limit)
sprintf("%02d", 1:3)
sub("x", "z", columns)
format(1234567.891, big.mark = ",")
format(1e6, scientific = FALSE)
as.Date("2024-01-31") + 1
year(as.Date("2024-01-31"))
ymd("2024-01-31") %m+% months(1)
as.numeric(as.Date("2024-03-01") - as.Date("2024-01-01"))
as.numeric("1.5")
grep("a", table$s)
grep("^.$", names(table), value = TRUE, invert = TRUE)
str_which(table$s, "a")
str_subset(table$s, "a")
regmatches(columns, regexpr("x", columns))
strsplit("a,b", ",")[[1]]
unlist(strsplit(c("a b", "c"), " "))
str_split_1("a b", " ")
file.exists("no such file")
dir.exists(".")
list.files(".", pattern = "^pyproject\\.toml$", full.names = TRUE)
dir(".", "no such file")
tabulate(table$k)
fct_c(table$f, factor("z"))
fct_unique(droplevels(table$f[1:2]))
str_subset(table$s, "a", negate = TRUE)
pluck(wanted, 2)
names(sapply(wanted, nchar))
rownames(table)
row.names(table)[2]
make_clean_names(c("% Done", "aB"))
type.convert(c("1", "NA", "2.5"), as.is = TRUE)
Sys.getenv("NO_SUCH_VARIABLE", "none")
Sys.getenv("NO_SUCH_VARIABLE", NA)
is.character(commandArgs(trailingOnly = TRUE))
file.path("data", paste0(column, ".csv"))
basename("a/b.csv")
iconv("Müller", "UTF-8", "ASCII", sub = "")
wanted[-c(1, 3)]
length(prices)
length(limit)
range(table$x[table$k > 5], na.rm = TRUE)
sapply(split(table$x, table$g), mean, na.rm = TRUE)
names(split(table$x, table$g))
summary(table$x)
summary(table$k)
rowSums(base::table(table$g, table$f))
colnames(base::table(table$g, table$f))
