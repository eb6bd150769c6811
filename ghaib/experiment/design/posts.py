"""A post of a run's sample."""

from typing import NamedTuple


class SampledPost(NamedTuple):
    dataset: str
    id: str
    text: str
    gold: str | None
    harmful: bool | None
    label_basis: str | None
    control: bool
    source_label: str
    variety: str = ""
    repeated: bool = False
