"""Train and evaluate the model of column meanings."""
