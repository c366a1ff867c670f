"""Steps that R does at once, and whose replay must not pair each row with every other."""

from support.running import explain_code

STEPS = """
    suppressMessages(library(dplyr))
    n <- 40000
    d <- data.frame(minute = seq_len(n) - 0.5, side = rep(1:2, n / 2))
    spans <- data.frame(from = 0:(n - 1), to = 1:n, side = rep(2:1, n / 2))
    d$hour <- as.factor(apply(as.matrix(d$minute), 2, cut, seq(0, n, 4000), labels = FALSE))
    d$half <- sapply(d$minute, function(value) round(value / 3, 1))
    d$label <- mapply(function(a, b) paste(a, round(b, 1)), d$side, d$half)
    within <- left_join(d, spans, join_by(minute >= from, minute < to))
    first <- left_join(d, spans, by = "side", multiple = "last")
    d$again <- duplicated(strsplit(d$label, " "))
"""


def test_each_is_verified_within_the_bound():
    steps = explain_code(STEPS, ".R").steps
    assert [(step.place.line, step.evidence) for step in steps] == [
        (line, "verified") for line in range(3, 11)
    ]
