from unwrangle.core.source import Source
from unwrangle.r_support.parse import parse
from unwrangle.r_support.sites import find_sites

EXPECTED = {
    "b <- a %>% f() |> g(h(x))": [("f()", None), ("h(x)", None), ("g(h(x))", "b")],
    "b <- suppressWarnings(read.csv(p))": [("read.csv(p)", "b")],
    "b <- if (x) f(a) else a": [("f(a)", "b"), ("a", "b")],
    "a %<>% f %T>% print()": [("f", "a")],
    "names(a)[2] <- 'x'": [("names(a)[2] <- 'x'", "a")],
    "l[[i]] <- f(a)": [("f(a)", "l[[i]]"), ("l[[i]] <- f(a)", "l")],
    "dt[, x := 1]": [("dt[, x := 1]", "dt")],
    "mutate(a, y = f(x))": [("mutate(a, y = f(x))", None)],
    "ggplot(f(a), aes(g(x))) + geom_point()": [("f(a)", None)],
    "map(l, ~ f(.x))": [("f(.x)", None), ("map(l, ~ f(.x))", None)],
    "s <- . %>% f()": [],
    "quote(f(a)); y ~ f(x)": [],
    "for (i in 1:9) s <- s + x[i] * m[i, 1]": [],
    "x <- 1" + " + f" * 1500: [("1" + " + f" * 1500, "x")],
}


def test_sites_and_their_targets():
    programs = parse([Source("a.R", text, "r") for text in EXPECTED])
    found = [[(site.span.text, site.target) for site in find_sites(one)] for one in programs]
    assert dict(zip(EXPECTED, found, strict=True)) == EXPECTED


def test_a_site_belongs_to_the_innermost_simple_statement():
    text = "f <- function(d) {\n if (ok) d <- head(d)\n tryCatch({ e <- tail(d) })\n}"
    sites = find_sites(parse([Source("a.R", text, "r")])[0])
    assert [site.statement.span.text for site in sites] == ["d <- head(d)", "e <- tail(d)"]
