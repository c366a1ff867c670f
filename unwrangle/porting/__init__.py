"""Porting R to pandas."""
