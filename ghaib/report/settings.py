"""The `[report]` section of a study."""

from pydantic import Field

from ghaib.study import LocalPath, Settings


class ReportSettings(Settings):
    previous: LocalPath | None = None
    """An earlier results folder. The report then opens with what changed."""
    reviews: list[LocalPath] = []
    """Filled-in review sheets."""
    examples: int = Field(default=0, ge=0, le=200)
    """How many posts each list in PRIVATE-posts.html holds. With 0, that file is not written."""
