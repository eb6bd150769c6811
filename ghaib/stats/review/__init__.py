"""Sheets for people to review: gold labels that every model disputes, and translations."""

from ghaib.stats.review.summary import Review as Review
from ghaib.stats.review.summary import review_table as review_table
