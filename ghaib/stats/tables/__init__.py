"""The statistics as tables, for the terminal and the report."""
