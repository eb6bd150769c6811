"""Score systems on the test split of a release, and keep its leaderboard."""

import lazy_loader

# The public names are in __init__.pyi, and are imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
