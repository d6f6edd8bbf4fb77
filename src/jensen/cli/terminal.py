"""Standard output, which holds the report alone, and standard error, which holds the rest."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from jensen.errors import JensenError, printable

_SECONDS_BEFORE_PROGRESS = 1.0


def width() -> int:
    return max(shutil.get_terminal_size().columns, 20)


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    )


def emit(parts: Iterable[str], encoding: str) -> None:
    """A reader that stops early, as `head` does, is no error and must not change the exit code."""
    try:
        for part in parts:
            sys.stdout.buffer.write(part.encode(encoding, "backslashreplace"))
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush again
        if not isinstance(error, BrokenPipeError):
            raise JensenError(f"cannot write to standard output: {error.strerror}") from None


def tell(text: str) -> None:
    complain(f"note: {printable(text)}")


def complain(text: str) -> None:
    try:
        print(text, file=sys.stderr, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """Appears once a run has proved to be long, and only in a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()
    shown: list[Any] = []

    def advance(done: int, total: int) -> None:
        if not shown and time.monotonic() - started > _SECONDS_BEFORE_PROGRESS and done < total:
            shown.append(stack.enter_context(_bar()))
        for bar in shown:
            bar.update(bar.task_ids[0], completed=done - 1, total=total, refresh=True)

    with ExitStack() as stack:
        yield advance


def _bar() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    # With no refreshing thread, later passes can still fork their workers.
    bar = Progress(
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("tiles")
    return bar
