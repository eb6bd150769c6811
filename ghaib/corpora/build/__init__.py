"""From raw rows to a release: labels, duplicates, the combined set and splits."""
