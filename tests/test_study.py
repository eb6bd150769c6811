import pytest

from ghaib import GhaibError
from ghaib.audit import AuditSettings
from ghaib.corpora import CorporaSettings
from ghaib.experiment import ExperimentSettings
from ghaib.stats import StatsSettings


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        (AuditSettings, {"veneu": "woah"}, "Did you mean 'venue'"),
        (CorporaSettings, {"sources": {"mine": {"header": "perhaps"}}}, "sources.mine.header"),
        (ExperimentSettings, {"sample": -1}, "sample: give a whole number above 0"),
        (StatsSettings, {"colour": 1}, "unknown setting 'colour'"),
    ],
)
def test_bad_settings_from_python_raise_our_own_error(settings, given, message):
    with pytest.raises(GhaibError, match=message):
        settings(**given)
