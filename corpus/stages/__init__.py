"""Train and evaluate the model of stages."""
