"""One result, and only the steps that it depends on."""
