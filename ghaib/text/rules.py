"""What a language profile's TOML file may say."""

from typing import Literal

from ghaib.study import Settings

Role = Literal["native", "romanised", "english", "native_mixed", "romanised_mixed", "other"]


class LanguageVariety(Settings):
    """One way of writing that a post can be tagged with."""

    name: str
    title: str
    role: Role
    tags: tuple[str, ...] = ()
    """BCP 47 tags of what its posts hold."""
    script: str = ""
    """The first word of its letters' Unicode names, such as Arabic or Latin."""
