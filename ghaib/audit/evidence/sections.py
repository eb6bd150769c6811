"""The parts of a paper's text that are not about its own work."""

import re
from collections.abc import Iterator, Sequence

_NUMBER = r"(?:(\d{1,2}(?:\.\d)*)\.?|[IVX]{1,4}\.)\s+"
_NUMBERED = re.compile(r"^ *(\d{1,2}(?:\.\d)*)\.?\s+[A-Z][^\n]{2,70}(?<![.,;])$", re.MULTILINE)
_ABSTRACT = re.compile(r"^ *(?:Abstract|ABSTRACT)\b", re.MULTILINE)
_APPENDIX = re.compile(
    r"^ *(?:(?i:appendix|appendices|supplementary materials?)\b[^\n]{0,70}"
    r"|[A-H](?:\.\d)?\.? +[A-Z][^\n.,]{2,60})$",
    re.MULTILINE,
)
_YEAR = re.compile(r"[ (\n](?:19|20)\d\d[a-z]?[.),]")
_FRONT_MATTER = 3000
_LONGEST_SECTION = 9000
_BETWEEN_REFERENCES = 1200
_AFTER_LAST_YEAR = 250


class SectionFinder:
    def __init__(
        self, references: Sequence[str], skipped: Sequence[str], others: Sequence[str]
    ) -> None:
        self._headings = _heading(f"(?P<references>{'|'.join(references)})|{'|'.join(skipped)}")
        self._any = _heading(rf"(?:{'|'.join([*references, *skipped, *others])})(?: [\w&]+){{0,3}}")
        self._introduction = _heading("introduction")

    def without_skipped(self, text: str) -> str:
        """The text with line breaks in place of each skipped part, so that nothing moves."""
        parts: list[str] = []
        kept_from = 0
        for start, end in self._skipped(text):
            parts += text[kept_from:start], "\n" * len(text[start:end])
            kept_from = end
        return "".join(parts) + text[kept_from:]

    def _skipped(self, text: str) -> Iterator[tuple[int, int]]:
        """The authors and their affiliations, related work, acknowledgements and references."""
        end = 0
        if abstract := _ABSTRACT.search(text, 0, _FRONT_MATTER):
            end = abstract.start()
            yield 0, end
        while heading := self._headings.search(text, end):
            if heading["references"]:
                end = _end_of_references(text, heading.end())
            else:
                end = self._end_of_section(text, heading)
            yield heading.start(), end

    def introduction(self, text: str) -> range:
        heading = self._introduction.search(text)
        return range(heading.start(), self._end_of_section(text, heading)) if heading else range(0)

    def _end_of_section(self, text: str, heading: re.Match[str]) -> int:
        start, limit = heading.end(), heading.end() + _LONGEST_SECTION
        following = _following(heading[1]) if heading[1] else ()
        for numbered in _NUMBERED.finditer(text, start, limit):
            if numbered[1] in following:
                limit = numbered.start()
                break
        for named in self._any.finditer(text, start, limit):
            if not (heading[1] and (named[1] or "").startswith(f"{heading[1]}.")):
                return named.start()
        appendix = None if heading[1] else _APPENDIX.search(text, start, limit)
        return appendix.start() if appendix else limit


def _heading(names: str) -> re.Pattern[str]:
    return re.compile(rf"^ *(?:{_NUMBER})?(?=[A-Z])(?i:{names}):? *$", re.MULTILINE)


def _following(number: str) -> list[str]:
    """The numbers that can end a section: 2.2 and 3 after 2.1."""
    parts = number.split(".")
    return [".".join([*parts[:i], str(int(part) + 1)]) for i, part in enumerate(parts)]


def _end_of_references(text: str, start: int) -> int:
    """At an appendix, or where the years stop, since a table can come before the next heading."""
    last = start
    while year := _YEAR.search(text, last, last + _BETWEEN_REFERENCES):
        last = year.end()
    for appendix in _APPENDIX.finditer(text, start, last + _AFTER_LAST_YEAR):
        if not _YEAR.search(text, appendix.start() - 12, appendix.start() + 1):
            return appendix.start()
    return last + _AFTER_LAST_YEAR
