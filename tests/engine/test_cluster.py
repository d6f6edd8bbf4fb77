"""Against a real Dask scheduler and two worker processes, on loopback."""

import json
import os
import signal
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

import jensen
from engine.processes import start_waiting, waiting_workers
from jensen.engine import cluster
from support import ABC, SCHOOLS, read_group


@pytest.fixture(scope="module")
def scheduler():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", scheduler_port=0, **options) as local:
        yield local.scheduler_address


@pytest.mark.parametrize(
    ("posterior", "pushforward"),
    [
        (ABC, "expit(a * t)"),
        (SCHOOLS, "max(theta) * t"),
        (read_group(ABC), lambda a, t: np.exp(a * t)),
    ],
    ids=["netCDF", "CSV", "memory"],
)
def test_gives_the_local_numbers(scheduler, posterior, pushforward):
    local, remote = (
        jensen.compare(posterior, pushforward, set={"t": "linspace(0, 1, 3000)"}, scheduler=where)
        for where in (None, scheduler)
    )
    for key in ("after", "gap_mcse"):
        assert remote.to_dataset()[key].values == pytest.approx(local.to_dataset()[key].values)


def test_a_killed_worker_costs_no_tile(scheduler):
    process = start_waiting("compare", "--scheduler", scheduler, "--format", "json")
    os.kill(waiting_workers(1)[0], signal.SIGKILL)
    Path("go").touch()
    out, err = process.communicate(timeout=180)
    assert process.returncode == 0, err
    after = [x["after"] for x in json.loads(out)["results"][0]["elements"]]
    shot = read_group(ABC).a.values[..., 0]
    assert after[::100] == pytest.approx([np.exp(shot * t).mean() for t in np.arange(90) / 89.99])


def test_an_address_with_no_scheduler_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot reach" in refusal("check", ABC, "-e", "exp(a)", "--scheduler", address)


def test_without_the_extra_it_says_how_to_install_it(scheduler, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert '".[dask]"' in refusal("check", ABC, "-e", "exp(a)", "--scheduler", scheduler)
