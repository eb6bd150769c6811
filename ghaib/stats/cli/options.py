"""What the `ghaib stats` commands share."""

import click

from ghaib.console import PATH

source_argument = click.argument("source", metavar="RUN_OR_RESULTS", type=PATH)
headline_option = click.option(
    "--headline",
    metavar="CONDITION",
    help="The condition to compare with the post as written, such as fixed_translator.  "
    "[default: translated]",
)


def share(value: object) -> float:
    """An option's value, given as a fraction or in percent."""
    text = str(value).strip()
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)
