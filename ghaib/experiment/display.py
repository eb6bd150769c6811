"""The former names of the progress system, until the pipeline has moved."""

from ghaib.console import progress_bars as live_progress
from ghaib.progress import Progress as Watch
from ghaib.progress import silent as unwatched

__all__ = ["Watch", "live_progress", "unwatched"]
