"""The files that the benchmarks read. Each is seeded, and written once into a cache folder."""

import json
import os
from pathlib import Path

import h5netcdf
import numpy as np

FOLDER = Path(os.environ.get("JENSEN_BENCH_DATA", Path(__file__).parent / "data"))


def path(name):
    """The file of that name, which is made if it is not there yet."""
    target = FOLDER / name
    if not target.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        partial = target.with_suffix(".part")
        MAKERS[name](partial, np.random.default_rng(0))
        partial.rename(target)
    return target


def posterior(variables, *, draws=1000, constants=None, **storage):
    """`variables` maps each name to its mean, its sd and its dimensions' sizes."""

    def write(target, rng):
        with h5netcdf.File(target, "w") as file:
            group = file.create_group("posterior")
            _add_dims(group, {"chain": 4, "draw": draws})
            for name, (mean, sd, dims) in variables.items():
                _add_dims(group, dims)
                stored = group.create_variable(name, ("chain", "draw", *dims), float, **storage)
                centres = mean + sd * rng.normal(size=tuple(dims.values())) * bool(dims)
                for chain in range(4):
                    stored[chain] = centres + sd * rng.normal(size=stored.shape[1:])
            group = file.create_group("constant_data")
            for name, dims in (constants or {}).items():
                _add_dims(group, dims)
                values = rng.normal(size=tuple(dims.values()))
                group.create_variable(name, tuple(dims), data=values)

    return write


def _add_dims(group, sizes):
    for name, size in sizes.items():
        if name not in group.dimensions:
            group.dimensions[name] = size
            group.create_variable(name, (name,), data=np.arange(size))


def stan_csv(target, rng):
    """One chain of 1,000 draws of 22,000 columns: 200 MB."""
    names = ["lp__", "stepsize__", "mu", "tau", *(f"eta.{i}" for i in range(1, 22_001))]
    with target.open("w") as file:
        file.write("# stan_version_major = 2\n# method = sample\n#   num_samples = 1000\n")
        values = rng.normal(size=(1000, len(names))) * 0.3
        values[:, 2:4] += 3
        np.savetxt(file, values, "%.6g", ",", header=",".join(names), comments="")


def config(target, rng):
    lines = (f'dose_{n} = "expit(eta + {n / 10})"\n' for n in range(50))
    target.write_text("[expressions]\n" + "".join(lines))


def deployed(target, rng):
    target.write_text(json.dumps({"beta": [0.1] * 10}))


def _eta(sd=0.5, **dims):
    return {"eta": (0, sd, dims)}


def _regression(rows):
    return posterior({"beta": (0, 0.2, {"k": 10})}, constants={"X": {"obs": rows, "k": 10}})


MAKERS = {
    "scalars.nc": posterior({"shot": (2, 0.4, {}), "distance": (3, 0.3, {})}),
    "wide.nc": posterior(_eta(obs=20_000)),
    # These are the chunks and the filter that ArviZ 0.23 ends up with.
    "compressed.nc": posterior(_eta(obs=20_000), compression="gzip", chunks=(1, 32, 625)),
    "shuffled.nc": posterior(
        _eta(obs=20_000), compression="gzip", shuffle=True, chunks=(1, 250, 5000)
    ),
    "cube.nc": posterior(_eta(site=50, week=52, kind=8)),
    "long.nc": posterior(_eta(obs=800), draws=25_000),
    "medium.nc": posterior(_eta(obs=2000)),
    "huge.nc": posterior(_eta(obs=200_000)),
    "parameters.nc": posterior(_eta(obs=200)),
    "regression.nc": _regression(20_000),
    "regression_10x.nc": _regression(200_000),
    "stan.csv": stan_csv,
    "fifty.toml": config,
    "deployed.json": deployed,
}
