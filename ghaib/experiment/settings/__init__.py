"""What a study file or a command can set."""

from pathlib import Path

from ghaib.experiment.settings.conditions import Condition, Prompt, Rewrite
from ghaib.experiment.settings.experiment import ExperimentSettings, Parser

DATA = Path(__file__).parents[1] / "data"
"""The packaged settings, which a study's own are laid over."""

__all__ = ["DATA", "Condition", "ExperimentSettings", "Parser", "Prompt", "Rewrite"]
