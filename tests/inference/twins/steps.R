# Each step that ends in a type's name has its twin in steps.py.txt.
suppressMessages({
  library(dplyr)
  library(tidyr)
})
sales <- tibble(
  id = c(1, 2, 3, 4, 5, 6, 7, 8),
  shop = c("quay", "mill", "quay", "ford", "mill", "quay", "weir", "weir"),
  code = c("A-11", "B-7", "A-30", "C-2", "B-41", "C-15", "A-9", "B-26"),
  qty = c(3, 12, 5, 1, 8, 9, 7, 2),
  price = c(4.5, 0.25, NA, 3.5, 1.75, 2.25, NA, 6.5)
)
shops <- tibble(shop = c("quay", "mill", "ford", "holt"), town = c("Ayr", "Rye", "Ely", "Wem"))
late <- tibble(shop = c("dyke", "moor"), town = c("Diss", "Bude"))
sizes <- tibble(size = c("small", "large"))
wide <- tibble(gauge = c("g1", "g2", "g3"), apr = c(41.5, 7, 38), may = c(55, 61.5, 47))
long <- tibble(plot = c("a", "a", "b", "b", "c", "c"), bed = rep(c("open", "shade"), 3), n = c(5, 8, 2, 9, 4, 7))
tags <- tibble(post = c(1, 2, 3), tag = c("r;pandas", "sql", "r;sql;awk"))
grid <- data.frame(x = c(1, 2, 3), y = c(4, 5, 6), row.names = c("p", "q", "r"))
notes <- tibble(stock = c(10, 20, 30, 40))
write.csv(shops, "shops.csv", row.names = FALSE) # save_table
out <- read.csv("shops.csv") # create_tables_load
out <- tibble(a = c(1, 2), b = c("x", "y")) # create_tables_create
out <- group_by(sales, shop) # identical_operation
out <- mutate(sales, year = 2024) # create_columns_create
out <- mutate(sales, line = substr(code, 1, 1)) # create_columns_extract
out <- mutate(sales, total = qty * price) # create_columns_mutate
out <- unite(sales, "label", shop, code, sep = "/", remove = FALSE) # combine_columns_merge
out <- separate(sales, code, c("line", "number"), sep = "-", remove = FALSE) # separate_columns
out <- mutate(sales, price = replace_na(price, 0)) # transform_columns_replace_na
out <- mutate(sales, shop = recode(shop, quay = "dock")) # transform_columns_replace
out <- mutate(sales, code = substr(code, 1, 1)) # transform_columns_extract
out <- mutate(sales, qty = qty * 12) # transform_columns_mutate
out <- rename(sales, amount = qty) # transform_columns_rename
out <- select(sales, id, qty) # delete_columns_select_keep
out <- select(sales, -code) # delete_columns_select_remove
out <- select(wide, may, gauge, apr) # transform_tables_rearrange
out <- filter(sales, qty > 5) # delete_rows_filter
out <- drop_na(sales, price) # delete_rows_dropna
out <- distinct(sales, shop, .keep_all = TRUE) # delete_rows_deduplicate
out <- head(tags, 2) # delete_rows_slice_keep
out <- arrange(sales, shop, desc(qty)) # transform_tables_sort
out <- semi_join(sales, shops, by = "shop") # delete_rows_semi_join
out <- anti_join(sales, shops, by = "shop") # delete_rows_anti_join
out <- left_join(sales, shops, by = "shop") # combine_tables_left_join
out <- inner_join(sales, shops, by = "shop") # combine_tables_inner_join
out <- right_join(shops, sales, by = "shop") # combine_tables_right_join
out <- full_join(sales, shops, by = "shop") # combine_tables_full_join
out <- cross_join(shops, sizes) # combine_tables_cross_join
out <- bind_rows(shops, late) # combine_tables_extend
out <- bind_cols(shops, notes) # combine_tables_extend_cols
out <- add_row(shops, shop = "dyke", town = "Diss") # create_rows_create
out <- add_row(wide, gauge = "Total", apr = sum(wide$apr), may = sum(wide$may)) # create_rows_summarize
out <- sales %>% group_by(shop) %>% summarise(mean_price = mean(price, na.rm = TRUE)) # combine_rows_summarize
out <- pivot_longer(wide, c(apr, may), names_to = "month", values_to = "mm") # transform_tables_fold
out <- pivot_wider(long, names_from = bed, values_from = n) # transform_tables_unfold
out <- as.data.frame(t(grid)) # transform_tables_transpose
out <- separate_longer_delim(tags, tag, ";") # separate_rows
out <- split(sales, sales$shop) # separate_tables
