"""The commands. Each is its twin in the Python API, with the options that it takes."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

import jensen
from jensen.cli import terminal
from jensen.cli.deliver import deliver
from jensen.cli.help import Command, Program
from jensen.cli.options import (
    CONFIG,
    FILES,
    FORCE,
    FORMAT,
    GATE,
    INPUTS,
    OUTPUT,
    PATH,
    PLOT,
    SHORTCUT,
    STRICT,
    Option,
)
from jensen.errors import JensenError

SHELLS = ("bash", "zsh", "fish")
COMPLETION_VARIABLE = "_JENSEN_COMPLETE"


def complete(request: str) -> int:
    """Answer a shell that asks for its script, or for the words that may come next."""
    from click.shell_completion import shell_complete

    return shell_complete(program, {}, "jensen", COMPLETION_VARIABLE, request)


def _show_version(context: click.Context, option: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        terminal.emit([f"jensen {jensen.__version__}\n"], "utf-8")
        context.exit()


def _show_completion(context: click.Context, option: click.Parameter, shell: str | None) -> None:
    if shell is None or context.resilient_parsing:
        return
    shell = shell or Path(os.environ.get("SHELL", "")).name
    if shell not in SHELLS:
        raise JensenError(f"no completion for the shell {shell!r}", "name bash, zsh or fish.")
    context.exit(complete(f"{shell}_source"))


_EAGER: dict[str, Any] = {"is_eager": True, "expose_value": False}

program = Program(
    "jensen",
    help="May you plug averaged posterior draws into a formula? f(E[x]) is not E[f(x)].",
    examples=["demo", "compare fit.nc -e 'exp(b)'", "check fit.nc -e 'ld50 = -a/b' --rel-tol 1%"],
    context_settings={"help_option_names": ["-h", "--help"]},
    params=[
        Option("Options", "--version", "Show the version.", callback=_show_version, **_EAGER),
        Option(
            "Options",
            "--show-completion [SHELL]",
            "Print completion for bash, zsh or fish.",
            SHELLS,
            callback=_show_completion,
            is_flag=False,
            flag_value="",
            **_EAGER,
        ),
    ],
)


def _add(name: str, about: str, params: Sequence[click.Parameter], *examples: str) -> None:
    callback = partial(deliver, name)
    program.add_command(
        Command(name, help=about, params=list(params), callback=callback, examples=examples)
    )


_add(
    "compare",
    "Evaluate expressions before and after averaging.",
    [*INPUTS, *SHORTCUT, *OUTPUT, PLOT],
    "compare fit.nc -e 'ld50 = -a/b' --summary median",
    "compare fit.nc -e 'expit(a + b*x)' --set 'x=linspace(-1, 1, 50)'",
    "compare chain_*.csv -e 'max(theta)' --format json",
)
_add(
    "check",
    "Compare as a gate: exit 1 if a gap is too large.",
    [*INPUTS, *SHORTCUT, STRICT, *OUTPUT, PLOT],
    "check",
    "check fit.nc -e 'exp(mu + tau*z)' --average mu --strict",
    "check --at deployed.json -o report.xml",
)
_add(
    "explain",
    "Find which inputs may be averaged, and why not the others.",
    [*INPUTS, *GATE, *OUTPUT],
    "explain fit.nc -e 'exp(mu + tau*z)'",
)
_add(
    "summary",
    "Give the numbers to report, each with its MCSE.",
    [
        *INPUTS,
        Option(
            "Summary",
            "-q,--quantile,quantiles P",
            "Add a quantile. Repeatable.",
            type=float,
            multiple=True,
        ),
        Option("Summary", "--hdi P", "The HDI's mass. Default: 0.94.", type=float),
        Option(
            "Summary",
            "--diagnostics/--no-diagnostics",
            "R-hat and ESS, which are slow. Default: on.",
            default=True,
        ),
        *OUTPUT,
        PLOT,
    ],
    "summary fit.nc",
    "summary fit.nc -e 'ld50 = -a/b' -q 0.05 -q 0.95",
)
_add(
    "push",
    "Save the result of every draw as InferenceData.",
    [
        *INPUTS,
        Option("Output", "-o,--output FILE", "The netCDF file to write.", required=True),
        FORCE,
        FORMAT,
    ],
    "push fit.nc -e 'ld50 = -a/b' -o ld50.nc",
)
_add(
    "priors",
    "Measure what reusing it as independent priors would lose.",
    [
        Option("Priors", "--var NAME", "A variable. Repeatable. Default: all.", multiple=True),
        Option("Priors", "--export FILE", "Write a joint prior as JSON."),
        Option("Priors", "--positive NAME", "Its support is above 0. Repeatable.", multiple=True),
        Option("Priors", "--unit NAME", "Its support is 0 to 1. Repeatable.", multiple=True),
        Option("Gate", "--tol X", "The dependence allowed. Default: 0.3.", type=float),
        Option("Gate", "--check", "Exit 1 if too much is lost."),
        STRICT,
        *INPUTS,
        *OUTPUT,
        PLOT,
    ],
    "priors fit.nc --var mu --var tau --plot priors.png",
    "priors fit.nc --export prior.json --positive tau",
)
_add(
    "inspect",
    "List the variables and labels that an expression can name.",
    [FILES, *CONFIG, *OUTPUT],
    "inspect fit.nc",
)
_add("functions", "List the functions of the expression language.", [FORMAT], "functions")
_add(
    "demo",
    "Write an example posterior and its config, and compare them.",
    [
        click.Argument(["folder"], type=PATH, default="jensen-demo", metavar="[DIR]"),
        *OUTPUT,
        Option(
            "Output",
            "--plot [FILE]",
            "Draw a figure. Default FILE: jensen-demo.png.",
            is_flag=False,
            flag_value="jensen-demo.png",
        ),
    ],
    "demo",
    "demo --plot",
    "demo example --plot example.svg",
)
