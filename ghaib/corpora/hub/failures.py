"""The Hub's failures as messages that give the server's reason and the fix."""

import re

import httpx2
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

LOG_IN = "Run `hf auth login`, or set HF_TOKEN to a token that may write."
_AGAIN = "Run the same command again: it completes what is left."
_REJECTED_CARD = "Invalid metadata in README.md."
_FULL = re.compile(r"\b(storage|quota)\b", re.IGNORECASE)
# hf_xet raises ConnectionError whatever the answer was, and gives the status only in its text.
_XET_STATUS = re.compile(r"HTTP status \w+ error \((\d{3}) ([^)]*)\)")


def is_xet_refusal(error: BaseException) -> bool:
    return bool(_XET_STATUS.search(str(error)))


def explain(error: BaseException, name: str, endpoint: str, write: bool) -> str:
    """What to tell the user about a failed call for the repository `name`."""
    if str(error).startswith(_REJECTED_CARD):
        return (
            f"The Hub rejected the card: {_one_line(str(error).removeprefix(_REJECTED_CARD))}. "
            "Nothing was uploaded. Its front matter comes from the study's title, language and "
            "licences: correct the one that is named. `--dry-run --out DIR` shows the card."
        )
    # The client wraps the failures of downloads and of large uploads in errors of its own.
    if not isinstance(error, httpx2.HTTPError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set, so the Hub cannot be reached. Unset it."
    if isinstance(error, httpx2.InvalidURL | httpx2.UnsupportedProtocol):
        return f"HF_ENDPOINT is {endpoint!r}, which is no address. Start it with https://."
    if isinstance(error, HfHubHTTPError):
        reason = error.server_message or error.response.reason_phrase
        return _refusal(error.response.status_code, reason, name, write)
    if answer := _XET_STATUS.search(str(error)):
        return _refusal(int(answer[1]), answer[2], name, write)
    cause = _one_line(error) or type(error).__name__
    if isinstance(error, httpx2.TransportError | ConnectionError):
        return f"The connection to {endpoint} failed ({cause}). {_AGAIN}"
    return f"A call to {endpoint} failed: {cause}. {_AGAIN}"


def _refusal(status: int, reason: str, name: str, write: bool) -> str:
    said, owner = f"{status}: {_one_line(reason)}", name.partition("/")[0]
    if not write and status in (401, 403, 404):
        return (
            f"There is no folder {name}, and the Hub does not give out such a dataset ({said}). "
            "Check the name and revision. For a private or gated one, get access and run "
            "`hf auth login`."
        )
    if status == 401:
        return f"The Hub did not accept the token ({said}). {LOG_IN}"
    if write and (status in (402, 413, 507) or (status == 403 and _FULL.search(reason))):
        return (
            f"The Hub has no room for {name} ({said}). Free some of {owner}'s storage or raise "
            "its quota, or publish under another owner."
        )
    if status in (403, 404):
        return (
            f"The Hub refused to write to {name} ({said}). Check the name, your storage quota, "
            f"and that the token may write for {owner}."
        )
    if status in (409, 412):
        return f"{name} changed while it was being published ({said}). {_AGAIN}"
    if status == 429 or status >= 500:
        return f"The Hub is busy or failing ({said}). Wait a little. {_AGAIN}"
    return f"The Hub refused the request for {name} ({said}). Put that right, and run this again."


def _one_line(text: object) -> str:
    words = "".join(c if c.isprintable() else " " for c in str(text)).split()
    return " ".join(words)[:300].removeprefix("- ").rstrip(".")
