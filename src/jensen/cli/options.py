"""The options that several commands share, in groups. Each field is named as in the Python API."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

FORMAT_NAMES = ("table", "json", "jsonl", "csv", "markdown", "junit", "github")


def option(panel: str, help: str, *names: str, choices: tuple[str, ...] = (), **more: Any) -> Any:
    complete = (lambda: list(choices)) if choices else None
    return typer.Option(
        *names,
        help=help,
        rich_help_panel=panel,
        show_default=False,
        autocompletion=complete,
        **more,
    )


Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...",
        help="netCDF, Zarr or CSV draws; - is stdin. Default: the config's.",
        show_default=False,
    ),
]
Force = Annotated[bool, option("Output", "Replace a file that is in the way.", "--force")]
Format = Annotated[
    str | None,
    option(
        "Output",
        f"For stdout: {', '.join(FORMAT_NAMES)}.",
        "--format",
        metavar="NAME",
        choices=FORMAT_NAMES,
    ),
]
Plot = Annotated[Path | None, option("Output", "Draw a figure: PNG, SVG or PDF.", metavar="FILE")]
Strict = Annotated[bool | None, option("Gate", "Fail on unsure too.", "--strict/--no-strict")]


@dataclass(frozen=True)
class Config:
    config: Annotated[
        Path | None, option("Run", "Default: the nearest jensen.toml.", metavar="FILE")
    ] = None
    no_config: Annotated[bool, option("Run", "Read no config.", "--no-config")] = False

    def keywords(self) -> dict[str, Any]:
        return {"config": False if self.no_config else self.config}


@dataclass(frozen=True)
class Inputs(Config):
    expr: Annotated[
        list[str] | None,
        option(
            "Expressions",
            "An expression, 'name = expression', or a name in the config. Repeatable.",
            "--expr",
            "-e",
            metavar="EXPR",
        ),
    ] = None
    set: Annotated[
        list[str] | None,
        option("Expressions", "A constant or a grid. Repeatable.", metavar="NAME=EXPR"),
    ] = None
    data: Annotated[
        Path | None, option("Expressions", "Covariates, as CSV or netCDF.", metavar="FILE")
    ] = None
    python: Annotated[
        Path | None, option("Expressions", "Make this file's functions callable.", metavar="FILE")
    ] = None
    group: Annotated[str | None, option("Draws", "Default: posterior.", metavar="NAME")] = None
    draws: Annotated[str | None, option("Draws", "By position, such as 500:", metavar="RANGE")] = (
        None
    )
    chains: Annotated[str | None, option("Draws", "By position, such as 0,1", metavar="LIST")] = (
        None
    )
    jobs: Annotated[
        int | None,
        option("Run", "Local workers. Default: one a core.", "--jobs", "-j", metavar="N"),
    ] = None
    scheduler: Annotated[
        str | None, option("Run", "Run on this Dask scheduler.", metavar="ADDRESS")
    ] = None

    def keywords(self) -> dict[str, Any]:
        own = {key: x for key, x in vars(self).items() if key not in ("expr", "no_config")}
        return (
            own
            | super().keywords()
            | {"pushforward": self.expr, "set": _bindings(self.set or []), "spawn": True}
        )


@dataclass(frozen=True)
class Gate:
    summary: Annotated[
        str | None,
        option(
            "Gate",
            "mean (default), median, or a quantile such as q0.9.",
            metavar="NAME",
            choices=("mean", "median", "q0.9"),
        ),
    ] = None
    tol: Annotated[
        str | None,
        option("Gate", "The gap allowed, in posterior spreads. Default: 0.1.", metavar="X"),
    ] = None
    rel_tol: Annotated[
        str | None, option("Gate", "... relative to after: 0.01 or 1%.", metavar="X")
    ] = None
    abs_tol: Annotated[
        str | None, option("Gate", "... in the expression's units.", metavar="X")
    ] = None
    mcse_tol: Annotated[
        str | None, option("Gate", "... in MCSEs. Any one tolerance is enough.", metavar="X")
    ] = None


@dataclass(frozen=True)
class Shortcut(Gate):
    mcse: Annotated[
        str | None,
        option(
            "Gate",
            "blocks (default), or ess for ArviZ's.",
            metavar="NAME",
            choices=("blocks", "ess"),
        ),
    ] = None
    average: Annotated[
        list[str] | None,
        option(
            "Gate", "Average only this input; keep the rest as draws. Repeatable.", metavar="INPUT"
        ),
    ] = None
    at: Annotated[
        Path | None, option("Gate", "Take before at these deployed values.", metavar="FILE")
    ] = None


@dataclass(frozen=True)
class Output:
    format: Format = None
    output: Annotated[
        list[Path] | None,
        option(
            "Output",
            "Also write a report, in the format of its suffix. Repeatable.",
            "--output",
            "-o",
            metavar="FILE",
        ),
    ] = None
    all: Annotated[bool, option("Output", "Show every row, not the worst 20.", "--all")] = False
    force: Force = False


def _bindings(texts: list[str]) -> dict[str, str]:
    from jensen.errors import JensenError
    from jensen.expression.parser import parse

    bindings: dict[str, str] = {}
    for text in texts:
        name = parse(text).name
        if name is None or name in bindings:
            problem = "needs a name" if name is None else f"sets {name} twice"
            raise JensenError(f"--set {text} {problem}", "write --set 't=linspace(0, 1, 50)'.")
        bindings[name] = text
    return bindings
