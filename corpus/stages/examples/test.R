# Model-labelled R statements, read only for the reported figure. The layout is that of train.R.

## import_modules
library(nycflights13)
require(zoo)
suppressWarnings(suppressMessages(library(MASS)))
source("../common/plotting.R", local = TRUE)
for (pkg in needed) library(pkg, character.only = TRUE)

## install_modules
install.packages(setdiff(needed, rownames(installed.packages())))
pak::pak("duckdb")

## set_options
set.seed(20240101)
options(width = 120, warn = -1)
setwd("C:/Users/analyst/Documents")
plan(multisession, workers = 3)

## list_files
workbooks <- dir("inbox", pattern = "xls", full.names = TRUE)

## define_variables
alpha <- 0.01
stations <- c("KSEA", "KPDX", "KSFO")
root <- Sys.getenv("DATA_ROOT")
cutoff_year <- 1990L
logit <- function(p) log(p / (1 - p))

## not_enough_vertices
message(sprintf("Wrote %d files", written))
stopifnot(!is.null(token))

## load_from_csv
rain <- read.csv(file.choose(), na.strings = c("", "NA"))
ballots <- read_csv2(glue("{root}/ballots.csv"), locale = locale(encoding = "latin1"))
ticks <- fread(input, select = c("time", "bid"))

## load_from_disk
roster <- openxlsx::read.xlsx("roster.xlsx", sheet = "2022")
census <- read_sas("census.sas7bdat")
data(airquality)
cache <- readRDS(cache_path)

## load_from_sql
loans <- DBI::dbGetQuery(db, query)

## save_to_csv
write.csv2(monthly, "monthly.csv", na = "")
ballots |> write_tsv("ballots.tsv")
saveRDS(rain, cache_path, compress = "xz")
haven::write_dta(census, "census.dta")
st_write(parcels, "parcels.gpkg")

## show_table
head(rain, n = 3)
monthly
print(as_tibble(loans), width = Inf)
pander(roster)

## show_table_attributes
summary(rain$mm)
str(ballots, max.level = 1)
var(airquality$Wind)
dplyr::glimpse(census)

## show_shape
dim(ticks)
nrow(subset(loans, defaulted))

## show_columns
colnames(roster)

## count_missing_values
mean(is.na(airquality$Ozone))

## count_values
with(ballots, table(party, district))
loans |> count(grade)

## show_unique_values
unique(rain$station)

## feature_engineering
rain$inches <- rain$mm / 25.4
loans <- loans %>% mutate(burden = payment / income, risky = burden > 0.4)
ticks[, mid := (bid + ask) / 2]
votes <- ballots %>% pivot_longer(cols = starts_with("party"), names_to = "party")
roster <- within(roster, tenure <- 2022 - hired)

## filter
wet <- rain[rain$mm > 0 & rain$station %in% stations, ]
open_loans <- loans |> dplyr::filter(is.na(closed))

## drop_column
roster <- roster %>% select(-c(phone, fax))

## rename_columns
colnames(rain)[1:2] <- c("station", "day")

## sort_values
ticks <- ticks[order(time)]

## correct_missing_values
airquality$Ozone[is.na(airquality$Ozone)] <- 0

## data_type_conversions
ticks$time <- as.POSIXct(ticks$time, tz = "UTC")

## categorify
loans$grade <- factor(loans$grade, ordered = TRUE)

## string_transform
roster$surname <- sub(",.*", "", roster$name)

## groupby
monthly <- rain %>% group_by(station, month) %>% summarise(mm = sum(mm))
turnout <- aggregate(cbind(votes, voters) ~ district, ballots, sum)

## merge
rain <- merge(rain, locations, by.x = "station", by.y = "code")

## concatenate
history <- rbind(history, latest)

## create_dataframe
holidays <- data.frame(day = days, closed = TRUE)

## split
holdout <- loans[-in_train, ]

## distribution
hist(log(loans$income), col = "grey", freq = FALSE)
ggplot(ballots, aes(party, share)) + geom_violin() + ylab("Share")
ggsave("rain.svg", last_plot())
jpeg("turnout.jpg", quality = 90)
mosaicplot(~ party + district, data = ballots)
mtext("Millimetres", side = 2, line = 3)

## relationship
with(airquality, plot(Wind, Ozone))
fig <- loans %>% filter(income < 1e6) %>% ggplot(aes(income, payment)) + geom_hex()

## time_series
ggplot(monthly) + geom_line(aes(month, mm, group = station))
matplot(years, levels, type = "l")

## heatmap
image(volcano, col = terrain.colors(20))

## train_model
ozone_lm <- lm(Ozone ~ Wind + Temp, airquality)
default_model <- glm(defaulted ~ burden + grade, binomial(), loans)
growth <- nls(size ~ a * exp(b * t), start = list(a = 1, b = 0.1))
fe <- feols(share ~ spending | district + year, data = ballots)
net <- nnet(grade ~ ., data = loans, size = 5)

## choose_model_class
boost_spec <- boost_tree() |> set_engine("xgboost")

## compute_train_metric
summary(ozone_lm)
BIC(default_model)

## train_on_grid
searched <- tune_bayes(boost_flow, resamples = cv_folds, iter = 20)

## find_best_params
chosen <- searched %>% select_best(metric = "roc_auc")

## predict_on_test
holdout$risk <- predict(default_model, newdata = holdout, type = "response")

## compute_test_metric
mae <- mean(abs(holdout$loss - predicted))
caret::confusionMatrix(factor(guess), holdout$defaulted)

## statistical_test
fisher.test(ballots$party, ballots$urban)
ks.test(rain$mm, "pexp")

## features_selection
vip::vi(default_model)
