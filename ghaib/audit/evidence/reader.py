"""One paper's file, read into evidence. This runs in worker processes."""

import faulthandler
import os
import re
from functools import lru_cache
from pathlib import Path

import msgspec

from ghaib.audit.anthology.pages import extract_pages
from ghaib.audit.cache import recall, store, text_file
from ghaib.audit.evidence.scanned import PaperFile, Reading, StudiedRules, Vocabulary
from ghaib.audit.evidence.studied import StudyFinder
from ghaib.audit.result import Unread

SECONDS_FOR_A_PAPER = 120

_ENGLISH_WORDS = re.compile(r"\b(?:the|of|and|we|to|in|is|this)\b", re.IGNORECASE)
_JUDGED_FROM = 5000
_CHARACTERS_PER_WORD = 200
"""English papers have one of those words in about every 30 characters."""


def read_paper(file: PaperFile, rules: bytes) -> Reading:
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
        # Nothing else can interrupt PDFium, so a file that holds it up ends this worker.
        faulthandler.dump_traceback_later(SECONDS_FOR_A_PAPER, file=nowhere, exit=True)
        try:
            return _reading(file, rules)
        finally:
            faulthandler.cancel_dump_traceback_later()


def _reading(file: PaperFile, rules: bytes) -> Reading:
    pages = _pages(file)
    if isinstance(pages, str):
        return Reading((), pages)
    studied = _finder(rules).evidence(file.title, file.abstract, pages)
    if any(found.field == "text" for found in studied) or _is_english(" ".join(pages)):
        return Reading(studied, None)
    return Reading((), "not_english")


def _pages(file: PaperFile) -> list[str] | Unread:
    cached = text_file(file.checksum)
    if pages := recall(cached, list[str]):
        return pages
    path = Path(file.path)
    try:
        extracted = extract_pages(path.read_bytes(), is_pdf=path.suffix.casefold() == ".pdf")
    except OSError:
        return "broken"
    if isinstance(extracted, list):
        store(cached, extracted)
    return extracted


@lru_cache(maxsize=1)
def _finder(rules: bytes) -> StudyFinder:
    return StudyFinder(*msgspec.msgpack.decode(rules, type=tuple[Vocabulary, StudiedRules]))


def _is_english(text: str) -> bool:
    words = len(_ENGLISH_WORDS.findall(text))
    return len(text) < _JUDGED_FROM or words * _CHARACTERS_PER_WORD > len(text)
