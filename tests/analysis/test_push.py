import shutil
from pathlib import Path

import arviz as az
import numpy as np
import pytest
import xarray as xr

import jensen
from support import ABC, SCHOOLS, dataset, read_group


def test_arviz_opens_it_with_labels_and_the_expression():
    jensen.push(ABC, "e = exp(a * t)", set={"t": [0.5, 2]}, output="out.nc", draws="500:")
    pushed = az.from_netcdf("out.nc").posterior["e"].load()
    t = xr.DataArray([0.5, 2], {"t": [0.5, 2]})
    xr.testing.assert_allclose(pushed, np.exp(read_group(ABC).a.isel(draw=slice(500, None)) * t))
    assert pushed.attrs["expression"] == "exp(a * t)"
    assert az.ess(pushed.to_dataset())["e"].shape == (2, 2)


def test_dates_stay_dates_for_both_netcdf_libraries():
    days = np.arange("2024-02-27", "2024-03-02", dtype="M8[D]")
    posterior = dataset({"day": days}, x=(["day"], np.ones((2, 50, 4))))
    jensen.push(posterior, "2 * x", output="out.nc")
    for engine in ("h5netcdf", "netcdf4"):
        pushed = xr.load_dataset("out.nc", group="posterior", engine=engine)
        np.testing.assert_array_equal(pushed.day, days)
        assert (pushed.f == 2).all()


def test_jensen_reads_it_back_with_stans_labels():
    jensen.push(SCHOOLS, "e = exp(theta / 9)", output="out.nc")
    direct, again = jensen.compare(SCHOOLS, "exp(theta[1] / 9)"), jensen.compare("out.nc", "e[1]")
    assert again.to_dataset().after == pytest.approx(direct.to_dataset().after.item())


def test_it_never_touches_its_input(refusal):
    shutil.copy(ABC, "fit.nc")
    Path("link.nc").symlink_to("fit.nc")
    for output in ("fit.nc", "link.nc"):
        assert "is an input" in refusal("push", "fit.nc", "-e", "exp(a)", "-o", output, "--force")
    assert Path("fit.nc").read_bytes() == ABC.read_bytes()


def test_only_force_replaces_a_file_that_differs(cli, refusal):
    first = ("push", ABC, "-e", "exp(a)", "-o", "out.nc")
    assert cli(*first).code == cli(*first).code == 0
    second = ("push", ABC, "-e", "-a", "-o", "out.nc")
    assert "--force" in refusal(*second)
    assert read_group("out.nc").f.min() > 0
    assert cli(*second, "--force").code == 0
    assert read_group("out.nc").f.max() < 0


def test_a_failure_leaves_no_file():
    x = np.ones((2, 50))
    with pytest.raises(jensen.JensenError, match="missing"):
        jensen.push(dataset(x=x, y=x * np.nan), ["2 * x", "2 * y"], output="out.nc")
    assert not list(Path().iterdir())


def test_values_that_are_not_finite_are_kept_and_counted():
    report = jensen.push(ABC, "log(a[0] - 1)", output="out.nc")
    count = int((read_group(ABC).a[..., 0] < 1).sum())
    assert int(read_group("out.nc").f.isnull().sum()) == count
    assert f"at {count} values" in report.notes[0]


def test_a_generated_name_gives_way_to_a_chosen_one():
    jensen.push(ABC, ["f_2 = 2 * a", "3 * a"], output="out.nc")
    assert list(read_group("out.nc")) == ["f_2", "f_2_"]
