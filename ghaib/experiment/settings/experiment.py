"""The `[experiment]` section of a study file."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from ghaib.experiment.settings.conditions import Condition, ConditionName, Prompt
from ghaib.experiment.settings.models import Connection, Dollars, ModelSettings
from ghaib.study import LocalPath, Study

Parser = Literal["default", "paper"]


def _named(entries: object) -> object:
    """Let a bare name stand for a table that holds only the name."""
    entries = [entries] if isinstance(entries, str) else entries
    if not isinstance(entries, list | tuple):
        return entries
    return [{"name": entry} if isinstance(entry, str) else entry for entry in entries]


def _size_or_all(value: object, check: ValidatorFunctionWrapHandler) -> object:
    try:
        return check(value)
    except ValidationError:
        raise ValueError('give a whole number above 0, or "all"') from None


Size = Annotated[int, Field(gt=0)]


class ExperimentSettings(Connection):
    """The design of a run, and how its models are reached. No models means the study's five."""

    models: Annotated[tuple[ModelSettings, ...], BeforeValidator(_named)] = ()
    datasets: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()
    language: str | None = None
    profiles: tuple[LocalPath, ...] = ()
    splits: tuple[Literal["train", "validation", "test"], ...] = ()
    sample: Annotated[Size | Literal["all"] | None, WrapValidator(_size_or_all)] = None
    sizes: dict[str, Size] = {}
    balanced: bool = False
    text_column: str = "text"
    repeat_one_in: Annotated[int, Field(ge=0)] = 10
    conditions: Annotated[tuple[Condition, ...], BeforeValidator(_named)] = ()
    translator: Annotated[
        ModelSettings | None, BeforeValidator(lambda v: {"name": v} if isinstance(v, str) else v)
    ] = None
    given: dict[ConditionName, str] = {}
    renderings: LocalPath | None = None
    as_written: bool = False
    prompts: dict[str, Prompt] = {}
    parser: Parser | None = None
    max_cost: Dollars | None = None
    retries: Annotated[int, Field(ge=0, le=20)] = 4

    @model_validator(mode="after")
    def _key_has_one_address(self) -> Self:
        if self.api_key_env and not self.base_url:
            raise ValueError(
                "api_key_env needs base_url, or the key would go to every model's provider. "
                "Give both, or set api_key_env for one model in the study file"
            )
        return self

    @model_validator(mode="after")
    def _renderings_are_used(self) -> Self:
        if self.renderings and not self.given:
            raise ValueError("renderings needs `given`, such as --given translated=english")
        if self.as_written and (self.conditions or self.translator or self.given):
            raise ValueError("as_written leaves no room for conditions, a translator or `given`")
        return self

    @property
    def inputs(self) -> list[Path]:
        """The files that a run reads, besides its corpus."""
        return [*self.profiles, *filter(None, [self.renderings])]

    @classmethod
    def from_study(cls, study: Study, **overrides: Any) -> Self:
        """The study's settings, with those given on a command line in their place.

        A name picks the study's own table for that model or condition. A new `base_url` does not
        inherit the key of the one that it replaces. An empty `given` sets the renderings aside.
        """
        stated = study.section("experiment", cls)
        moved = bool(overrides.get("base_url"))

        def unkeyed(model: ModelSettings) -> ModelSettings:
            leaving = moved and not model.base_url
            return model.model_copy(update={"api_key_env": None}) if leaving else model

        listed = [*stated.models, *filter(None, [stated.translator])]
        models = {model.name: unkeyed(model) for model in reversed(listed)}
        translator = overrides.get("translator") or (stated.translator and stated.translator.name)
        conditions = {condition.name: condition for condition in stated.conditions}
        overrides |= {
            "models": tuple(models.get(name, name) for name in overrides.get("models") or ())
            or tuple(map(unkeyed, stated.models)),
            "conditions": tuple(conditions.get(n, n) for n in overrides.get("conditions") or ()),
            "translator": models.get(translator or "", translator),
            "parameters": (stated.parameters | (overrides.get("parameters") or {})) or None,
        }
        without_renderings = overrides.get("given") == {}
        overrides["given"] = (stated.given | (overrides.get("given") or {})) or None
        # The prompts of the study's other models and conditions are not misspelt, only unused.
        chosen = [*overrides["models"], *(overrides["conditions"] or stated.conditions)]
        spare = _prompts_of([*stated.models, *stated.conditions]) - _prompts_of(chosen)
        spare -= {"classify", "translate", overrides.get("prompt") or stated.prompt}
        overrides["prompts"] = overrides.get("prompts") or {
            n: p for n, p in stated.prompts.items() if n not in spare
        }
        overrides["folder"] = stated.folder
        if moved:
            overrides["api_key_env"] = overrides.get("api_key_env") or ""
        if overrides.get("sample"):
            overrides["sizes"] = {}
        settings = study.section("experiment", cls, **overrides)
        aside: dict[str, Any] = {"given": {}, "renderings": None} if without_renderings else {}
        return settings.model_copy(update=aside)


def _prompts_of(entries: list[object]) -> set[str | None]:
    models = {entry.prompt for entry in entries if isinstance(entry, ModelSettings)}
    conditions = [entry for entry in entries if isinstance(entry, Condition)]
    return models | {rewrite.prompt for entry in conditions for rewrite in entry.rewrites}
