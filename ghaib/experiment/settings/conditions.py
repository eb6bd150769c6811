"""What a study file can say of prompts and conditions."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ghaib.study import Settings

ConditionName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]*$")]
Share = Annotated[float, Field(ge=0, le=1)]


class Prompt(Settings):
    """Under a packaged prompt's name, what is left out stays as packaged."""

    system: str = ""
    user: str = "{text}"

    @model_validator(mode="after")
    def _holds_the_post(self) -> Self:
        if "{text}" not in self.user:
            raise ValueError("`user` must hold {text}, where the post goes")
        return self


class Rewrite(Settings):
    """How posts of some varieties are rewritten, and what counts as a result."""

    prompt: str
    varieties: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    urdu_share: tuple[Share, Share] = (0.0, 1.0)
    urdu_kept: Share | None = None
    script: str | None = None
    script_share: Share = 0.6


class Condition(Settings):
    """A rewriting of the post before it is classified."""

    name: ConditionName
    fixed: bool = False
    """Whether the translator rewrites for every model."""
    round_trip: bool = False
    """Whether it is for the control alone, whose rewriting is translated back into English."""
    rewrites: tuple[Rewrite, ...] = ()
