"""What is timed. A word that names a file in `inputs` stands for that file."""

import shlex
from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    """`peer` is the name that `by_hand.py` knows it by. With `api`, it is called from Python."""

    title: str
    command: str
    peer: str | None = None
    floor: bool = False
    api: bool = False

    @property
    def arguments(self):
        return shlex.split(self.command)


def _golf(points):
    angle = "2 * Phi(arcsin(0.107 / t) / shot) - 1"
    reach = "Phi(2 / ((t + 1) * distance)) - Phi(-1 / ((t + 1) * distance))"
    return f"compare scalars.nc -e '({angle}) * ({reach})' --set 't=geomspace(0.2, 8, {points})'"


def _expit(file, more=""):
    return f"compare {file} -e 'expit(eta)' {more}"


RATIO = "compare scalars.nc -e 'distance / shot'"
MODEL = "regression.nc -e 'expit(X @ beta)'"
LARGE_MODEL = "regression_10x.nc -e 'expit(X @ beta)'"

SUITES = {
    "main": {
        "ratio": Workload("ratio of two scalars", RATIO, "ratio", floor=True),
        "expit": Workload("`expit` of 20,000 elements", _expit("wide.nc"), "mean", floor=True),
        "compressed": Workload("the same, compressed", _expit("compressed.nc"), "mean", floor=True),
        "median": Workload(
            "the same, uncompressed, median",
            _expit("wide.nc", "--summary median"),
            "median",
            floor=True,
        ),
        "golf": Workload("golf model on 20,000 points", _golf(20_000), "golf", floor=True),
        "regression": Workload(
            "`expit(X @ beta)`, 20,000 rows", f"compare {MODEL}", "regression", floor=True
        ),
    },
    "shapes": {
        "cube": Workload("50 × 52 × 8 elements", _expit("cube.nc"), "mean"),
        "shuffled": Workload("shuffled chunks of 10 MB", _expit("shuffled.nc"), "mean"),
        "long": Workload("100,000 draws of 800 elements", _expit("long.nc"), "mean"),
        "fifty": Workload(
            "50 expressions of 2,000 elements", "compare medium.nc --config fifty.toml", "fifty"
        ),
        "stan": Workload("two columns of a 200 MB Stan CSV", "compare stan.csv -e mu/tau", "stan"),
        "summary": Workload(
            "`summary --no-diagnostics`, 20,000 elements",
            "summary wide.nc --no-diagnostics",
            "summary",
        ),
        "api-ratio": Workload("Python API, ratio of two scalars", RATIO, "ratio", api=True),
        "api-expit": Workload("Python API, 20,000 elements", _expit("wide.nc"), "mean", api=True),
    },
    "commands": {
        "help": Workload("`--help`", "--help"),
        "version": Workload("`--version`", "--version"),
        "inspect": Workload("`inspect`, 640 MB", "inspect wide.nc"),
        "stan-all": Workload("`expit` of all 22,000 columns of the Stan CSV", _expit("stan.csv")),
        "average": Workload("`--average`, 20,000 rows", f"compare {MODEL} --average 'beta[0]'"),
        "at": Workload("`--at`, 20,000 rows", f"compare {MODEL} --at deployed.json"),
        "explain": Workload(
            "`explain`, 20,000 rows, two inputs",
            "explain regression.nc -e 'expit(beta[0] + beta[1] * X[:, 1])'",
        ),
        "diagnostics": Workload(
            "`summary` with R-hat and ESS, 2,000 elements", "summary medium.nc"
        ),
        "push": Workload("`push`, 640 MB", "push wide.nc -e 'p = expit(eta)' -o p.nc --force"),
        "priors": Workload("`priors`, 200 parameters", "priors parameters.nc"),
        "plot": Workload("`--plot`, 20,000 rows", f"compare {MODEL} --plot gaps.png"),
        **{
            name: Workload(
                f"`--format {name}{more}`, 20,000 rows", f"compare {MODEL} --format {name}{more}"
            )
            for name, more in (("json", ""), ("csv", ""), ("junit", ""), ("table", " --all"))
        },
    },
    "scale": {
        "grid": Workload("golf model on 200,000 points", _golf(200_000)),
        "rows": Workload("`expit(X @ beta)`, 200,000 rows", f"compare {LARGE_MODEL}"),
        "sum": Workload(
            "its sum over the rows", "compare regression_10x.nc -e 'sum(expit(X @ beta))'"
        ),
        "huge": Workload("`expit` of a 6.4 GB file", _expit("huge.nc")),
        "million": Workload(
            "a million elements to CSV",
            "compare scalars.nc -e 'expit(shot * t)' --set 't=linspace(-1, 1, 1000000)' -o all.csv",
        ),
    },
}
