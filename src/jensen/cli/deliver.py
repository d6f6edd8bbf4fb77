"""Runs a command, then writes its files, its notes and its report, in that order."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

import jensen
from jensen.cli import terminal
from jensen.cli.options import Inputs, Output

if TYPE_CHECKING:
    from jensen.report.report import Report


def deliver(
    run: Callable[..., "Report[Any]"],
    inputs: Inputs | None,
    output: Output,
    plot: Path | None = None,
    *,
    rows: int = 20,
    also: Path | None = None,
    makes: Path | None = None,
) -> None:
    """`also` is a file that the run writes itself, and `makes` a folder that it creates."""
    from jensen.files.output import check_outputs
    from jensen.report import formats
    from jensen.report.table import Layout

    format, paths = (output.format or "table").lower(), output.output or []
    targets = [path for path in (*paths, plot, also) if path and path.parent != makes]
    formats.named_format(format)
    # Whatever can be known to fail does so before a long run, and before any file is replaced.
    check_outputs(targets, _named_inputs(run, inputs))
    for path in paths:
        formats.report_format(path, output.format, force=output.force)
    if plot:
        formats.check_plot_path(plot, force=output.force)

    code = 0
    with terminal.progress_bar() as progress, redirect_stdout(sys.stderr):
        try:
            report = run(**inputs.keywords(), progress=progress) if inputs else run()
        except jensen.CheckFailed as failure:
            report, code = failure.report, 1
    check_outputs(targets, report.inputs)
    shown = None if output.all else rows
    if plot:
        report.plot(plot, force=output.force)
    for path in paths:
        report.save(path, output.format, rows=shown, force=output.force)
    for note in report.notes:
        terminal.tell(note)
    encoding = sys.stdout.encoding if format == "table" else "utf-8"
    layout = Layout(shown, terminal.width(), terminal.wants_colour(), encoding)
    terminal.emit(report.stream(format, layout), encoding)
    if code:
        raise typer.Exit(code)


def _named_inputs(run: Callable[..., object], inputs: Inputs | None) -> list[Path]:
    """The inputs that the command line itself names. The config's are known after the run."""
    files = run.args[0] if isinstance(run, partial) and isinstance(run.args[0], list) else []
    return [*files, *(x for x in vars(inputs or Inputs()).values() if isinstance(x, Path))]
