"""What a script's columns mean, and what each stretch of it is for."""
