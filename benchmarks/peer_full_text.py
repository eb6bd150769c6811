"""The plain way to read papers: extract each one's text, and search it for the study's languages.

With `pypdfium2` it only extracts, which shows the limit for one process.
"""

import re
import sys
from pathlib import Path

NAMES = re.compile(
    r"\b(English|Hindi|German|Arabic|Italian|Dutch|Spanish|Portuguese|Chinese|French|Russian"
    r"|Bengali|Urdu)\b"
)


def with_pypdf(file):
    import pypdf

    text = "\n".join(page.extract_text() for page in pypdf.PdfReader(file).pages)
    return set(NAMES.findall(text.rpartition("\nReferences")[0] or text))


def with_pypdfium2(file):
    import pypdfium2

    return len([page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file)])


read = {"pypdf": with_pypdf, "pypdfium2": with_pypdfium2}[sys.argv[1]]
print(len([read(file) for file in Path(sys.argv[2]).glob("*.pdf")]))
