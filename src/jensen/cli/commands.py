"""The commands. Each hands its options to the Python API, and the report to `deliver`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import jensen
from jensen.cli.deliver import deliver
from jensen.cli.groups import spread_groups
from jensen.cli.options import (
    Config,
    Files,
    Force,
    Format,
    Gate,
    Inputs,
    Output,
    Plot,
    Shortcut,
    Strict,
    option,
)
from jensen.cli.terminal import tell

DEMO_PLOT = "jensen-demo.png"
_DEMO_ROWS = 2


def _examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  jensen {line}" for line in lines)


app = typer.Typer(
    name="jensen",
    help="May you plug averaged posterior draws into a formula? f(E[x]) is not E[f(x)].",
    epilog=_examples(
        "demo", "compare fit.nc -e 'exp(b)'", "check fit.nc -e 'ld50 = -a/b' --rel-tol 1%"
    ),
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _command(*examples: str) -> Callable[[Callable[..., None]], object]:
    return lambda command: app.command(epilog=_examples(*examples))(spread_groups(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"jensen {jensen.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


@_command(
    "compare fit.nc -e 'ld50 = -a/b' --summary median",
    "compare fit.nc -e 'expit(a + b*x)' --set 'x=linspace(-1, 1, 50)'",
    "compare chain_*.csv -e 'max(theta)' --format json",
)
def compare(
    *, files: Files = None, inputs: Inputs, shortcut: Shortcut, output: Output, plot: Plot = None
) -> None:
    """Evaluate expressions before and after averaging, and judge the gap."""
    deliver(partial(jensen.compare, files, **vars(shortcut)), inputs, output, plot)


@_command(
    "check",
    "check fit.nc -e 'exp(mu + tau*z)' --average mu --strict",
    "check --at deployed.json -o report.xml",
)
def check(
    *,
    files: Files = None,
    inputs: Inputs,
    shortcut: Shortcut,
    strict: Strict = None,
    output: Output,
    plot: Plot = None,
) -> None:
    """Compare as a gate: exit 1 if a gap is too large."""
    deliver(partial(jensen.check, files, strict=strict, **vars(shortcut)), inputs, output, plot)


@_command("explain fit.nc -e 'exp(mu + tau*z)'")
def explain(*, files: Files = None, inputs: Inputs, gate: Gate, output: Output) -> None:
    """Find which inputs may be averaged, and where the gap comes from."""
    deliver(partial(jensen.explain, files, **vars(gate)), inputs, output)


@_command("summary fit.nc", "summary fit.nc -e 'ld50 = -a/b' -q 0.05 -q 0.95")
def summary(
    *,
    files: Files = None,
    inputs: Inputs,
    quantile: Annotated[
        list[float] | None,
        option("Summary", "Add a quantile. Repeatable.", "--quantile", "-q", metavar="P"),
    ] = None,
    hdi: Annotated[float, option("Summary", "The HDI's mass. Default: 0.94.", metavar="P")] = 0.94,
    diagnostics: Annotated[
        bool, option("Summary", "R-hat and ESS, which are slow. Default: on.")
    ] = True,
    output: Output,
    plot: Plot = None,
) -> None:
    """Give the numbers to report, each with its MCSE."""
    run = partial(jensen.summary, files, quantiles=quantile or (), hdi=hdi, diagnostics=diagnostics)
    deliver(run, inputs, output, plot)


@_command("push fit.nc -e 'ld50 = -a/b' -o ld50.nc")
def push(
    *,
    files: Files = None,
    inputs: Inputs,
    output: Annotated[
        Path, option("Output", "The netCDF file to write.", "--output", "-o", metavar="FILE")
    ],
    force: Force = False,
    format: Format = None,
) -> None:
    """Save the result of every draw as InferenceData."""
    deliver(partial(jensen.push, files, output=output, force=force), inputs, Output(format))


@_command(
    "priors fit.nc --var mu --var tau --plot priors.png",
    "priors fit.nc --export prior.json --positive tau",
)
def priors(
    *,
    files: Files = None,
    var: Annotated[
        list[str] | None,
        option("Priors", "A variable to include. Repeatable. Default: all.", metavar="NAME"),
    ] = None,
    tol: Annotated[
        float, option("Priors", "The dependence allowed. Default: 0.3.", metavar="X")
    ] = 0.3,
    check: Annotated[bool, option("Priors", "Exit 1 if too much is lost.", "--check")] = False,
    strict: Strict = None,
    export: Annotated[
        Path | None, option("Priors", "Write a joint prior as JSON.", metavar="FILE")
    ] = None,
    positive: Annotated[
        list[str] | None, option("Priors", "Its support is above 0. Repeatable.", metavar="NAME")
    ] = None,
    unit: Annotated[
        list[str] | None, option("Priors", "Its support is 0 to 1. Repeatable.", metavar="NAME")
    ] = None,
    inputs: Inputs,
    output: Output,
    plot: Plot = None,
) -> None:
    """Measure what is lost if this posterior is reused as independent priors."""
    run = partial(jensen.priors, files, var=var or (), tol=tol, check=check, strict=bool(strict))
    run = partial(run, export=export, positive=positive or (), unit=unit or (), force=output.force)
    deliver(run, inputs, output, plot, also=export)


@_command("inspect fit.nc")
def inspect(*, files: Files = None, config: Config, output: Output) -> None:
    """List groups, variables and labels: what an expression can name."""
    deliver(partial(jensen.inspect, files, **config.keywords()), None, output)


@_command("functions")
def functions(*, format: Format = None) -> None:
    """List the functions of the expression language."""
    deliver(jensen.functions, None, Output(format))


@_command("demo", "demo --plot", "demo example --plot example.svg")
def demo(
    *,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path(
        "jensen-demo"
    ),
    output: Output,
    plot: Annotated[
        Path | None,
        option("Output", f"Draw a figure. Without FILE: {DEMO_PLOT}.", metavar="[FILE]"),
    ] = None,
) -> None:
    """Write an example posterior and its config, and compare them."""
    deliver(
        partial(jensen.demo, folder, force=output.force),
        None,
        output,
        plot,
        rows=_DEMO_ROWS,
        makes=folder,
    )
    tell(
        f"wrote the example to {folder}. In there, try `jensen check` or `jensen explain -e "
        "product_a`."
    )
