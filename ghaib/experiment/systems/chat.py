"""One attempt at one call, through the `openai` client, with its own retries turned off."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

import aiohttp
import httpx2
import openai

from ghaib.experiment.calling.failures import Failure, failure
from ghaib.experiment.design.models import Model
from ghaib.experiment.replies.reading import Reply
from ghaib.experiment.systems.calls import Call, estimate_tokens

_CONNECT_SECONDS = 10
_SHORTEST_SECRET = 8


class _Foreign(openai.AsyncOpenAI):
    """A client for any other provider than OpenAI.

    The stock one sends every address the organisation, project and custom headers that it finds
    in the environment.
    """

    @property
    def default_headers(self) -> dict[str, Any]:
        kind = "application/json"
        return {"Accept": kind, "Content-Type": kind, "User-Agent": self.user_agent}


class Endpoint:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.announced: tuple[float | None, float | None] = None, None
        """The requests and tokens a minute that the provider's headers allow."""
        self._url = f"{model.base_url}/chat/completions"
        self._key = model.api_key() or "none"
        connections = httpx2.Limits(max_connections=model.concurrency)
        self._client = (openai.AsyncOpenAI if model.provider == "openai" else _Foreign)(
            api_key=self._key,
            admin_api_key="",
            base_url=model.base_url,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAioHttpClient(limits=connections, follow_redirects=False),
        )

    async def close(self) -> None:
        await self._client.close()

    async def send(self, call: Call) -> Reply:
        """The server's reply, which may be a block or a refusal. Anything else is a `Failure`."""
        start = time.monotonic()
        try:
            response = await self._post(call)
            self._read_limits(response.headers)
            reply = self._reply(call, response)
        except Failure as failed:
            if failed.kind != "blocked":
                raise
            reply = Reply(finish="content_filter", refusal=str(failed))
        return reply._replace(seconds=time.monotonic() - start)

    async def _post(self, call: Call) -> httpx2.Response:
        try:
            async with asyncio.timeout(self.model.timeout):
                # The typed method takes several times the CPU, and hides malformed replies.
                return await self._client.post(self._url, body=call.body(), cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            raise self._failure(error.status_code, error.response) from None
        except TimeoutError:
            raise Failure("passing", f"no reply within {self.model.timeout:g} s") from None
        except (openai.APIError, httpx2.HTTPError, aiohttp.ClientError) as error:
            cause = error.__cause__ or error
            raise Failure("passing", self._safe(f"connection failed: {cause}")) from None

    def _failure(self, status: int, response: httpx2.Response) -> Failure:
        return failure(status, response.headers, self._safe(response.text), self.model)

    def _safe(self, text: object) -> str:
        """A server's words, without the key and without what UTF-8 cannot hold."""
        words = str(text or "").encode(errors="replace").decode()
        return words.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else words

    def _read_limits(self, headers: httpx2.Headers) -> None:
        requests, tokens = (
            float(value) or None if (value := headers.get(name or "", "")).isdecimal() else None
            for name in (self.model.requests_header, self.model.tokens_header)
        )
        self.announced = requests or self.announced[0], tokens or self.announced[1]

    def _reply(self, call: Call, response: httpx2.Response) -> Reply:
        try:
            document = json.loads(response.content)
            if error := document.get("error"):  # some gateways send their errors with status 200
                code = str(error.get("code"))
                raise self._failure(int(code) if code.isdecimal() else 500, response)
            choice = document["choices"][0]
            message = choice.get("message") or {}
            text = message.get("content") or ""
            if not isinstance(text, str):
                text = "".join(part["text"] for part in text if part["type"] == "text")
            reply = Reply(
                text=self._safe(text),
                finish=self._safe(choice.get("finish_reason")),
                refusal=self._safe(message.get("refusal")),
                served=self._safe(document.get("model")),
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Failure("passing", "the reply is not a chat completion") from None
        if reply.finish in ("error", "abort") or (
            not message and reply.defect in (None, "unparsed")
        ):
            raise Failure("passing", f"the reply has no whole message (finish: {reply.finish})")
        used, made = _usage(document) or (round(call.tokens[0]), round(estimate_tokens(text)))
        return reply._replace(
            input_tokens=used, output_tokens=made, cost=self.model.cost(used, made)
        )


def _usage(document: dict[str, Any]) -> tuple[int, int] | None:
    with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError):
        usage = document["usage"]
        used = int(usage["prompt_tokens"])
        # A server may count thinking in the total alone, and bill it as output.
        made = max(
            int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - used
        )
        return (used, made) if used > 0 else None
    return None
