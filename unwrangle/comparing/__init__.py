"""Comparing two scripts by their results, and finding the step at which they part."""
