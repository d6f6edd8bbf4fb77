"""Labels and names stay text in every format."""

import csv
import html
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

import jensen
from support import dataset

LABELS = [
    *("[/red]", "=1+1", "a|b", "<x>", "$x$", r"$\bad{$", "two\nlines", "\x1b[31mred", "100%s"),
    *("::error::x", "@all", "*a* `b` &amp;", 'say "a,b"', "日本"),
]


def shown(label):
    return label.replace("\n", "\\n").replace("\x1b", "\\x1b")


@pytest.fixture(params=LABELS)
def label(request):
    return request.param


@pytest.fixture
def report(label):
    """It fails at that label, under a name that is the same text."""
    x = np.random.default_rng(0).normal(size=(2, 200, 1))
    return jensen.compare(dataset({"k": [label]}, x=(["k"], x)), {label: "exp(x / 2)"})


def test_table(report, label):
    text = report.render()
    assert shown(label).replace("::", ": :", 1) in text
    assert "\x1b" not in text
    assert not re.search(r"(?m)^\s*::", text)


def test_json(report, label):
    assert report.to_dict()["results"][0]["elements"][0]["coords"] == {"k": label}
    assert json.loads(report.render("jsonl"))["name"] == label


def test_csv(report, label):
    (row,) = csv.DictReader(io.StringIO(report.render("csv")))
    guard = "'" if label[0] in "=@" else ""
    assert row["k"] == row["name"] == guard + label.replace("\x1b", "\\x1b")


def test_markdown(report, label):
    page = MarkdownIt("commonmark").enable("table").render(report.render("markdown"))
    cells = re.findall(r"<td[^>]*>(.*?)</td>", page)
    assert len(cells) == 16
    assert html.unescape(re.sub("</?code>", "", cells[8])).strip() == shown(label)
    assert "<" not in re.sub("</?code>", "", cells[8])


def test_notebook(report, label):
    assert shown(label) in [x.text for x in ElementTree.fromstring(report._repr_html_()).iter("td")]


def test_junit(report, label):
    case = ElementTree.fromstring(report.render("junit")).find(".//testcase")
    assert case.get("name") == shown(label)
    assert shown(label) in case[0].get("message")


def test_github(report, label):
    (line,) = report.render("github").splitlines()
    title, message = re.fullmatch(r"::error title=jensen%3A ([^:,]*)::(.*)", line).groups()
    assert shown(label).replace("%", "%25") in message
    assert title.replace("%3A", ":").replace("%2C", ",").replace("%25", "%") == shown(label)


def test_plot():
    x = np.random.default_rng(0).normal(size=(2, 200, len(LABELS)))
    jensen.compare(dataset({"k": LABELS}, x=(["k"], x)), {r"$\bad{$": "exp(x)"}).plot("plot.svg")
    assert ElementTree.parse("plot.svg").getroot().tag.endswith("svg")
    assert "x$ -->" in Path("plot.svg").read_text()
