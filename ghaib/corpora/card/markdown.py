"""Markdown in which a value stays text, wherever a template puts it."""

import re
from collections.abc import Iterable

from ghaib.printing import escape_markdown, with_and

_LINK = re.compile(r"(https?://[^\s<>`|\0-\x1f\x7f-\x9f]*[^\s<>`|\0-\x1f\x7f-\x9f.,;:)])")
# These start a heading, a list or a rule when a value opens a line or a list's item.
_OPENS_A_BLOCK = re.compile(r"^(?=[#+=-])|^\d+(?=[.)](?: |$))|(?<= )(?=#+$)")
_ENTITY = re.compile(r"&(?=\\?#?\w+;)")
_TEX = re.compile(r"\\[^\s]")


class Markdown(str):
    """Text that a template writes as it is. Every other value is escaped."""


def as_markdown(value: object) -> str:
    if isinstance(value, Markdown):
        return value
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    pieces = _LINK.split(re.sub(r"[\s\0-\x1f\x7f-\x9f]+", " ", str(value)))
    text = "".join(f"<{p}>" if i % 2 else _escaped(p) for i, p in enumerate(pieces))
    opening = text.lstrip()
    return text.removesuffix(opening) + _OPENS_A_BLOCK.sub(r"\g<0>\\", opening)


def without_tex(text: str) -> str:
    """A citation that was copied from BibTeX, in plain letters."""
    if not _TEX.search(text):
        return text
    from pylatexenc.latex2text import LatexNodes2Text

    literal = re.sub(r"(?<!\\)[%&$#]", r"\\\g<0>", text).replace("/~", r"/\textasciitilde{}")
    return str(LatexNodes2Text().latex_to_text(literal))


def own_markdown(text: str) -> Markdown:
    return Markdown(text.replace("\r\n", "\n").strip("\n"))


def code(value: object) -> Markdown:
    text = " ".join(str(value).split())
    ticks, pad = _ticks(text, 1), " " * ("`" in text)
    return Markdown(f"{ticks}{pad}{text}{pad}{ticks}")


def fenced(text: str, language: str) -> Markdown:
    return Markdown(f"{_ticks(text, 3)}{language}\n{text.strip()}\n{_ticks(text, 3)}")


def listed(values: Iterable[str]) -> str:
    items = list(values)
    text = with_and(items)
    return Markdown(text) if all(isinstance(item, Markdown) for item in items) else text


def _escaped(text: str) -> str:
    """An ampersand stays bare where it can, since `\\&` in a citation reads as TeX."""
    return _ENTITY.sub("&amp;", "&".join(map(escape_markdown, text.split("&"))))


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
