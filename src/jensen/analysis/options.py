"""The options of the Python API. Each is the command line's option of the same name."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

PathLike: TypeAlias = str | os.PathLike[str]
Formula: TypeAlias = str | Callable[..., Any]
Formulas: TypeAlias = Formula | Sequence[Formula] | Mapping[str, Formula] | None


class Options(TypedDict, total=False):
    """What every command that reads draws takes. None means that an option is not given.

    `config` may be False, for none. `progress` is told how many tiles are done, out of how many.
    `processes` makes the workers processes, as on the command line, instead of threads; the
    calling script must then guard its entry point with `if __name__ == "__main__"`.
    """

    group: str | None
    draws: str | slice | None
    chains: str | Sequence[int] | None
    set: Mapping[str, Any] | None
    data: Any
    python: PathLike | Mapping[str, Callable[..., Any]] | None
    config: PathLike | Literal[False] | None
    jobs: int | None
    scheduler: str | None
    processes: bool
    progress: Callable[[int, int], None] | None


class GateOptions(Options, total=False):
    summary: str | None
    tol: float | str | None
    rel_tol: float | str | None
    abs_tol: float | str | None
    mcse_tol: float | str | None


class CompareOptions(GateOptions, total=False):
    mcse: str | None
    average: str | Sequence[str] | None
    at: Any
