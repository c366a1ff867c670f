"""Labelled examples, training and evaluation. Not installed."""
