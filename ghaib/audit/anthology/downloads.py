"""The papers' PDFs, downloaded gently into the cache."""

import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ghaib.audit.anthology.snapshot import without_login
from ghaib.audit.result import Unread
from ghaib.errors import GhaibError
from ghaib.files import cache_dir, write_file
from ghaib.progress import Progress

OFFICIAL_SITE = "https://aclanthology.org"
ASK_ABOVE = 100

Approve = Callable[[int, str], bool]
"""Whether to download this many PDFs from this site."""

_AT_A_TIME = 2
_NAME = re.compile(r"\w[\w.-]*", re.ASCII)
_CRC32 = re.compile(r"[0-9a-f]{8}")


class PdfLink(NamedTuple):
    """A PDF's name on the site, or its address elsewhere, and its CRC32 as hex digits."""

    name: str
    crc32: str


def download_pdfs(
    links: Sequence[PdfLink], site: str, approve: Approve | None, progress: Progress
) -> dict[PdfLink, Path | Unread]:
    """Each link's file, or why it has none. Files from earlier runs are not fetched again."""
    found: dict[PdfLink, Path | Unread] = {}
    wanted = {}
    for link in links:
        if not _NAME.fullmatch(link.name) or not _CRC32.fullmatch(link.crc32):
            found[link] = "elsewhere" if "://" in link.name else "missing"
            continue
        path = cache_dir() / "papers" / f"{link.name}.{link.crc32}.pdf"
        if path.is_file() and _matches(path.read_bytes(), link):
            found[link] = path
        else:
            wanted[link] = path
    if len(wanted) > ASK_ABOVE and not (approve and approve(len(wanted), without_login(site))):
        raise GhaibError(
            f"The full texts need {len(wanted):,} PDFs from {without_login(site)}. Accept the "
            "download with --yes, choose fewer papers, or give your own files with --papers."
        )
    return found | (_fetch_all(wanted, site, progress) if wanted else {})


def _fetch_all(
    wanted: dict[PdfLink, Path], address: str, progress: Progress
) -> dict[PdfLink, Path | Unread]:
    from concurrent.futures import ThreadPoolExecutor

    from ghaib.audit.anthology.site import Site

    def fetch(link: PdfLink) -> Path | Unread:
        content = site.get(f"{link.name.removesuffix('.pdf')}.pdf", lambda c: _matches(c, link))
        if isinstance(content, str):
            return content
        write_file(wanted[link], content)
        return wanted[link]

    found: dict[PdfLink, Path | Unread] = {}
    with ThreadPoolExecutor(_AT_A_TIME) as pool, Site(address) as site:
        for link, result in zip(wanted, pool.map(fetch, wanted), strict=True):
            found[link] = result
            progress("Downloading papers", len(found), len(wanted))
    return found


def _matches(content: bytes, link: PdfLink) -> bool:
    return zlib.crc32(content) == int(link.crc32, 16)
