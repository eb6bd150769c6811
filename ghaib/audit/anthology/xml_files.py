"""A snapshot's collection files, as bytes."""

import os
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from ghaib.files import read_bytes

MAX_XML_BYTES = 256 * 1024**2


def collection_names(folder: Path) -> list[str]:
    return sorted(n for n in os.listdir(folder) if n.endswith(".xml") and n[0] != ".")  # noqa: PTH208


def read_collection(file: Path) -> tuple[bytes, str]:
    """The content, and a checksum that does not depend on the line ends that git gave it."""
    data = read_bytes(file, MAX_XML_BYTES)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    return data, xxh3_128_hexdigest(data)
