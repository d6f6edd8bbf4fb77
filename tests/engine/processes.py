"""A run that lasts until it is stopped, for tests that stop it."""

import subprocess
import time
from pathlib import Path

from support import ABC, JENSEN

# Each worker leaves a file with its process id, and waits until there is a file named go.
WAITING = """
import os, pathlib, time

def wait(x):
    if x.sizes["draw"] > 100:
        (pathlib.Path({folder!r}) / f"{{os.getpid()}}.pid").touch()
        while not (pathlib.Path({folder!r}) / "go").exists():
            time.sleep(0.01)
    return x
"""
GRID = ["-e", "f = exp(wait(a[0]) * t)", "--set", "t=linspace(0, 1, 9000)"]


def start_waiting(command, *more, **options):
    Path("waiting.py").write_text(WAITING.format(folder=str(Path.cwd())))
    return subprocess.Popen(
        [*JENSEN, command, ABC, *GRID, "--python", "waiting.py", *more],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


def waiting_workers(count):
    until(lambda: len(list(Path().glob("*.pid"))) >= count)
    return [int(path.stem) for path in Path().glob("*.pid")]
