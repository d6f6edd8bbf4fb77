"""JUnit, Markdown and GitHub's annotations."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import ABC

CONFIG = f"""\
posterior = '{ABC}'

[expressions]
fine = "sum(a)"
bad = "a[1] / a[0]"
known = {{ expr = "b[1] / b[0]", allow = "as published" }}
close = {{ expr = "a[1] / a[0]", tol = 0.187 }}
"""


@pytest.fixture(autouse=True)
def _project(_empty_folder):
    Path(".git").mkdir()
    Path("model").mkdir()
    Path("model/jensen.toml").write_text(CONFIG)


def check(cli, *more):
    return cli("check", "--config", "model/jensen.toml", *more)


@pytest.mark.parametrize(("strict", "close"), [("--no-strict", "skipped"), ("--strict", "failure")])
def test_junit_has_a_case_for_each_expression(cli, strict, close):
    (suite,) = ElementTree.fromstring(check(cli, strict, "--format", "junit").out)
    outcomes = {case.get("name"): [child.tag for child in case] for case in suite}
    assert outcomes == {"fine": [], "bad": ["failure"], "known": ["skipped"], "close": [close]}
    assert (suite.get("tests"), suite.get("failures")) == ("4", str(1 + (close == "failure")))


def test_annotations_point_at_the_configs_line_from_the_repositorys_root(cli, monkeypatch):
    monkeypatch.chdir("model")
    code, out, _ = cli("check", "--format", "github")
    assert code == 1
    assert [line.split(",title")[0] for line in out.splitlines()] == [
        "::error file=model/jensen.toml,line=5",
        "::warning file=model/jensen.toml,line=6",
        "::warning file=model/jensen.toml,line=7",
        "check failed: 1 passed, 1 failed, 1 unsure, 1 allowed",
    ]


def test_markdown_has_the_table_and_the_reason_for_an_allowed_gap(cli):
    out = check(cli, "--format", "markdown").out
    assert "| bad | 1.500 | 1.539 ± 0.003 | −0.039 | 2.5% | 12 | 0.19 | **FAIL** |" in out
    assert "Allowed: as published" in out
