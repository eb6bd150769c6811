"""Request files in OpenAI's batch format.

A file's name ends in a hash of its content. That tells ours from a user's, even from results that
were saved over one of ours, and gives each round's files names of their own.
"""

import re
from collections.abc import Container, Iterable, Iterator
from hashlib import sha256
from pathlib import Path

import msgspec

from ghaib.errors import GhaibError
from ghaib.experiment.ledger.batch_log import BatchRequest
from ghaib.files import write_file
from ghaib.provenance import file_sha256

_NAME = re.compile(r".+-\d+-([0-9a-f]{8})\.jsonl")
_START = re.compile(r'\{"custom_id":"(\w+)","method":')
_LONGEST_STEM = 60


def remove_request_files(folder: Path, ids: Container[str]) -> None:
    """Remove the files that are as we wrote them, and hold requests of the run with these `ids`."""
    for path in sorted(folder.iterdir()):
        named = _NAME.fullmatch(path.name)
        if named and path.is_file() and file_sha256(path).startswith(named[1]):
            with path.open("rb") as file:
                first = _START.match(file.readline().decode(errors="replace"))
            if first and first[1] in ids:
                path.unlink()


def write_request_files(
    folder: Path, model: str, requests: Iterable[BatchRequest], max_lines: int, max_bytes: int
) -> Iterator[tuple[Path, int]]:
    """Write one model's requests, and yield each file with its number of lines."""
    stem = re.sub(r"[^A-Za-z0-9]+", "-", model).strip("-")[:_LONGEST_STEM] or "model"
    for part, lines in enumerate(_parts(map(_line, requests), max_lines, max_bytes), 1):
        content = b"".join(lines)
        path = folder / f"{stem}-{part:03}-{sha256(content).hexdigest()[:8]}.jsonl"
        if path.exists():
            raise GhaibError(
                f"{path} has changed since ghaib wrote it, and would be replaced. If it holds "
                "results, import them. Otherwise move it.",
                path,
            )
        write_file(path, content)
        yield path, len(lines)


def _line(request: BatchRequest) -> bytes:
    call = request.call
    line = {"custom_id": request.id, "method": "POST", "url": f"/v1{call.path}"}
    text = msgspec.json.encode(line | {"body": call.body()})
    # Some readers end a line at these, which JSON allows unescaped.
    for character in "\N{NEXT LINE}\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}":
        text = text.replace(character.encode(), b"\\u%04x" % ord(character))
    return text + b"\n"


def _parts(lines: Iterable[bytes], max_lines: int, max_bytes: int) -> Iterator[list[bytes]]:
    part: list[bytes] = []
    size = 0
    for line in lines:
        if len(line) > max_bytes:
            raise GhaibError(f"One request takes {len(line):,} bytes. Raise --max-bytes.")
        if len(part) == max_lines or size + len(line) > max_bytes:
            yield part
            part, size = [], 0
        part.append(line)
        size += len(line)
    if part:
        yield part
