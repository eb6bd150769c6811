"""One hash for what a study asks of a run."""

from ghaib import __version__
from ghaib.experiment.design.models import check_models, resolve
from ghaib.experiment.settings import ExperimentSettings
from ghaib.provenance import digest
from ghaib.study import Protocol

_DECIDING = {
    *("language", "datasets", "controls", "splits", "sample", "sizes", "balanced", "text_column"),
    *("repeat_one_in", "conditions", "given", "as_written", "prompts", "parser"),
}


def request_digest(settings: ExperimentSettings, protocol: Protocol, seed: int) -> str:
    """A hash of the settings that decide the table, and of none that only sets the pace."""
    translator = settings.translator and resolve(settings.translator, settings).identity
    models = [model.identity for model in check_models(settings)]
    stated = settings.model_dump(mode="json", include=_DECIDING)
    return digest([__version__, protocol, seed, stated, models, translator])
