"""JUnit XML, and GitHub's workflow annotations."""

import html
import os
from collections.abc import Iterator
from pathlib import Path

from jensen.errors import printable
from jensen.report.content import Case, View
from jensen.report.table import Layout

_ELEMENTS = {"failed": "failure", "warning": "skipped"}
_LEVELS = {"failed": "error", "warning": "warning"}


def write_junit(view: View, layout: Layout) -> Iterator[str]:
    cases = view.cases()
    failed, warned = (sum(case.outcome == outcome for case in cases) for outcome in _ELEMENTS)
    counts = f'tests="{len(cases)}" failures="{failed}" errors="0" skipped="{warned}"'
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="jensen" {counts}>\n'
    yield f' <testsuite name="jensen {view.command}" {counts}>\n'
    for case in cases:
        place = "".join(f' {key}="{_xml(value)}"' for key, value in _place(case).items())
        yield f'  <testcase classname="jensen" name="{_xml(case.name)}"{place}>'
        if element := _ELEMENTS.get(case.outcome):
            yield f'<{element} message="{_xml(case.message)}">{_xml(case.message)}</{element}>'
        yield "</testcase>\n"
    yield " </testsuite>\n</testsuites>\n"


def write_github(view: View, layout: Layout) -> Iterator[str]:
    """Errors come first, since GitHub shows only so many annotations."""
    for outcome, level in _LEVELS.items():
        for case in (case for case in view.cases() if case.outcome == outcome):
            properties = {**_place(case), "title": f"jensen: {case.name}"}
            pairs = (f"{key}={_property(value)}" for key, value in properties.items())
            yield f"::{level} {','.join(pairs)}::{_message(case.message)}\n"
    if conclusion := view.conclusion():
        yield conclusion + "\n"


def _place(case: Case) -> dict[str, str]:
    """The config's path from the root of the repository, which is how CI services want it."""
    if case.place is None:
        return {}
    path, line = case.place[0].resolve(), case.place[1]
    checkout = next((folder for folder in path.parents if (folder / ".git").exists()), Path.cwd())
    root = Path(os.environ.get("GITHUB_WORKSPACE") or checkout).resolve()
    shown = path.relative_to(root) if path.is_relative_to(root) else case.place[0]
    return {"file": shown.as_posix(), **({"line": str(line)} if line else {})}


def _xml(text: str) -> str:
    return html.escape(printable(text))


def _message(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")
