"""The entry point. It turns every ending into an exit code: 0, 1 for a failed check, or else 2."""

import _thread
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click

from jensen.cli import terminal
from jensen.cli.commands import COMPLETION_VARIABLE, complete, program
from jensen.errors import JensenError, printable

INTERRUPTED, TERMINATED = 130, 143


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which cleans up as Ctrl-C does."""


def main() -> NoReturn:
    # Starting BLAS's threads takes time, and the workers use every core already.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if request := os.environ.get(COMPLETION_VARIABLE):
        sys.exit(complete(request))
    signal.signal(signal.SIGTERM, _terminate)
    sys.unraisablehook = _interrupt_again
    # Imports make many objects and no garbage. Searching them takes a fifth of a small run.
    gc.set_threshold(100_000)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default" if os.environ.get("JENSEN_DEBUG") else "ignore")
            # Click's own `main` exits with 1 on a broken pipe, and 1 here means a failed check.
            with program.make_context("jensen", list(arguments) or ["--help"]) as context:
                return int(program.invoke(context))
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except _Terminated:
        return TERMINATED
    except KeyboardInterrupt:
        return INTERRUPTED
    except JensenError as error:
        message = str(error)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "jensen"
        message = f"{printable(error.format_message())}\n`{command} --help` shows the usage."
    except MemoryError:
        message = "there is not enough memory for this run\ntry --jobs 1, or fewer elements."
    except Exception as error:
        message = _internal(error)
    terminal.complain(f"error: {message}")
    return 2


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def _interrupt_again(ignored: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that lands in a finaliser, and h5py runs one after every write."""
    if issubclass(ignored.exc_type, KeyboardInterrupt):
        number = signal.SIGTERM if ignored.exc_type is _Terminated else signal.SIGINT
        # `threading` would wait for the thread, and the signal would be dropped here once more.
        _thread.start_new_thread(signal.raise_signal, (number,))
    else:
        sys.__unraisablehook__(ignored)


def _internal(error: Exception) -> str:
    if os.environ.get("JENSEN_DEBUG"):
        import traceback

        traceback.print_exception(error)
    if isinstance(error, OSError):
        return printable(str(error))
    return (
        f"internal error: {printable(f'{type(error).__name__}: {error}')}\n"
        "this is a bug in jensen. Run again with JENSEN_DEBUG=1 for a traceback, and report it."
    )
