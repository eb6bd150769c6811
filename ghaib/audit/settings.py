"""The `[audit]` section of a study file."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationInfo, field_validator

from ghaib.study import LocalPath, Settings

_YEARS = re.compile(r"(\d{4})?\s*(-|\N{EN DASH}|\.\.|to)?\s*(\d{4})?")
_SITE = re.compile(r"https?://(\S+@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[^\s?#]*)?", re.ASCII)
_URL = re.compile(r"[a-z][a-z0-9+]+://|[\w.-]+@[\w.-]+:")


def is_url(source: str) -> bool:
    return bool(_URL.match(source))


def parse_years(years: str | None) -> range:
    """The years in `2017-2025`, `2024`, `2020-` or `-2019`."""
    if years is None:
        return range(10000)
    parts = _YEARS.fullmatch(years.strip())
    if not parts or not (parts[1] or parts[3]) or (parts[3] and not parts[2]):
        raise ValueError("write years as 2017-2025, 2024, 2020- or -2019")
    span = range(int(parts[1] or 0), int(parts[3] or (9999 if parts[2] else parts[1])) + 1)
    if not span:
        raise ValueError("put the earlier year first")
    return span


class AuditSettings(Settings):
    anthology: str | None = None
    rev: str | None = None
    venue: str = "woah"
    years: str | None = None
    topic: str | None = None
    keywords: tuple[str, ...] = ()
    language: str | None = None
    languages: tuple[str, ...] = ()
    rules: LocalPath | None = None
    overrides: LocalPath | None = None
    full_text: bool = False
    papers: LocalPath | None = None
    mirror: str | None = None

    @property
    def reads_papers(self) -> bool:
        """A folder of papers asks for them to be read, unless `full_text` is set to false."""
        return self.full_text if "full_text" in self.model_fields_set else bool(self.papers)

    @property
    def focus(self) -> tuple[str, ...]:
        """The languages to show even with no paper, led by the study's own."""
        return (self.language, *self.languages) if self.language else self.languages

    @field_validator("anthology", mode="before")
    @classmethod
    def _folder_or_url(cls, source: Any, info: ValidationInfo) -> Any:
        if isinstance(source, Path) or (isinstance(source, str) and not is_url(source)):
            return str(Path(info.context or "") / Path(source).expanduser())
        return source

    @field_validator("mirror")
    @classmethod
    def _site(cls, mirror: str | None) -> str | None:
        if mirror is not None and not _SITE.fullmatch(mirror):
            raise ValueError("give the address under which the PDFs are, starting with https://")
        return mirror

    @field_validator("years", mode="before")
    @classmethod
    def _span(cls, years: Any) -> str | None:
        if years is None:
            return None
        span = parse_years(str(years))
        if len(span) == 1:
            return str(span[0])
        return f"{span[0] or ''}-{span[-1] if span[-1] < 9999 else ''}"
