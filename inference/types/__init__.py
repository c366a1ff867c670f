"""The 39 types of step. Each says when it is possible, how to find it, and how to say it."""
