reorder_within(k > 1, ifelse(k == 1, 10, k), k %% 2 == 0)
