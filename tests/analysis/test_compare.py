from pathlib import Path

import arviz as az
import numpy as np
import pytest

import jensen
from support import ABC, BIOASSAY, GOLF, SAMPLE, dataset, read_group, save

POSTERIOR = read_group(BIOASSAY)
A, B = POSTERIOR.a.values, POSTERIOR.b.values


@pytest.mark.parametrize(("summary", "p"), [("mean", None), ("median", 0.5), ("q0.9", 0.9)])
def test_before_and_after_match_numpy(summary, p):
    def average(x):
        return x.mean((0, 1)) if p is None else np.quantile(x, p, (0, 1))

    def f(a, b):
        return 1 / (1 + np.exp(-a[..., None] - b[..., None] * np.linspace(-1, 1, 7)))

    options = {"summary": summary, "set": {"x": "linspace(-1, 1, 7)"}}
    found = jensen.compare(BIOASSAY, "expit(a + b * x)", **options).to_dataset()
    assert found.before.values == pytest.approx(f(average(A), average(B)))
    assert found.after.values == pytest.approx(average(f(A, B)))


def test_gap_mcse_is_the_jackknife_of_both_sides():
    def gap(keep):
        a, b = (x.ravel()[keep] for x in (A, B))
        return a.mean() * b.mean() - (a * b).mean()

    gaps = np.array([gap(np.arange(4000) // 50 != block) for block in range(80)])
    r = max(0, 1 - np.mean(np.diff(gaps.reshape(4, 20)) ** 2) / (2 * gaps.var(ddof=1)))
    expected = gaps.std(ddof=1) * 79 / np.sqrt(80 * (1 - r) / (1 + r))
    assert jensen.compare(BIOASSAY, "a * b").to_dataset().gap_mcse == pytest.approx(expected)


@pytest.mark.parametrize("scale", [1, 1e-30, 1e170])
@pytest.mark.parametrize("summary", ["mean", "median"])
def test_mcse_by_ess_is_arvizs_at_any_scale(summary, scale):
    expected = az.mcse(dataset(f=A * B), method=summary)["f"].item()
    found = jensen.compare(BIOASSAY, f"{scale} * a * b", summary=summary, mcse="ess").to_dataset()
    assert found.mcse.item() / scale == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("summary", "average"), [("mean", np.mean), ("median", np.median)])
def test_average_keeps_the_other_inputs_as_draws(summary, average):
    report = jensen.compare(BIOASSAY, "exp(a) * b", average="a", summary=summary)
    assert report.to_dataset().before == pytest.approx(average(np.exp(average(A)) * B))
    assert report.to_dict()["results"][0]["averaged"] == ["a"]


def test_average_may_name_a_part_of_a_variable():
    shot, distance = read_group(ABC).a.transpose("var", *SAMPLE).values
    found = jensen.compare(ABC, "sum(exp(a))", average="a['shot']").to_dataset()
    assert found.before == pytest.approx(np.exp(shot.mean()) + np.exp(distance).mean())


@pytest.mark.parametrize(
    ("average", "cause"),
    [("c", "does not use c"), ("2 * a", "not a posterior variable"), ("z", "unknown name")],
)
def test_average_must_be_an_input(average, cause):
    with pytest.raises(jensen.JensenError, match=cause):
        jensen.compare(ABC, "exp(a)", average=average)


def test_at_catches_values_that_went_stale():
    fresh = {"a": A.mean(), "b": B.mean()}
    assert jensen.check(BIOASSAY, "a + b", at=fresh).verdict == "ok"
    with pytest.raises(jensen.CheckFailed) as failure:
        jensen.check(BIOASSAY, "a + b", at={**fresh, "b": 7.7})
    assert failure.value.report.to_dataset().before == pytest.approx(A.mean() + 7.7)


def test_at_with_average_takes_only_those_values():
    found = jensen.compare(BIOASSAY, "a * b", at={"a": 2}, average="a").to_dataset()
    assert found.before == pytest.approx(2 * B.mean())


@pytest.mark.parametrize("expression", ["a", "a['shot']", "x = a; x[::-1]", "a.rename('k')"])
def test_check_refuses_what_tests_nothing(expression):
    with pytest.raises(jensen.JensenError, match="nothing to check"):
        jensen.check(ABC, expression)


def test_real_fits_fail_and_pass(cli):
    assert cli("check", BIOASSAY, "-e", "exp(b)").code == 1
    assert cli("check", GOLF, "-e", "sigma_angle*180/pi").code == 0


def test_divergences_are_mentioned():
    diverging = dataset(diverging=np.arange(4000).reshape(4, 1000) < 3)
    report = jensen.compare(save("fit.nc", POSTERIOR, sample_stats=diverging), "a / b")
    assert report.to_dict()["source"]["divergences"] == 3
    assert "3 divergences" in report.notes[0]


def test_an_expressions_own_average_must_be_among_its_inputs(refusal):
    Path("jensen.toml").write_text(
        "[expressions]\n"
        "one = { expr = 'a + b', average = 'b' }\n"
        "two = { expr = 'exp(a)', average = 'b' }\n"
    )
    assert "two does not use b" in refusal("check", BIOASSAY)


def test_the_median_of_an_index_stays_an_index_in_every_replicate():
    for seed in range(40):
        index = np.random.default_rng(seed).random((4, 100)) < 0.47
        if index.mean() != 0.5:
            report = jensen.compare(dataset(i=1 * index), "[10, 20][i]", summary="median")
            assert report.to_dataset().before == 10 + 10 * np.median(index)
