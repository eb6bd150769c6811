"""The few fields that the audit needs, from a collection file of any schema."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from acl_anthology.text import MarkupText
from acl_anthology.utils.ids import build_id, infer_year
from acl_anthology.utils.text import remove_extra_whitespace
from lxml import etree

from ghaib.errors import GhaibError

_FORMATTING = ("fixed-case", "i", "b", "u", "sc", "tt", "a")
_FIELDS = ("title", "abstract", "retracted", "removed", "bibkey", "pages", "doi", "url", "pdf")
_CITED_AS = {
    "journal": "journal-title",
    "volume": "journal-volume",
    "number": "journal-issue",
    "month": "month",
    "address": "address",
    "publisher": "publisher",
}
_JOURNAL_ISSUE = re.compile(r",? Vol(ume|\.) ?\d.*")
_NO_TEX = re.compile(r"[A-Za-z0-9 .,+=<>()/-]*")


class PaperMetadata(NamedTuple):
    id: str
    title: str
    abstract: str
    withdrawn: bool
    key: str
    authors: str
    pages: str
    doi: str
    link: str
    crc32: str


@dataclass(frozen=True)
class Volume:
    id: str
    year: int
    title: str
    cited_as: dict[str, str]
    entries: list[PaperMetadata]


def parse(data: bytes, path: Path) -> etree._Element:
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities="internal")  # type: ignore[arg-type]
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _damaged(path, f"is cut off or damaged ({error.msg})") from None
    if root.tag != "collection" or not root.get("id"):
        raise _damaged(path, "is not an Anthology collection")
    return root


def volumes(root: etree._Element, path: Path, venues: Collection[str] = ()) -> Iterator[Volume]:
    """The volumes of these venues, or of all. Front matter is not an entry."""
    collection = root.attrib["id"]
    assert isinstance(collection, str)
    for volume in root.iterchildren("volume"):
        stated = {(venue.text or "").strip().lower() for venue in volume.iterfind("meta/venue")}
        if venues and (stated or {collection.partition(".")[2]}).isdisjoint(venues):
            continue
        number = volume.get("id", "")
        etree.strip_tags(volume, *_FORMATTING)
        try:
            yield Volume(
                build_id(collection, number),
                int(volume.findtext("meta/year") or infer_year(collection)),
                _text(volume.find("meta/booktitle")),
                _cited_as(volume),
                [
                    _entry(paper, build_id(collection, number, paper.get("id", "")))
                    for paper in volume.iterchildren("paper")
                    if paper.get("id") != "0"
                ],
            )
        except ValueError as error:
            raise _damaged(path, f"has a bad id or year in volume {number!r} ({error})") from None


def _damaged(path: Path, problem: str) -> GhaibError:
    return GhaibError(f"{path} {problem}. Replace it with a whole copy.", path)


def _cited_as(volume: etree._Element) -> dict[str, str]:
    fields = {name: _text(volume.find(f"meta/{tag}")) for name, tag in _CITED_AS.items()}
    if volume.get("type") == "journal" and not fields["journal"]:
        fields["journal"] = _JOURNAL_ISSUE.sub("", _text(volume.find("meta/booktitle")))
    return {name: value for name, value in fields.items() if value}


def _entry(paper: etree._Element, identifier: str) -> PaperMetadata:
    fields = {field.tag: field for field in paper.iterchildren(*_FIELDS)}
    link, crc32 = "", ""
    if (pdf := fields.get("pdf", fields.get("url"))) is not None:
        link, crc32 = (pdf.text or identifier).strip(), pdf.get("hash", "")
    return PaperMetadata(
        identifier,
        _text(fields.get("title")),
        _text(fields.get("abstract")),
        "retracted" in fields or "removed" in fields,
        _text(fields.get("bibkey")),
        " and ".join(map(_name, paper.iterchildren("author"))),
        _text(fields.get("pages")),
        _text(fields.get("doi")),
        link,
        crc32,
    )


def _name(author: etree._Element) -> str:
    parts = {part.tag: part.text for part in author}
    first, last = parts.get("first"), parts.get("last") or ""
    return f"{last}, {first}" if first else last


def _text(element: etree._Element | None) -> str:
    if element is None:
        return ""
    if len(element):
        etree.strip_tags(element, "url")
    if not len(element):
        return remove_extra_whitespace(_one_line(element.text))
    for formula in element.iter("tex-math"):
        formula.text = _tex(formula.text or "")
    etree.strip_tags(element, "tex-math")
    for part in element.iter():
        part.text, part.tail = _one_line(part.text), _one_line(part.tail)
    return MarkupText.from_xml(element).as_text()


def _one_line(text: str | None) -> str:
    """The library drops a line break, which would join the words on either side."""
    return (text or "").replace("\n", " ")


@lru_cache(maxsize=1 << 16)
def _tex(source: str) -> str:
    """A formula as text. TeX is slow to parse, so each distinct formula is parsed once."""
    if _NO_TEX.fullmatch(source):
        return source
    holder = etree.Element("span")
    etree.SubElement(holder, "tex-math").text = source
    return MarkupText.from_xml(holder).as_text()
