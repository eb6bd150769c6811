"""An estimate and a test, as they are saved. Every rate is a fraction."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, or else the reason that it is `undefined`."""

    n: int
    count: int | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    undefined: str | None = None


@dataclass(frozen=True)
class SignificanceTest:
    """`p` is before correction, and `significant` after it."""

    test: str
    statistic: float | None = None
    df: int | None = None
    p: float | None = None
    p_adjusted: float | None = None
    significant: bool | None = None
    undefined: str | None = None
    n: int | None = None


@dataclass(frozen=True, kw_only=True)
class PairedTest(SignificanceTest):
    """McNemar's test. `difference` is the first rate minus the second."""

    only_first: int
    only_second: int
    difference: Estimate

    @property
    def first_is_higher(self) -> bool:
        """Whether the first rate is significantly the higher."""
        return bool(self.significant) and self.only_first > self.only_second


_OLDER = "not computed by the ghaib that wrote these statistics"
NOT_COMPUTED = Estimate(0, undefined=_OLDER)
NOT_TESTED = PairedTest(
    "McNemar", undefined=_OLDER, only_first=0, only_second=0, difference=NOT_COMPUTED
)
