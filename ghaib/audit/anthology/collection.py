"""The few fields that the audit needs, from a collection file of any schema."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec
from acl_anthology.text import MarkupText
from acl_anthology.utils.ids import build_id, infer_year
from acl_anthology.utils.text import remove_extra_whitespace
from lxml import etree

from ghaib.errors import GhaibError

_FORMATTING = ("fixed-case", "i", "b", "u", "sc", "tt", "a", "url")
_CITED_AS = {
    "journal": "journal-title",
    "volume": "journal-volume",
    "number": "journal-issue",
    "month": "month",
    "address": "address",
    "publisher": "publisher",
}
_JOURNAL_ISSUE = re.compile(r",? Vol(ume|\.) ?\d.*")
_TEX_STYLE = re.compile(r"\\(?:textbf|textit|texttt|textsc|text|emph|mathbf)\{([^{}\\]*)\}")
_TEX_SCRIPT = re.compile(r"[_^](?:\{([^{}\\]*)\}|([A-Za-z0-9]))")
_NO_TEX = re.compile(r"[A-Za-z0-9 .,:?'+=<>()/\N{MULTIPLICATION SIGN}-]*")


class PaperMetadata(msgspec.Struct, frozen=True, gc=False):
    id: str
    title: str
    abstract: str
    withdrawn: bool
    key: str
    authors: str
    pages: str
    doi: str
    pdf: etree._Element | None

    @property
    def link(self) -> tuple[str, str]:
        """The PDF's name and hash. The newer schema leaves out a name that is the paper's id."""
        if self.pdf is None:
            return "", ""
        return (self.pdf.text or self.id).strip(), self.pdf.get("hash", "")


@dataclass(frozen=True)
class Volume:
    id: str
    year: int
    title: str
    cited_as: dict[str, str]
    entries: list[PaperMetadata]


def parse(data: bytes, path: Path) -> etree._Element:
    parser = etree.XMLParser(
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
        resolve_entities="internal",  # type: ignore[arg-type]
    )
    # By far the commonest markup, which is quicker to drop before parsing.
    data = data.replace(b"<fixed-case>", b"").replace(b"</fixed-case>", b"")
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
    meta = {field.tag: field for field in volume.iterfind("meta/*")}
    fields = {name: _text(meta[tag]) for name, tag in _CITED_AS.items() if tag in meta}
    if volume.get("type") == "journal" and "journal" not in fields:
        fields["journal"] = _JOURNAL_ISSUE.sub("", _text(meta.get("booktitle")))
    return fields


def _entry(paper: etree._Element, identifier: str) -> PaperMetadata:
    """This runs for every paper in the Anthology, so it visits each element only once."""
    fields: dict[str, etree._Element] = {}
    authors = []
    for field in paper:
        if (tag := field.tag) == "author":
            authors.append(_name(field))
        else:
            fields[tag] = field
    get = fields.get
    pdf, key, pages, doi = get("pdf", get("url")), get("bibkey"), get("pages"), get("doi")
    return PaperMetadata(
        identifier,
        _text(get("title")),
        _text(get("abstract")),
        "retracted" in fields or "removed" in fields,
        "" if key is None else key.text or "",
        " and ".join(authors),
        "" if pages is None else pages.text or "",
        "" if doi is None else doi.text or "",
        pdf,
    )


def _name(author: etree._Element) -> str:
    first = last = None
    for part in author:
        if (tag := part.tag) == "first":
            first = part.text
        elif tag == "last":
            last = part.text
        if first and last:
            return f"{last}, {first}"
    return last or first or ""


def _text(element: etree._Element | None) -> str:
    if element is None:
        return ""
    if len(element):
        etree.strip_tags(element, *_FORMATTING)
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
    """A formula as text. TeX is slow to parse, so the simple ones are not, and the others once."""
    simple = _TEX_SCRIPT.sub(r"\1\2", _TEX_STYLE.sub(r"\1", source))
    simple = re.sub(r"\\times(?![A-Za-z])", "\N{MULTIPLICATION SIGN}", simple)
    if _NO_TEX.fullmatch(simple):
        return simple
    holder = etree.Element("span")
    etree.SubElement(holder, "tex-math").text = source
    return MarkupText.from_xml(holder).as_text()
