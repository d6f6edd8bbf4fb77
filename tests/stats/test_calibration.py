from functools import cache

import pytest

from stats import calibration

experiments = cache(calibration.experiments)


@pytest.mark.parametrize("summary", calibration.TRUE_SUMMARIES)
@pytest.mark.parametrize(("draws", "rho"), calibration.CHAINS)
def test_mcse_covers_the_truth(draws, rho, summary):
    assert 0.92 <= calibration.mcse_coverage(experiments(draws, rho, 800), summary) <= 0.99


@pytest.mark.parametrize(("draws", "rho", "least"), [(1000, 0.5, 0.93), (250, 0.9, 0.88)])
def test_mcse_of_the_sd_covers_the_truth(draws, rho, least):
    assert least <= calibration.sd_coverage(experiments(draws, rho, 800)) <= 0.975


@pytest.mark.parametrize("name", calibration.GAPS)
def test_gap_mcse_covers_the_true_gap(name):
    least = 0.82 if name == "tip of a cone" else 0.925
    assert least <= calibration.named_gap_coverage(experiments(1000, 0.5, 800), name) <= 0.975


@pytest.mark.parametrize("average", [None, "x"])
def test_gap_mcse_of_a_median_covers_a_gap_of_zero(average):
    posterior = experiments(1000, 0.5, 800)
    covered = calibration.gap_coverage(posterior, "x + y", 0, summary="median", average=average)
    assert 0.92 <= covered <= 0.995


def test_the_gate_rarely_errs_where_simpler_ones_often_do():
    errors = calibration.gate_errors(1000, runs=60)
    assert errors["size"][0] <= 0.005
    assert errors["size"][1] == 0
    assert errors["relative"][0] > 0.2
    assert errors["mcse_ratio"][1] > 0.02


def test_a_short_run_does_not_pass_a_harmful_gap():
    false_fails, false_passes = calibration.gate_errors(100, runs=60)["size"]
    assert false_fails <= 0.05
    assert false_passes <= 0.005
