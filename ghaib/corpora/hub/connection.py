"""Reaching the Hub: its address, the token, the proxy and the time limit."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import httpx2
from huggingface_hub import HfApi, close_session, get_session, get_token
from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

from ghaib import __version__
from ghaib.corpora.hub.failures import LOG_IN, explain
from ghaib.corpora.hub.repository import Repository
from ghaib.errors import GhaibError
from ghaib.network import is_loopback

TIMEOUT_SECONDS = 120


@contextmanager
def connect(name: str, token: str | None, *, write: bool) -> Iterator[Repository]:
    """Yield the repository `name` at `HF_ENDPOINT`. A failed call becomes a `GhaibError`."""
    token = (token or get_token() or "").strip()
    if write and not token:
        raise GhaibError(f"There is no Hugging Face token, so nothing was uploaded. {LOG_IN}")
    if not (token.isascii() and token.isprintable()):
        raise GhaibError(f"The Hugging Face token holds characters that no token has. {LOG_IN}")
    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    api = HfApi(endpoint, token or False, library_name="ghaib", library_version=__version__)
    try:
        host = httpx2.URL(api.endpoint).host
        with (
            _without_proxy(host) if is_loopback(host) else nullcontext(),
            _time_limit(),
            disable_progress_bars(),
            tempfile.TemporaryDirectory(prefix="ghaib-") as downloads,
        ):
            yield Repository(api, name, Path(downloads), TIMEOUT_SECONDS)
    except (OSError, ValueError, RuntimeError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        message = explain(error, name, api.endpoint, write)
        raise GhaibError(message.replace(token, "***") if len(token) > 8 else message) from None


@contextmanager
def _without_proxy(host: str) -> Iterator[None]:
    """The environment is the only way to tell hf_xet, for which `*` covers no IP address."""
    usual = {name: os.environ.get(name) for name in ("no_proxy", "NO_PROXY")}
    os.environ.update(dict.fromkeys(usual, f"*,{host}"))
    close_session()
    try:
        yield
    finally:
        close_session()
        for name, value in usual.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def _time_limit() -> Iterator[None]:
    """The client's own default is to wait for ever."""
    try:
        session = get_session()
    except (ImportError, ValueError, httpx2.InvalidURL):
        # The error's own text can hold the proxy's password.
        raise GhaibError(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Give an http:// "
            "one or unset it. A socks5:// proxy needs `pip install httpx2[socks]`."
        ) from None
    usual, session.timeout = session.timeout, httpx2.Timeout(TIMEOUT_SECONDS)
    try:
        yield
    finally:
        session.timeout = usual
