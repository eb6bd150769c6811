"""Write cli.md from the commands' own help."""

from pathlib import Path

import click

from ghaib.cli import main

PAGE = Path(__file__).with_name("cli.md")
_WORTH_SHARING = 5


def commands(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=96, **command.context_settings)
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from commands(command.get_command(context, child), child, context)
    else:
        yield context


def section(context, earlier):
    """A command's help. A long run of options that an earlier one has is named, not repeated."""
    command, page = context.command, context.make_formatter()
    command.format_usage(context, page)
    command.format_help_text(context, page)
    options = list(filter(None, (option.get_help_record(context) for option in command.params)))
    shared = {path: [o for o in options if o in others] for path, others in earlier.items()}
    closest = max(shared, key=lambda path: len(shared[path]), default=None)
    earlier[context.command_path], also = options, ""
    if closest and len(shared[closest]) > _WORTH_SHARING:
        options = [option for option in options if option not in shared[closest]]
        names = ", ".join(f"`{names.split()[0].rstrip(',')}`" for names, _ in shared[closest])
        if len(shared[closest]) == len(earlier[closest]):
            also = f"\nIt takes all the options of `{closest}` too.\n"
        else:
            also = f"\nIt shares these options with `{closest}`: {names}.\n"
    if options:
        with page.section("Options"):
            page.write_dl(options)
    return f"## {context.command_path}\n\n```text\n{page.getvalue().rstrip()}\n```\n{also}"


def reference():
    title = "# Commands\n\nGenerated from `--help` by `python docs/make_cli_reference.py`.\n"
    earlier = {}
    return "\n".join([title, *(section(context, earlier) for context in commands(main, "ghaib"))])


if __name__ == "__main__":
    PAGE.write_bytes(reference().encode("utf-8"))
