"""The entry point. It turns every ending into an exit code: 0, 1 for a failed check, or else 2."""

import os
import signal
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import NoReturn

import typer

from jensen.cli import terminal
from jensen.cli.commands import DEMO_PLOT, app
from jensen.errors import JensenError, printable

INTERRUPTED, TERMINATED = 130, 143


def main() -> NoReturn:
    # Starting BLAS's threads takes time, and the workers use every core already.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default" if os.environ.get("JENSEN_DEBUG") else "ignore")
            code = app(_completed(arguments), prog_name="jensen", standalone_mode=False)
        return code if isinstance(code, int) else 0
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except JensenError as error:
        message = str(error)
    except MemoryError:
        message = "there is not enough memory for this run\ntry --jobs 1, or fewer elements."
    except Exception as error:
        message = _usage(error) or _internal(error)
    terminal.complain(f"error: {message}")
    return 2


def _completed(arguments: Sequence[str]) -> list[str]:
    """Nothing at all asks for help, and the demo's --plot may come without a file."""
    words = list(arguments) or ["--help"]
    if words[0] == "demo" and "--plot" in words:
        after = words.index("--plot") + 1
        if "." not in "".join(words[after : after + 1])[1:] or words[after].startswith("-"):
            words.insert(after, DEMO_PLOT)
    return words


def _usage(error: Exception) -> str | None:
    """Typer's versions differ in the class of a usage error, but not in its methods."""
    if not hasattr(error, "format_message"):
        return None
    command = getattr(getattr(error, "ctx", None), "command_path", "jensen")
    return f"{printable(error.format_message())}\n`{command} --help` shows the usage."


def _internal(error: Exception) -> str:
    if os.environ.get("JENSEN_DEBUG"):
        traceback.print_exception(error)
    if isinstance(error, OSError):
        return printable(str(error))
    return (
        f"internal error: {printable(f'{type(error).__name__}: {error}')}\n"
        "this is a bug in jensen. Run again with JENSEN_DEBUG=1 for a traceback, and report it."
    )
