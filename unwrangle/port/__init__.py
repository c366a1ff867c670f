"""Porting R to pandas, and comparing two scripts."""
