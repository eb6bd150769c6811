"""Sheets for people to review: gold labels that every model disputes, and translations."""
