"""`ghaib stats`."""

import click

from ghaib.stats.cli import analyse, review, sample_size


class _AnalyseByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["analyse", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_AnalyseByDefault, subcommand_metavar="RUN_OR_RESULTS | COMMAND [ARGS]...")
def stats() -> None:
    """Rates, intervals and tests, from a run or any results table.

    `ghaib stats RUN_OR_RESULTS` is short for `ghaib stats analyse RUN_OR_RESULTS`, whose help
    lists the options.

    \b
    Example:
      ghaib stats results/run
      ghaib stats results.csv --correction holm --format json
    """


stats.add_command(analyse.analyse)
stats.add_command(review.review_sheet)
stats.add_command(review.review_summary)
stats.add_command(sample_size.sample_size)
