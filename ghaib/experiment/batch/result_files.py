"""Reading the output and error files of a batch job, as OpenAI, Groq and vLLM write them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ghaib.errors import GhaibError
from ghaib.files import read_text

# Results may also have been indented, or gathered in a list.
_BETWEEN = re.compile(r"[\s,\[\]\N{ZERO WIDTH NO-BREAK SPACE}]*")


class BatchResult(NamedTuple):
    request_id: str
    own_id: str
    """The service's id for this result, which differs if the request was submitted twice."""
    status: int
    body: Any


def read_results(path: Path, notes: list[str]) -> Iterator[BatchResult]:
    """The file's results. A last line that breaks off, as in a killed job, is noted and skipped."""
    text, decode = read_text(path), json.JSONDecoder().raw_decode
    start = end = 0

    def problem(what: str) -> GhaibError:
        line = text.count("\n", 0, start) + 1
        return GhaibError(f"{path}, line {line}, {what} Nothing was imported.", path)

    while (between := _BETWEEN.match(text, end)) and (start := between.end()) < len(text):
        try:
            record, end = decode(text, start)
        except (ValueError, RecursionError):
            if not end or text[start] != "{" or "\n" in text[start:].rstrip():
                raise problem("is not JSON. Give the job's .jsonl file as it came.") from None
            notes.append(f"The last line of {path} breaks off or is not JSON, and was skipped.")
            return
        if (result := _result(record)) is not None:
            yield result
        elif isinstance(record, dict) and {"custom_id", "body"} <= record.keys():
            raise problem("is a request. Give only the files that the batch job wrote.")
        else:
            raise problem(
                "is not a result in OpenAI's batch format, which has `custom_id`, and `response` "
                "or `error`. Give the job's output or error file."
            )
    if not end:
        notes.append(f"{path} is empty.")


def _result(record: Any) -> BatchResult | None:
    if not isinstance(record, dict) or not record.keys() & {"response", "error"}:
        return None
    request_id, response = record.get("custom_id"), record.get("response") or {}
    if not (isinstance(request_id, str) and isinstance(response, dict)):
        return None
    status = str(response.get("status_code"))
    # Early versions of vLLM give the completion itself as the response.
    body = response.get("body") if response.keys() & {"body", "status_code"} else response
    if not body:  # an expired request has no response, and vLLM's errors have no body
        body = {"error": record.get("error") or "the result is empty"}
    own_id = str(record.get("id"))
    return BatchResult(request_id, own_id, int(status) if status.isdecimal() else 200, body)
