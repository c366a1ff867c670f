"""Rewriting R pipes as one operation per statement."""
