"""A table of results, read into arrays of small codes."""
