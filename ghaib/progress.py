"""How library code reports progress without printing."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, step: str, done: int, total: int | None, detail: str = "", /) -> None:
        """Report a step's units done, their total where it is known, and any word on them."""


def silent(step: str, done: int, total: int | None, detail: str = "") -> None:
    """The default `Progress`: report nothing."""
