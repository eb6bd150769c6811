"""`ghaib stats sample-size`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ghaib.console import (
    PATH,
    Format,
    format_option,
    show,
)
from ghaib.stats.cli.options import share

if TYPE_CHECKING:
    from ghaib.stats import Metric


@click.command("sample-size")
@click.option("--difference", type=share, required=True, help="To detect, such as 0.02 or 2%.")
@click.option(
    "--discordant",
    type=share,
    help="The share of posts where the two models differ.  [default: 20%]",
)
@click.option("--pilot", type=PATH, metavar="RUN_OR_RESULTS", help="Take that share from results.")
@click.option(
    "--metric",
    type=click.Choice(["instability", "missed_in_urdu"], case_sensitive=False),
    default="missed_in_urdu",
    show_default=True,
    help="The rate to take from the pilot.",
)
@click.option(
    "--models",
    type=click.IntRange(2, 1000),
    help="The models to compare, for Bonferroni's correction.  [default: the pilot's, or 2]",
)
@click.option("--power", type=share, default=0.8, show_default=True, help="The chance to detect.")
@click.option("--alpha", type=share, default=0.05, show_default=True, help="Over all pairs.")
@format_option
def sample_size(
    difference: float,
    discordant: float | None,
    pilot: Path | None,
    metric: "Metric",
    models: int | None,
    power: float,
    alpha: float,
    style: Format,
) -> None:
    """Find the posts needed to detect a difference between two models.

    For rates p and q, the discordant share is at most p + q.

    \b
    Example:
      ghaib stats sample-size --difference 2% --discordant 10% --models 5
    """
    from dataclasses import asdict
    from math import comb

    from ghaib import stats as api
    from ghaib.errors import GhaibError
    from ghaib.stats.power import observed_discordance

    if pilot and discordant is None:
        statistics = api.analyse(pilot, api.StatsSettings(resamples=100))
        observed = observed_discordance(statistics, metric)
        if not observed:
            raise GhaibError(f"No two models in {pilot} differ on a post. Give --discordant.")
        discordant, models = max(observed, difference), models or len(statistics.counted_models)
    elif pilot:
        raise click.UsageError("Give only one of --discordant and --pilot.")
    size = api.sample_size(
        difference, discordant, power=power, alpha=alpha, comparisons=comb(models or 2, 2)
    )
    show(style, asdict(size), [size.table()])
