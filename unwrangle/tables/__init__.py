"""Reading and comparing files and the tables in them."""
