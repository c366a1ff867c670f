mystery(x)
mean(x, mystery = TRUE)
mad(x, center = 0)
stats::filter(x, 1)
countrycode::year(d)
x %mystery% y
sum(x, rm.na = TRUE)
stats::lag(x)
str_detect(s, "[a-z&&[^b]]")
factor(s, exclude = NULL)
str_split_fixed(s, " ", 2)
months(3)
cor(x, y, method = "kendall")
rollmean(x, 3)
case_when(x > 1)
coef(x)[1]
coef(lm(y ~ x + k))[2]
