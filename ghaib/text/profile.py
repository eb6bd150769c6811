"""One language's rules, ready to use."""

from collections.abc import Sequence
from typing import Any

from ghaib.text import normalise, variety
from ghaib.text.masking import MASKS
from ghaib.text.rules import LanguageVariety, Role


class Profile:
    """One language's rules. Get one from `load_profile`."""

    def __init__(self, code: str, name: str) -> None:
        self.code, self.name = code, name
        self.scripts: tuple[str, ...] = ("Arabic", "Latin")
        self.masks: tuple[str, ...] = MASKS
        self.letter_rules = "Arabic look-alikes of Urdu letters are mended."
        rows: list[tuple[str, str, Role, tuple[str, ...], str]] = [
            ("nastaliq", "Nastaliq", "native", ("ur-Arab",), "Arabic"),
            ("roman_urdu", "Roman Urdu", "romanised", ("ur-Latn",), "Latin"),
            ("english", "English", "english", ("en",), "Latin"),
            (
                "nastaliq_english",
                "Nastaliq with English",
                "native_mixed",
                ("ur-Arab", "en"),
                "Arabic",
            ),
            (
                "roman_urdu_english",
                "Roman Urdu with English",
                "romanised_mixed",
                ("ur-Latn", "en"),
                "Latin",
            ),
            ("other", "Other", "other", (), ""),
        ]
        self.varieties = {
            n: LanguageVariety(name=n, title=t, role=r, tags=g, script=s) for n, t, r, g, s in rows
        }
        self.romanised_words = variety._list("roman_urdu")

    def named(self, *roles: Role) -> tuple[str, ...]:
        return tuple(name for name, kind in self.varieties.items() if kind.role in roles)

    def stored(self) -> dict[str, Any]:
        return {"format": 1, "code": self.code, "name": self.name}

    def clean(self, text: str) -> str:
        return normalise.clean(text)

    def clean_all(self, texts: Sequence[str]) -> list[str]:
        return normalise.clean_all(texts)

    def match_keys(self, texts: Sequence[str], *, cleaned: bool = False) -> list[str]:
        return normalise.keys_of_clean(texts if cleaned else self.clean_all(texts))

    def tag_varieties(self, texts: Sequence[str], *, cleaned: bool = False) -> list[str]:
        return list(variety.varieties(texts, cleaned=cleaned))

    def is_code_switched(self, text: str) -> bool:
        return variety.is_code_switched(text)

    def code_switch_precision(self) -> dict[str, Any]:
        return dict(variety.code_switch_precision())

    def own_share(self, text: str) -> float:
        return variety.urdu_share(text)

    def check_language(self, texts: Sequence[str], origin: object) -> None:
        """Refuse raw posts that are plainly in another language."""
