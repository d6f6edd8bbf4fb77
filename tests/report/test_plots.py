from pathlib import Path

import numpy as np
import pytest

import jensen
from support import ABC, SCHOOLS, dataset, read_group


def test_a_scalar_has_its_blocks_and_both_lines():
    report = jensen.compare(ABC, "a[1] / a[0]")
    (axes,), found = report.plot().axes, report.to_dataset()
    assert sum(bar.get_height() for bar in axes.patches) == 80
    assert {x.get_label(): x.get_xdata()[0] for x in axes.lines} == {
        key: found[key] for key in ("before", "after")
    }
    assert axes.texts[0].get_text() == "relative gap 2.5%\ngap/MCSE 12"


@pytest.mark.parametrize(("grid", "scale"), [("geomspace", "log"), ("linspace", "linear")])
def test_a_curve_marks_its_failing_points(grid, scale):
    report = jensen.compare(ABC, "exp(a[0] * t)", set={"t": f"{grid}(0.1, 2, 30)"})
    (values, gaps), found = report.plot().axes, report.to_dataset()
    assert values.get_xscale() == gaps.get_xscale() == scale
    assert values.lines[0].get_ydata() == pytest.approx(found.after.values)
    (marks,) = (line for line in gaps.lines if line.get_label() == "fail")
    assert marks.get_xdata() == pytest.approx(found.t[found.verdict == "fail"].values)


def test_a_second_dimension_gives_colours_and_dates_an_axis():
    coords = {"day": np.arange("2024-01-01", "2024-01-11", dtype="M8[D]"), "arm": ["A", "B"]}
    x = np.random.default_rng(0).normal(size=(2, 100, 10, 2))
    values, _ = jensen.compare(dataset(coords, x=(["day", "arm"], x)), "exp(x)").plot("x.png").axes
    assert len({line.get_color() for line in values.lines}) == 2
    assert [text.get_text() for text in values.get_legend().texts][2:] == ["A", "B"]


def test_a_forest_has_the_worst_first():
    report = jensen.compare(SCHOOLS, "exp(theta / 10)")
    (axes,), size = report.plot().axes, report.to_dataset()["size"].to_series()
    labels = [int(label.get_text()) for label in axes.get_yticklabels()]
    assert labels == list(size.sort_values(ascending=False).index)


def test_values_that_are_not_finite_or_do_not_vary_can_be_drawn():
    expressions = ["log(a[0] - 1)", "log(a - 2)", "0 * a[0]", "t = arange(-2, 5); sqrt(t) * a[0]"]
    assert len(jensen.compare(ABC, expressions).plot("gaps.png").axes) == 5
    assert len(jensen.summary(ABC, expressions[:3], diagnostics=False).plot("all.png").axes) == 10


def test_summary_draws_pairs_only_when_there_are_few():
    assert len(jensen.summary(ABC, "a", diagnostics=False).plot().axes) == 3
    assert len(jensen.summary(SCHOOLS, diagnostics=False).plot().axes) == 18


def test_the_posteriors_regions_hold_their_shares_of_the_draws():
    zoomed = jensen.priors(ABC, var="a").plot().axes[3]
    draws = read_group(ABC).a.values.reshape(-1, 2)
    shares = [path.contains_points(draws).mean() for path in zoomed.collections[0].get_paths()]
    assert shares == pytest.approx([0.8, 0.6, 0.4, 0.2], abs=0.03)


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_a_plot_replaces_only_a_plot(cli, refusal, suffix, start):
    path = Path(f"plot.{suffix}")
    arguments = ("compare", ABC, "-e", "exp(a[0])", "--plot", path)
    assert cli(*arguments).code == cli(*arguments).code == 0
    assert path.read_bytes().startswith(start)
    path.write_bytes(start + b" a photograph")
    assert "--force" in refusal(*arguments)


def test_demo_draws_its_comparisons_and_golf_curves(cli):
    assert cli("demo", "--plot").code == 0
    assert Path("jensen-demo.png").read_bytes().startswith(b"\x89PNG")
