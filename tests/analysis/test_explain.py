import numpy as np
import pytest

import jensen
from support import ABC, SAMPLE, dataset, read_group


def explained(posterior, expression, **options):
    return jensen.explain(posterior, expression, **options).to_dict()["results"][0]


def normals(count, shape=()):
    return np.random.default_rng(0).normal(size=(count, 4, 1000, *shape))


def test_each_input_alone_matches_numpy():
    mu, tau, z = normals(3)
    found = explained(dataset(mu=mu / 20, tau=1 + tau / 20, z=z), "exp(mu + tau * z)")
    after = np.exp(mu / 20 + (1 + tau / 20) * z).mean()
    alone = np.exp(mu / 20 + (1 + tau / 20) * z.mean()).mean()
    assert [x["name"] for x in found["inputs"]] == ["mu", "tau", "z"]
    assert found["inputs"][2]["gap"] == pytest.approx(alone - after)
    assert (found["safe_to_average"], found["keep_as_draws"]) == (["mu", "tau"], ["z"])


def test_inputs_that_pass_alone_are_not_safe_until_they_pass_together():
    x, y = normals(2)
    report = jensen.explain(dataset(x=x, y=y), "exp((x + y) / 5)")
    found = report.to_dict()["results"][0]
    assert [x["verdict"] for x in found["inputs"]] == ["ok", "ok"]
    assert (found["verdict"], len(found["safe_to_average"])) == ("fail", 1)
    assert "would pass alone, but not with the others" in report.render()


def test_gaps_that_cancel_are_safe_only_together():
    x, y = normals(2)
    assert "only all together" in jensen.explain(dataset(x=x, y=y), "x**2 - y**2").render()


@pytest.mark.parametrize("expression", ["a['shot'] * a['distance']", "prod(a)"])
def test_the_gap_of_a_product_is_dependence_however_it_is_written(expression):
    (element,) = explained(ABC, expression)["elements"]
    assert element["curvature"] == pytest.approx(0.001, abs=0.001)
    assert element["dependence"] == pytest.approx(-0.103, abs=0.001)


def test_averaging_either_factor_of_a_product_loses_their_covariance():
    covariance = np.cov(read_group(ABC).a.stack(s=SAMPLE), ddof=0)[0, 1]
    inputs = explained(ABC, "a['shot'] * a['distance']")["inputs"]
    assert [x["gap"] for x in inputs] == pytest.approx([-covariance] * 2)
    assert [x["verdict"] for x in inputs] == ["ok", "ok"]


def test_the_gap_of_one_input_is_curvature():
    elements = explained(ABC, "exp(a)")["elements"]
    assert [(x["curvature"], x["dependence"]) for x in elements] == [
        (x["gap"], 0) for x in elements
    ]


def test_no_split_is_given_for_more_parameters_than_can_be_rotated():
    (x,) = normals(1, [100])
    assert explained(dataset(x=(["k"], x)), "max(x)")["elements"][0]["curvature"] is None


def test_a_sampled_index_is_kept_as_draws():
    x, y = normals(2)
    found = explained(dataset(i=1 * (x > 0), y=y), "[1, 5][i] + y")
    assert (found["verdict"], found["safe_to_average"]) == ("fail", ["y"])
    assert (found["inputs"][0]["gap"], found["keep_as_draws"]) == (None, ["i"])
