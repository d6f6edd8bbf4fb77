"""Help pages that group the options under headings, and end on examples."""

from collections.abc import Sequence
from typing import Any

import click

from jensen.cli import terminal

_FILES = "FILE is netCDF, Zarr or a CSV of draws, or - for stdin. Default: the config's."


class Command(click.Command):
    def __init__(self, *arguments: Any, examples: Sequence[str], **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.examples = examples

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        if option := super().get_help_option(ctx):
            option.callback = _show_help
        return option

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if any(parameter.name == "posterior" for parameter in self.params):
            formatter.write_paragraph()
            with formatter.indentation():
                formatter.write_text(_FILES)
        panels: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                panels.setdefault(getattr(parameter, "panel", "Options"), []).append(record)
        for panel, records in panels.items():
            with formatter.section(panel):
                formatter.write_dl(records)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            formatter.write("".join(f"  jensen {line}\n" for line in self.examples))


class Program(click.Group, Command):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _show_help(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    """Like a report, so that `| head` is quiet."""
    if wanted and not context.resilient_parsing:
        terminal.emit([context.get_help(), "\n"], "utf-8")
        context.exit()
