"""From a model's name to its address, key, parameters and price."""

import os
import re
from datetime import date
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict

from ghaib.errors import GhaibError, suggest, unknown
from ghaib.experiment.design.model_settings import Connection, ModelSettings
from ghaib.experiment.settings import DATA, ExperimentSettings
from ghaib.printing import Table
from ghaib.study import read_toml

# What a server adds to the name that was asked for: a snapshot's date, a revision, a default tag.
_VERSION = re.compile(r"-\d{4}-\d\d-\d\d|-\d{8}|-\d{3,4}|@[\w.-]+|:latest|\.gguf")
_OF_THE_PROVIDER = {
    *("provider", "api_key_env", "other_key_env"),
    *("entry_limits", "requests_header", "tokens_header", "counts_output_limit"),
}


class Model(BaseModel):
    """A model as a run uses it. It names the variable that holds the key, and never the key."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    id: str
    base_url: str
    provider: str | None = None
    api_key_env: str | None = None
    other_key_env: str | None = None
    parameters: dict[str, Any] = {}
    token_parameter: str = "max_tokens"
    reasoning_tokens: int = 0
    served_as: tuple[str, ...] = ()
    price: tuple[float, float] | None = None
    concurrency: int = 16
    timeout: float = 120
    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None
    requests_header: str | None = None
    tokens_header: str | None = None
    counts_output_limit: bool = False
    entry_limits: dict[str, float] = {}
    tier: str | None = None
    released: date | None = None
    retires: date | None = None
    rerouted: bool = False
    successors: tuple[str, ...] = ()

    def api_key(self) -> str | None:
        variables = filter(None, (self.api_key_env, self.other_key_env))
        return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), None)

    @property
    def retired(self) -> bool:
        return self.retires is not None and self.retires <= date.today()

    @property
    def problem(self) -> str | None:
        """Why the model cannot be called, as far as is known without the network."""
        if self.retired:
            rerouted = ", and another model now answers to its name" if self.rerouted else ""
            instead = " or ".join(self.successors) or "another model"
            return f"Reported retired on {self.retires}{rerouted}. Use {instead}."
        key = self.api_key()
        if self.api_key_env and not key:
            return f"No key. Set the environment variable {self.api_key_env}."
        if key and not (key.isascii() and key.isprintable()):
            return f"{self.api_key_env} holds characters that no key has. Copy the key again."
        return None

    def cost(self, input_tokens: float, output_tokens: float) -> float:
        """US dollars, or 0 where the price is not known."""
        input_price, output_price = self.price or (0, 0)
        return (input_tokens * input_price + output_tokens * output_price) / 1e6

    def answers_as(self, served: str) -> bool:
        """Whether `served`, the name in a reply, is this model or a dated snapshot of it."""
        asked, found = (name.casefold().rpartition("/")[2] for name in (self.id, served))
        asked = asked.removesuffix("-latest").removesuffix(":latest")
        version = found.removeprefix(asked)
        return served in self.served_as or (
            found.startswith(asked)
            and (version in ("", "-latest") or bool(_VERSION.fullmatch(version)))
        )


@cache
def _registry() -> dict[str, Any]:
    return read_toml(DATA / "models.toml")


def check_models(settings: ExperimentSettings) -> list[Model]:
    """The models of `settings`. Each one's `problem` says if it lacks a key or is retired."""
    chosen = settings.models or [ModelSettings(name=name) for name in _registry()["published"]]
    by_name: dict[str, Model] = {}
    for model in (resolve(one, settings) for one in chosen):
        if by_name.setdefault(model.name, model) != model:
            raise GhaibError(
                f"Two models are named {model.name!r}. Give each a `name` of its own, and the "
                "provider's name for it as `id`.",
                model.name,
            )
    return list(by_name.values())


def resolve(chosen: ModelSettings, shared: ExperimentSettings) -> Model:
    """Lay the model's own settings over the shared ones, the registry's and the provider's."""
    own = chosen.model_dump(exclude_defaults=True)
    common = shared.model_dump(include=set(Connection.model_fields), exclude_defaults=True)
    if chosen.base_url:
        common = {k: v for k, v in common.items() if k not in ("base_url", "api_key_env")}
    url = chosen.base_url or shared.base_url
    listed = _listed(chosen, url)
    if url and url != listed.get("base_url"):
        listed = {key: value for key, value in listed.items() if key not in _OF_THE_PROVIDER}
        if not listed.get("rerouted"):  # another host may still serve a retired model
            listed.pop("retires", None)
    if own.get("api_key_env") or common.get("api_key_env"):
        listed.pop("other_key_env", None)
    parameters: dict[str, Any] = {"temperature": 0}
    for layer in (listed, common, own):
        parameters |= layer.get("parameters", {})
        parameters = {k: v for k, v in parameters.items() if k not in layer.get("omit", ())}
    stated = {key: value for key, value in (common | own).items() if value and key != "provider"}
    return Model.model_validate(listed | stated | {"id": listed["id"], "parameters": parameters})


def _listed(chosen: ModelSettings, url: str | None) -> dict[str, Any]:
    """What the registry says of a model and its provider."""
    providers, models = _registry()["providers"], _registry()["models"]
    name = chosen.id or chosen.name
    prefix, _, rest = name.partition(":")
    prefixed = bool(rest) and prefix in providers
    model_id = rest if prefixed else name
    entry = models.get(name) or models.get(model_id, {})
    at_url = next((key for key, value in providers.items() if value["base_url"] == url), None)
    provider = chosen.provider or (prefix if prefixed else at_url or entry.get("provider"))
    if provider is None and url is None:
        raise GhaibError(
            f"Unknown model {name!r}. {suggest(name, models)} For any other, write "
            f"PROVIDER:MODEL ({', '.join(providers)}) or give --base-url.",
            name,
        )
    if provider is not None and provider not in providers:
        raise unknown("provider", provider, providers)
    if entry.get("provider", provider) != provider:
        entry = {key: entry[key] for key in ("tier", "released") if key in entry}
    return {**providers.get(provider, {}), **entry, "provider": provider, "id": model_id}


def registry_models() -> list[Model]:
    return check_models(ExperimentSettings.model_validate({"models": list(_registry()["models"])}))


def models_table(models: list[Model]) -> Table:
    def state(model: Model) -> str:
        soon = f"Retires on {model.retires}. " if model.retires and not model.retired else ""
        return soon + (model.problem or ("Ready." if model.api_key_env else "Needs its server."))

    return Table(
        "Models",
        ["Model", "Provider", "Tier", "Released", "$ in", "$ out", "State"],
        [
            [
                m.name,
                m.provider,
                m.tier,
                str(m.released or ""),
                *(m.price or (None, None)),
                state(m),
            ]
            for m in models
        ],
        "Prices are US dollars per million tokens. Name any other model as PROVIDER:MODEL.",
    )
