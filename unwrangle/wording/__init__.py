"""A plan in English. Nothing here knows pandas."""
