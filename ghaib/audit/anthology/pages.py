"""A paper's file, as the text of each page."""

import re
from unicodedata import normalize

from ghaib.audit.anthology.columns import one_column
from ghaib.audit.result import Unread
from ghaib.errors import GhaibError
from ghaib.files import decode

MAX_PAPER_BYTES = 64 * 1024**2
MAX_PAGES = 500
MAX_CHARACTERS = 3_000_000

_LEAST_ON_A_PAGE = 200
_OBJECTS_IN_A_DRAWN_PAGE = 200  # some printers turn every letter into a shape
_PDFIUM_HYPHEN = "\ufffe"  # a noncharacter, so it has no name
_BROKEN_WORD = re.compile(r"-\n(?=[a-z])")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\N{SOFT HYPHEN}]")
_LETTERS = re.compile(r"[^\W\d_]{2}")


def extract_pages(content: bytes, *, is_pdf: bool) -> list[str] | Unread:
    """The pages, or why there are none. In a text file, a form feed ends a page."""
    pages = _pdf_pages(content) if is_pdf else _text_pages(content)
    if isinstance(pages, str):
        return pages
    if len(pages) > MAX_PAGES or sum(map(len, pages)) > MAX_CHARACTERS:
        return "oversized"
    return list(map(_joined, pages)) if any(map(_LETTERS.search, pages)) else "scanned"


def _text_pages(content: bytes) -> list[str] | Unread:
    try:
        text = decode(content, "")
    except GhaibError:
        return "broken"
    if len(text) > MAX_CHARACTERS:
        return "oversized"
    return list(map(one_column, re.sub(r"\r\n?", "\n", text).split("\f")))


def _pdf_pages(content: bytes) -> list[str] | Unread:
    import pypdfium2 as pdfium

    pages, pictures = [], 0
    try:
        with pdfium.PdfDocument(content) as document:
            if len(document) > MAX_PAGES:
                return "oversized"
            for page in document:
                pages.append(page.get_textpage().get_text_range())
                if len(pages[-1]) < _LEAST_ON_A_PAGE:
                    drawn = pdfium.raw.FPDFPage_CountObjects(page) >= _OBJECTS_IN_A_DRAWN_PAGE
                    pictures += drawn or any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
                page.close()
    except pdfium.PdfiumError as error:
        return "encrypted" if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD else "broken"
    return "scanned" if 2 * pictures > len(pages) else pages


def _joined(page: str) -> str:
    """With ligatures undone, and words that a line's end had split made whole."""
    page = _CONTROL.sub("", normalize("NFKC", page)).replace(_PDFIUM_HYPHEN, "")
    return _BROKEN_WORD.sub("", page.replace("\t", " ").replace(" \n", "\n"))
