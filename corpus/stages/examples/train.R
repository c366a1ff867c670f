# Model-labelled R statements for training. "## label" gives the Code4ML class of those below it.
# A statement starts at the margin. None of this is ever run.

## import_modules
library(tidyverse)
library(dplyr)
library(ggplot2)
library("data.table")
library(caret)
library(readxl)
library(randomForest)
library(lubridate, warn.conflicts = FALSE)
require(plyr)
require("lme4", quietly = TRUE)
suppressPackageStartupMessages(library(tidyr))
suppressMessages({
  library(stringr)
  library(forcats)
})
pacman::p_load(tidyverse, janitor, here, survival)
source("R/functions.R")
source(here::here("scripts", "00_setup.R"))
invisible(lapply(packages, library, character.only = TRUE))
requireNamespace("sf")
box::use(dplyr[filter, mutate])
devtools::load_all()

## install_modules
install.packages("janitor")
install.packages(c("dplyr", "ggplot2"), dependencies = TRUE)
if (!require("pacman")) install.packages("pacman")
if (!requireNamespace("BiocManager", quietly = TRUE)) install.packages("BiocManager")
remotes::install_github("owner/package")
devtools::install_github("owner/charts")
BiocManager::install("limma")
renv::restore()

## set_options
set.seed(42)
set.seed(seed)
options(stringsAsFactors = FALSE)
options(scipen = 999, digits = 3)
options(dplyr.summarise.inform = FALSE)
setwd("~/projects/survey")
setwd(dirname(path))
rm(list = ls())
rm(list = ls(all.names = TRUE))
rm(tmp, raw)
gc()
knitr::opts_chunk$set(echo = TRUE, message = FALSE, warning = FALSE)
opts_chunk$set(fig.width = 7)
theme_set(theme_minimal())
theme_set(theme_bw(base_size = 12))
Sys.setenv(TZ = "UTC")
Sys.setlocale("LC_TIME", "C")
registerDoParallel(cores = 4)
setDTthreads(2)
conflict_prefer("filter", "dplyr")
dir.create("output", showWarnings = FALSE)
if (!dir.exists(out_dir)) dir.create(out_dir, recursive = TRUE)
sessionInfo()

## list_files
list.files("data")
list.files("../input", recursive = TRUE)
files <- list.files("raw", pattern = "\\.csv$", full.names = TRUE)
paths <- fs::dir_ls("exports", glob = "*.xlsx")
dir()
getwd()
file.exists("data/clean.rds")

## define_variables
threshold <- 0.05
n <- 1000
n_sims = 500
verbose <- TRUE
data_dir <- "data/raw"
url <- "https://example.org/prices.csv"
path <- file.path(data_dir, "visits.csv")
out_file <- paste0("results_", Sys.Date(), ".csv")
years <- 2010:2020
regions <- c("North", "South", "East", "West")
keep <- c("id", "age", "income")
breaks <- c(0, 18, 35, 65, Inf)
palette <- c(control = "#1b9e77", treated = "#d95f02")
grid <- seq(0, 1, by = 0.1)
results <- list()
totals <- numeric(n)
out <- vector("list", length(files))
start_date <- as.Date("2021-01-01")
args <- commandArgs(trailingOnly = TRUE)
started <- Sys.time()
x <- rnorm(100, mean = 5, sd = 2)
se <- function(x) sd(x) / sqrt(length(x))
`%notin%` <- Negate(`%in%`)
percent_of <- function(part, whole) {
  100 * part / whole
}

## not_enough_vertices
cat("Done\n")
cat("Processing", name, "\n")
message("Finished in ", elapsed, " seconds")
print("Starting")
print(paste("Step", i, "of", n))
stopifnot(all(orders$amount >= 0))
stopifnot(is.data.frame(input))
if (length(args) < 1) stop("Give an input file")
warning("Some rows were skipped")
Sys.sleep(1)

## load_from_csv
sales <- read.csv("sales.csv")
df <- read.csv("data/train.csv", header = TRUE, stringsAsFactors = FALSE)
raw <- read_csv("data/raw/survey.csv", col_types = cols(id = col_character()))
visits <- readr::read_csv(path, show_col_types = FALSE)
dt <- fread("flights.csv")
claims <- data.table::fread(file.path(dir, "claims.txt"), sep = "|")
counts <- read.table("counts.txt", header = TRUE, sep = "\t")
genes <- read.delim("genes.tsv", row.names = 1)
log <- read_tsv(here("data", "log.tsv"))
prices <- read_delim("prices.txt", delim = ";")
preise <- read.csv2("preise.csv")
people <- read_csv("people.csv") %>% clean_names()
all <- map_dfr(files, read_csv)
tables <- lapply(files, read.csv)
big <- vroom::vroom(files)

## load_from_disk
budget <- read_excel("budget.xlsx", sheet = 2, skip = 3)
stock <- readxl::read_xlsx(path)
wb <- read.xlsx("stock.xlsx", 1)
panel <- readRDS("panel.rds")
clean <- read_rds(here("data", "clean.rds"))
load("workspace.RData")
load(file = "data/cohort.rda")
data(mtcars)
data("penguins", package = "palmerpenguins")
wave <- haven::read_dta("wave1.dta")
poll <- read_sav("poll.sav")
trips <- arrow::read_parquet("trips.parquet")
shapes <- st_read("counties.shp")
config <- jsonlite::fromJSON("config.json")
lines <- readLines("notes.txt")

## load_from_url
download.file(url, destfile = "data/archive.zip", mode = "wb")
page <- read_html("https://example.org/table")
response <- httr::GET(url)

## load_from_zip
unzip("archive.zip", exdir = "data")
untar("bundle.tar.gz")

## load_from_sql
con <- DBI::dbConnect(RSQLite::SQLite(), "shop.db")
orders <- dbGetQuery(con, "SELECT * FROM orders")
users <- dbReadTable(con, "users")
events <- tbl(con, "events") %>% collect()
dbDisconnect(con)

## save_to_csv
write.csv(result, "result.csv", row.names = FALSE)
write.csv(summary_table, file = file.path(out_dir, "summary.csv"))
write_csv(clean, "data/clean.csv")
readr::write_tsv(genes, out_file)
totals %>% write_csv(here("output", "totals.csv"))
fwrite(dt, "out.csv")
data.table::fwrite(scores, path, sep = "\t")
write.table(counts, "counts.txt", sep = "\t", quote = FALSE)
saveRDS(panel, "panel.rds")
saveRDS(tidy, file = here("data", "tidy.rds"))
write_rds(joined, "joined.rds")
save(cohort, visits, file = "cohort.RData")
save.image("workspace.RData")
writexl::write_xlsx(list(totals = totals), "report.xlsx")
write.xlsx(report, "report.xlsx")
arrow::write_parquet(trips, "trips.parquet")
dbWriteTable(con, "totals", totals, overwrite = TRUE)
writeLines(text, "notes.txt")
usethis::use_data(lookup, overwrite = TRUE)

## prepare_output
submission <- data.frame(Id = test$Id, SalePrice = predictions)
submission$target <- pred

## show_table
head(sales)
head(df, 10)
tail(prices)
View(clean)
print(totals)
print(result, n = 50)
by_region
knitr::kable(summary_table, digits = 2)
kable(head(top), caption = "Top stores")
totals %>% gt()
orders %>% head()
DT::datatable(scores)
df[1:5, ]

## show_table_attributes
summary(sales)
summary(df$age)
summary(data)
str(raw)
str(train)
glimpse(visits)
orders |> glimpse()
skimr::skim(people)
psych::describe(scores)
mean(df$income, na.rm = TRUE)
median(trips$duration)
sd(trial$weight)
range(log$date)
max(dt$delay)
quantile(prices$close, c(0.25, 0.5, 0.75))
cor(cars$speed, cars$dist)
round(cor(numeric_columns, use = "complete.obs"), 2)
tapply(plants$height, plants$group, mean)
colMeans(scores)

## show_shape
dim(sales)
dim(train)
nrow(clean)
ncol(wide)
length(ids)
print(nrow(joined))
cat("Rows:", nrow(df), "\n")

## show_columns
names(raw)
colnames(df)
print(names(survey))
rownames(counts)

## show_data_types
class(df$date)
sapply(raw, class)
typeof(x)

## count_missing_values
sum(is.na(df$age))
colSums(is.na(train))
sapply(raw, function(x) sum(is.na(x)))
anyNA(prices)
any(is.na(visits))

## count_duplicates
sum(duplicated(orders$id))
anyDuplicated(keys)
people %>% get_dupes(email)

## count_values
table(df$sex)
table(trial$arm, trial$outcome, useNA = "ifany")
prop.table(table(train$Survived))
xtabs(~ region + year, data = sales)
orders %>% count(status, sort = TRUE)
count(visits, clinic)
survey %>% tabyl(answer)

## show_unique_values
unique(df$country)
levels(plants$group)
sort(unique(sales$year))

## count_unique_values
length(unique(orders$customer))
n_distinct(visits$patient)
uniqueN(dt$carrier)

## feature_engineering
df$bmi <- df$weight / df$height^2
sales$total <- sales$price * sales$quantity
data$log_income <- log(data$income + 1)
train$child <- ifelse(train$Age < 18, 1, 0)
df[["ratio"]] <- df$a / df$b
log$month <- format(log$date, "%m")
trips$hour <- lubridate::hour(trips$start)
scores$total <- rowSums(scores[, 2:6])
orders <- orders %>% mutate(margin = revenue - cost)
people <- mutate(people, adult = age >= 18)
prices <- prices |>
  group_by(ticker) |>
  mutate(change = close / lag(close) - 1) |>
  ungroup()
survey <- survey %>%
  mutate(band = case_when(score < 40 ~ "low", score < 70 ~ "middle", TRUE ~ "high"))
dt[, speed := distance / air_time]
dt[, `:=`(total = sum(x), n = .N), by = id]
cars <- transform(cars, kpl = mpg * 0.425)
long <- wide %>% pivot_longer(-country, names_to = "year", values_to = "cases")
wide <- pivot_wider(long, names_from = key, values_from = value)
tall <- gather(scores, subject, mark, -student)
broad <- tall %>% spread(subject, mark)
molten <- melt(dt, id.vars = "id")
cast <- dcast(molten, id ~ variable, value.var = "value")
for (i in seq_len(nrow(df))) {
  df$gap[i] <- df$end[i] - df$start[i]
}
add_rates <- function(data) {
  data %>% mutate(rate = cases / population) %>% filter(!is.na(rate))
}

## filter
adults <- people %>% filter(age >= 18)
recent <- filter(sales, year > 2015, region %in% regions)
df <- df[df$status == "active", ]
males <- subset(data, sex == "M")
late <- dt[delay > 15]
valid <- raw[which(raw$score > 0), ]
top <- scores |> slice_max(total, n = 10)
flights %>% filter(month == 1) %>% select(carrier, delay)
matched <- semi_join(orders, customers, by = "id")

## drop_column
df$notes <- NULL
clean <- raw %>% select(-starts_with("tmp"))
slim <- select(people, id, name, age)
data <- data[, -c(1, 2)]
small <- survey[, c("id", "age", "income")]
train <- subset(train, select = -c(Name, Ticket))
dt[, scratch := NULL]

## rename_columns
names(df) <- c("id", "date", "value")
colnames(counts) <- tolower(colnames(counts))
names(raw)[2] <- "region"
rownames(m) <- m$gene
sales <- sales %>% rename(amount = amt)
setnames(dt, "V1", "id")
raw <- janitor::clean_names(raw)

## sort_values
sales <- sales %>% arrange(desc(amount))
df <- df[order(df$date), ]
ranked <- arrange(scores, -total)
setorder(dt, id, -time)
setkey(dt, id)

## remove_duplicates
people <- people %>% distinct(email, .keep_all = TRUE)
df <- df[!duplicated(df$id), ]
keys <- unique(keys)

## correct_missing_values
df <- na.omit(df)
data <- data[complete.cases(data), ]
clean <- raw %>% drop_na(age, income)
train$Age[is.na(train$Age)] <- median(train$Age, na.rm = TRUE)
counts[is.na(counts)] <- 0
survey$income[survey$income == -99] <- NA
sales <- sales %>% replace_na(list(discount = 0))
panel <- panel %>% fill(country, .direction = "down")

## data_type_conversions
df$date <- as.Date(df$date, format = "%d/%m/%Y")
raw$price <- as.numeric(as.character(raw$price))
log$time <- ymd_hms(log$time)
visits <- visits %>% mutate(across(c(age, weight), as.integer))
m <- as.matrix(counts)
setDT(df)

## categorify
df$sex <- factor(df$sex, levels = c(1, 2), labels = c("male", "female"))
train$Pclass <- as.factor(train$Pclass)
data$band <- cut(data$age, breaks = c(0, 18, 65, Inf))
trial$arm <- relevel(trial$arm, ref = "placebo")
levels(survey$answer) <- c("no", "yes")
shops <- shops %>% mutate(kind = fct_lump(kind, 5))

## string_transform
df$name <- trimws(tolower(df$name))
raw$price <- gsub("[$,]", "", raw$price)
people <- people %>% mutate(city = str_to_title(str_trim(city)))
log <- separate(log, stamp, into = c("date", "time"), sep = " ")
words <- reviews %>% unnest_tokens(word, text)
parts <- strsplit(codes, "-")

## normalization
scaled <- scale(measurements)
df$z <- (df$x - mean(df$x)) / sd(df$x)
prep <- preProcess(train, method = c("center", "scale"))

## groupby
by_region <- sales %>%
  group_by(region) %>%
  summarise(total = sum(amount), n = n(), .groups = "drop")
means <- aggregate(yield ~ variety, data = plots, FUN = mean)
daily <- dt[, .(delay = mean(delay)), by = .(month, day)]
trips |> group_by(station) |> summarize(median = median(duration, na.rm = TRUE))
stats <- ddply(trial, .(arm), summarise, mean = mean(score))
counts <- orders %>% count(customer, name = "orders")

## merge
joined <- left_join(orders, customers, by = "customer_id")
full <- merge(visits, patients, by = "id", all.x = TRUE)
panel <- gdp %>% inner_join(population, by = c("country", "year"))
both <- a |> full_join(b, join_by(key))
dt <- lookup[dt, on = "code"]

## concatenate
all <- rbind(train, test)
combined <- bind_rows(spring, autumn, .id = "season")
wide <- cbind(ids, scores)
stacked <- do.call(rbind, tables)
dt <- rbindlist(pieces, fill = TRUE)

## create_dataframe
lookup <- data.frame(code = c("a", "b"), label = c("Alpha", "Beta"))
results <- data.frame()
rates <- tibble(year = 2018:2020, rate = c(0.1, 0.2, 0.15))
codes <- tribble(~code, ~name, 1, "one", 2, "two")
df <- as.data.frame(m)
dt <- data.table(id = 1:5, x = runif(5))
design <- expand.grid(dose = 1:3, arm = c("a", "b"))

## split
index <- createDataPartition(df$y, p = 0.8, list = FALSE)
rows <- sample(nrow(data), 0.7 * nrow(data))
train <- data[rows, ]
test <- data[-rows, ]
split <- initial_split(homes, prop = 0.75, strata = price)
homes_train <- training(split)
homes_test <- testing(split)
folds <- vfold_cv(homes_train, v = 10)

## prepare_x_and_y
x <- model.matrix(price ~ ., homes)[, -1]
y <- train$target
dtrain <- xgb.DMatrix(data = as.matrix(x), label = y)

## randomize_order
df <- df[sample(nrow(df)), ]
shuffled <- slice_sample(data, prop = 1)

## distribution
hist(df$age)
hist(prices$return, breaks = 50, main = "Returns", xlab = "Return")
boxplot(weight ~ group, data = plants)
barplot(table(survey$answer), las = 2, col = "steelblue")
plot(density(scores$total))
pie(shares, labels = names(shares))
ggplot(df, aes(x = income)) + geom_histogram(bins = 30)
ggplot(data = trial, mapping = aes(arm, score, fill = arm)) +
  geom_boxplot() +
  theme_classic()
p <- ggplot(totals, aes(reorder(region, total), total)) +
  geom_col() +
  coord_flip() +
  labs(x = NULL, y = "Sales", title = "Sales by region")
orders %>%
  filter(!is.na(status)) %>%
  count(status) %>%
  ggplot(aes(status, n)) +
  geom_bar(stat = "identity")
sales |>
  group_by(store) |>
  summarise(total = sum(amount)) |>
  mutate(store = fct_reorder(store, total)) |>
  ggplot(aes(total, store)) +
  geom_col()
qplot(carat, data = diamonds)
p + facet_wrap(~year) + theme(legend.position = "none")
p1 <- p1 + scale_fill_manual(values = palette)
print(p)
ggsave("figures/sales.png", p, width = 8, height = 5)
ggsave(filename = here("plots", "ages.pdf"), dpi = 300)
png("ages.png", width = 800, height = 600)
pdf("figures.pdf")
dev.off()
par(mfrow = c(2, 2))
par(mar = c(4, 4, 1, 1))
legend("topright", legend = levels(group), col = 1:3, lty = 1)
axis(1, at = 1:12, labels = month.abb)
title("Ages")
text(x, y, labels = names, pos = 3, cex = 0.8)
grid.arrange(p1, p2, ncol = 2)
plot_grid(a, b, labels = "AUTO")

## relationship
plot(cars$speed, cars$dist)
plot(mpg ~ wt, data = mtcars, pch = 19)
abline(fit, col = "red")
abline(h = 0, lty = 2)
points(x, y, col = "blue")
pairs(iris[, 1:4])
ggpairs(measurements)
ggplot(cars, aes(wt, mpg, colour = factor(cyl))) + geom_point() + geom_smooth(method = "lm")
scatter <- homes %>% ggplot(aes(area, price)) + geom_point(alpha = 0.3) + scale_y_log10()
plot_ly(df, x = ~a, y = ~b, type = "scatter")
xyplot(yield ~ dose | site, data = plots)
leaflet(sites) %>% addTiles() %>% addMarkers(~lon, ~lat)

## time_series
plot(daily$date, daily$cases, type = "l")
lines(dates, trend, col = "red", lwd = 2)
ggplot(prices, aes(date, close, color = ticker)) + geom_line() + scale_x_date(date_labels = "%Y")
autoplot(series)

## heatmap
corrplot(cor(numeric_columns), method = "circle")
heatmap(as.matrix(counts))
pheatmap(m, scale = "row")
ggplot(grid, aes(day, hour, fill = n)) + geom_tile()

## model_coefficients
varImpPlot(forest)
rpart.plot(tree)
plot(fit)

## missing_values
vis_miss(raw)
gg_miss_var(survey)

## choose_model_class
spec <- linear_reg() %>% set_engine("lm")
forest_spec <- rand_forest(trees = 500) %>% set_mode("classification") %>% set_engine("ranger")
flow <- workflow() %>% add_recipe(steps) %>% add_model(spec)

## init_hyperparams
control <- trainControl(method = "cv", number = 10)
params <- list(objective = "binary:logistic", eta = 0.1, max_depth = 6)

## train_model
fit <- lm(mpg ~ wt + hp, data = mtcars)
m1 <- lm(log(price) ~ area * district, homes)
lm(y ~ x, data = df)
model <- glm(outcome ~ age + sex, family = binomial, data = trial)
counts_fit <- glm(visits ~ ., data = train, family = poisson(link = "log"))
mixed <- lmer(score ~ time + (1 | subject), data = long)
m2 <- lme4::glmer(ill ~ dose + (1 | site), family = binomial, data = d)
forest <- randomForest(Species ~ ., data = train, ntree = 500)
rf <- ranger(y ~ ., train)
tree <- rpart(Survived ~ Sex + Age, data = train, method = "class")
knn <- train(y ~ ., data = training, method = "knn", trControl = control)
boosted <- xgboost(data = dtrain, nrounds = 100)
lasso <- glmnet(x, y, alpha = 1)
cox <- coxph(Surv(time, status) ~ arm, data = lung)
km <- survfit(Surv(time, status) ~ sex, data = lung)
smooth <- gam(y ~ s(x), data = df)
variance <- aov(yield ~ block + variety, data = plots)
clusters <- kmeans(scaled, centers = 3, nstart = 25)
hc <- hclust(dist(scaled))
pca <- prcomp(measurements, scale. = TRUE)
arima_fit <- auto.arima(series)
fitted_flow <- flow %>% fit(data = homes_train)
m3 <- update(m1, . ~ . - district)
svm_fit <- svm(label ~ ., data = train, kernel = "radial")

## compute_train_metric
summary(fit)
summary(model)
summary(m1)
summary(mod)$r.squared
AIC(m1, m2)
coef(fit)
exp(confint(model))
broom::tidy(fit, conf.int = TRUE)
glance(model)
res <- residuals(fit)

## define_search_space
tune_values <- expand.grid(mtry = 2:6, min.node.size = c(1, 5))
search_grid <- grid_regular(penalty(), mixture(), levels = 5)

## train_on_grid
tuned <- tune_grid(flow, resamples = folds, grid = search_grid)
cv <- cv.glmnet(x, y, nfolds = 10)
search <- tune(svm, y ~ ., data = train, ranges = list(cost = 10^(-1:2)))

## find_best_params
best <- select_best(tuned, metric = "rmse")
show_best(tuned)
knn$bestTune
lambda <- cv$lambda.min

## predict_on_test
pred <- predict(fit, newdata = test)
test$probability <- predict(model, test, type = "response")
predictions <- predict(forest, testing)
ahead <- forecast(arima_fit, h = 12)

## compute_test_metric
confusionMatrix(pred, test$y)
rmse <- sqrt(mean((test$y - pred)^2))
accuracy <- mean(predicted == actual)
auc(roc(test$y, probability))
collect_metrics(final)
postResample(pred, test$price)

## statistical_test
t.test(score ~ arm, data = trial)
result <- t.test(before, after, paired = TRUE)
chisq.test(table(df$sex, df$smoker))
wilcox.test(a, b)
cor.test(cars$speed, cars$dist)
shapiro.test(residuals(fit))
kruskal.test(weight ~ group, data = plants)
anova(m1, m2)
car::Anova(model, type = 3)
TukeyHSD(variance)

## features_selection
importance(forest)
varImp(knn)
vif(fit)
reduced <- stepAIC(full_model, direction = "both")
