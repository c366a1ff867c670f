"""What a step did to its tables, whichever language it came from."""
