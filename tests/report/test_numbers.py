import math

import pytest

from jensen.report.numbers import estimate, percent, plus_minus, ratio


@pytest.mark.parametrize(
    ("value", "mcse", "text"),
    [
        (1.53884, 0.0032, "1.539 ± 0.003"),
        (6.1021, 0.0251, "6.10 ± 0.03"),
        (-0.0734, 0.02, "−0.07 ± 0.02"),
        (-0.002, 0.02, "0.00 ± 0.02"),
        (9.996, 0.0096, "10.00 ± 0.01"),
        (123456, 780, "123500 ± 800"),
        (1.7e10, 1.2e10, "2e10 ± 1e10"),
        (2.5551e-200, 3e-203, "2.555e-200 ± 3e-203"),
        (0.25, 0, "0.25"),
        (math.nan, math.nan, "nan"),
    ],
)
def test_digits_follow_the_mcse(value, mcse, text):
    assert plus_minus(value, mcse) == text


def test_before_keeps_two_digits_beside_a_huge_mcse():
    assert estimate(20_873, 1e10, least=2) == "21000"


def test_next_to_nothing_is_not_shown_as_zero():
    assert [ratio(0), ratio(1e-4), ratio(0.186)] == ["0", "<0.01", "0.19"]
    assert [percent(0), percent(1e-9), percent(0.0252)] == ["0", "<0.01%", "2.5%"]
