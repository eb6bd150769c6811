"""What a study file or a command can set for one model, or for all of them."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit, urlunsplit

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from ghaib.experiment.settings.secrets import secret_parameter
from ghaib.labels import Verdict, our_word
from ghaib.study import LocalPath, Settings

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Spelled = Annotated[Verdict, BeforeValidator(lambda word: our_word(str(word)) or word)]


def _checked_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give the whole address, such as http://localhost:8000/v1")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return urlunsplit((parts.scheme, parts.netloc.lower(), path, "", ""))


class Connection(Settings):
    """What can be set for one model or for all of them."""

    base_url: Annotated[str, AfterValidator(_checked_url)] | None = None
    api_key_env: str | None = None
    concurrency: Annotated[int, Field(gt=0, le=1024)] | None = None
    requests_per_minute: Positive | None = None
    tokens_per_minute: Positive | None = None
    timeout: Positive | None = None
    price: tuple[Dollars, Dollars] | None = None
    parameters: dict[str, JsonValue] = {}
    omit: tuple[str, ...] = ()
    served_as: tuple[str, ...] = ()
    labels: dict[str, _Spelled] | None = None
    threshold: Annotated[float, Field(gt=0, lt=1)] | None = None
    prompt: str | None = None
    translates: bool | None = None
    keep_going: bool | None = None
    folder: Annotated[LocalPath, Field(validate_default=True)] = Path()
    """Where a model's files are looked for before the current folder: the study file's."""

    @model_validator(mode="before")
    @classmethod
    def _no_secrets(cls, data: Any) -> Any:
        """Checked on the whole table, so that the error does not quote the value."""
        if isinstance(data, dict):
            if set("@?") & set(str(data.get("base_url") or "")):
                raise ValueError(
                    "base_url is recorded with the run, so it cannot hold a password or a query. "
                    "Put the key in an environment variable, and name that in api_key_env"
                )
            variable = str(data.get("api_key_env") or "NONE")
            if not variable.isidentifier() or (len(variable) > 24 and not variable.isupper()):
                raise ValueError(
                    "api_key_env takes the name of an environment variable, such as MY_API_KEY, "
                    "and not the key itself"
                )
            if place := secret_parameter(data.get("parameters")):
                raise ValueError(
                    f"{place} looks like a secret, and parameters are recorded with the run. "
                    "Put the key in an environment variable, and name that in api_key_env"
                )
        return data

    @model_validator(mode="after")
    def _free_parameters(self) -> Self:
        for name in self.parameters.keys() & {"model", "messages", "input", "stream", "n"}:
            raise ValueError(f"the parameter {name!r} is set by the experiment. Remove it")
        return self


class ModelSettings(Connection):
    """One model. What is left out comes from the registry's entry of that name."""

    name: Annotated[str, Field(min_length=1)]
    id: str | None = None
    provider: str | None = None
    tier: Literal["frontier", "open-weight"] | None = None
    released: date | None = None
    retires: date | None = None
    token_parameter: Literal["max_tokens", "max_completion_tokens"] | None = None
    reasoning_tokens: Annotated[int, Field(ge=0)] | None = None
    revision: Annotated[str, Field(min_length=1)] | None = None
    leave_out: tuple[str, ...] = ()
    guard: bool | None = None
