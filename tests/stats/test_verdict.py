"""Each row of the table of verdicts in docs/method.md, in its order."""

import numpy as np
import pytest

import jensen
from support import BIOASSAY, ar1, dataset


def normal(draws=1000, seed=0):
    return np.random.default_rng(seed).normal(size=(4, draws))


def elements(x, expression, **options):
    report = jensen.compare(dataset(x=x), expression, **options)
    return report.to_dict()["results"][0]["elements"]


def outcome(x, expression, **options):
    (element,) = elements(x, expression, **options)
    return element["verdict"], element["reasons"]


def stuck(apart):
    return normal() / 10 + apart * np.arange(4)[:, None]


def with_outlier(value):
    x = normal()
    x[1, 5] = value
    return x


def test_undefined_grid_point_is_unsure():
    found = elements(normal(), "t = [-1, 1]; sqrt(t) * x")
    assert [(x["verdict"], x["reasons"]) for x in found] == [("unsure", ["undefined"]), ("ok", [])]


def test_undefined_everywhere_is_refused():
    with pytest.raises(jensen.JensenError, match="undefined"):
        elements(normal(), "log(-exp(x))")


@pytest.mark.parametrize("summary", ["mean", "median"])
def test_one_nan_draw_fails(summary):
    assert outcome(with_outlier(-11), "log(10 + x)", summary=summary) == ("fail", ["non_finite"])


def test_infinite_before_fails():
    x = np.tile([-1.0, 1.0], (4, 50))
    assert outcome(x, "1 / x") == ("fail", ["non_finite"])


@pytest.mark.parametrize("x", [normal(), stuck(5), with_outlier(1e6), 1e9 + normal()])
def test_round_off_is_ok_whatever_the_chains_and_the_tolerance(x):
    (element,) = elements(x, "0.1 + 3 * x", tol=0)
    assert (element["verdict"], element["reasons"], element["size"]) == ("ok", [], 0)


def test_saturated_probability_is_ok_unless_a_tolerance_is_given():
    assert outcome(normal(), "expit(20 + x)") == ("ok", [])
    assert outcome(normal(), "expit(20 + x)", tol=0.1) == ("fail", ["too_large"])


def test_probability_near_zero_is_not_saturated():
    assert outcome(normal(), "expit(-20 + x)") == ("fail", ["too_large"])


def test_real_gap_over_the_limit_fails():
    assert outcome(normal(), "exp(x / 2)") == ("fail", ["too_large"])


def test_jump_fails_although_its_jackknife_is_wide():
    x = normal()
    (element,) = elements(x - x.mean() - 1e-4, "x > 0")
    assert (element["before"], element["verdict"]) == (0, "fail")
    assert abs(element["gap"]) < element["gap_mcse"]


def test_heavy_tail_is_unsure_within_the_limit_and_fails_beyond():
    x = with_outlier(60)
    assert outcome(x, "x + x**2 / 500") == ("unsure", ["heavy_tail"])
    assert outcome(x, "x + x**2 / 500", tol=0.004) == ("fail", ["heavy_tail"])


def test_heavy_tail_excuses_no_odds_ratio():
    report = jensen.compare(BIOASSAY, "exp(b)").to_dataset()
    assert report.mcse_ratio < 2
    assert (report.verdict, report.reasons) == ("fail", "too_large heavy_tail")


def test_unmixed_is_unsure_within_the_limit_and_fails_beyond():
    assert outcome(stuck(1), "exp(x / 100)") == ("unsure", ["unmixed"])
    assert outcome(stuck(1), "exp(x / 3)") == ("fail", ["unmixed"])


def test_few_draws_beyond_a_quantile_is_unsure():
    options = {"summary": "q0.01", "tol": 2}
    assert outcome(normal(499), "x + sin(9 * x) / 4", **options) == ("unsure", ["few_draws"])
    assert outcome(normal(500), "x + sin(9 * x) / 4", **options) == ("ok", [])


def test_small_gap_is_ok_however_many_mcses_it_is():
    (element,) = elements(normal(100_000), "exp(x / 10)")
    assert element["mcse_ratio"] > 20
    assert (element["verdict"], element["reasons"]) == ("ok", [])


def test_gap_near_the_limit_is_noisy():
    size = elements(normal(), "exp(x / 5)")[0]["size"]
    assert outcome(normal(), "exp(x / 5)", tol=size * 1.001) == ("unsure", ["noisy"])


def test_no_false_fail_among_many_elements_whose_true_gap_is_zero():
    x = np.moveaxis(ar1(np.random.default_rng(0), (2000, 4, 500), 0.5), 0, -1)
    found = jensen.compare(dataset(x=(["i"], x)), "tanh(x)", tol=0).to_dataset()
    assert not (found.reasons == "too_large").any()


@pytest.mark.parametrize(
    ("tolerance", "verdict"),
    [
        ({"tol": 0.3}, "ok"),
        ({"tol": 0.2}, "fail"),
        ({"rel_tol": "15%"}, "ok"),
        ({"rel_tol": 0.1}, "fail"),
        ({"abs_tol": 0.15}, "ok"),
        ({"abs_tol": 0.1}, "fail"),
        ({"mcse_tol": 20}, "ok"),
        ({"mcse_tol": 10}, "fail"),
        ({"tol": 0.01, "abs_tol": 0.15}, "ok"),
    ],
)
def test_any_one_tolerance_is_enough(tolerance, verdict):
    # The true gap is 0.133, which is 11.8% of after, 0.24 spreads and about 14 MCSEs.
    assert outcome(normal(), "exp(x / 2)", **tolerance)[0] == verdict


def test_the_numbers_follow_their_definitions():
    x = normal()
    (element,) = elements(x, "exp(x)")
    before, after = np.exp(x.mean()), np.exp(x).mean()
    spread = np.sqrt(np.pi / 2) * np.abs(np.exp(x) - after).mean()
    expected = {
        "before": before,
        "after": after,
        "gap": before - after,
        "relative": 1 - before / after,
        "spread": spread,
        "size": (after - before) / spread,
        "mcse_ratio": (after - before) / element["mcse"],
    }
    assert {key: element[key] for key in expected} == pytest.approx(expected)
