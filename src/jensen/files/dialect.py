"""How a text table is written: its separator, its header and the spelling of its numbers."""

import csv
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from jensen.errors import JensenError

_NO_SEPARATOR = "\x1f"  # for a single column
_MISSING = frozenset(("", "na", "n/a", "#n/a", "null", "none", "<na>", "missing", "."))
_TRUTH = {"true": 1.0, "false": 0.0}
_VALUE_WORDS = _MISSING | set(_TRUTH)
_NUMBER = re.compile(r"[+\-−]?([\d.,]*\d[.,]?([eE][+-]?\d+)?|inf|nan)", re.IGNORECASE)
# 1,234 and 1.234 say nothing about which mark is the decimal one. 0,5 and 1.234,5 do.
_EITHER = re.compile(r"[+\-−]?[1-9]\d{0,2}[.,]\d{3}")
_SPELLINGS = {
    mark: re.compile(
        rf"[+\-−]?(\d*|[1-9]\d{{0,2}}([{other} '’\u00a0\u202f]\d{{3}})+)"
        rf"(\{mark}\d*)?([eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Dialect:
    """`decimal` is None where the file's numbers leave the decimal mark in doubt."""

    separator: str
    decimal: str | None = "."

    def fields(self, line: str) -> list[str]:
        line = line.strip() if self.separator == " " else line
        cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True), [])
        return [cell.strip() for cell in cells]

    def number(self, cell: str) -> float:
        """NaN for a missing value. Raises ValueError, with the reason, for anything else."""
        lower = cell.lower()
        if lower in _MISSING or lower in _TRUTH:
            return _TRUTH.get(lower, math.nan)
        if lower.lstrip("+-") in ("inf", "infinity", "nan"):
            return float(lower)
        if self.decimal is None and _EITHER.fullmatch(cell):
            raise AmbiguousNumberError(cell)
        mark = self.decimal or "."
        if not _SPELLINGS[mark].fullmatch(cell):
            raise ValueError(cell)
        return float(re.sub(rf"[^\d{mark}eE+-]", "", cell.replace("−", "-")).replace(",", "."))


class AmbiguousNumberError(ValueError):
    """A cell such as 1,234, which may be a little over one or over a thousand."""


def sniff(lines: Sequence[str], name: str) -> tuple[Dialect, int]:
    """The dialect, and which of these first lines is the header. None is blank or a comment."""
    separator = _separator(lines)
    rows = [Dialect(separator).fields(line) for line in lines]
    header = _header(rows)
    names = [cell for cell in rows[header] if cell]
    if all(is_number(cell) for cell in names):
        raise JensenError(f"{name} has no header", "add a first line that names the columns.")
    cells = [cell for row in rows[header + 1 :] for cell in row[:200] if is_number(cell)]
    return Dialect(separator, _decimal_mark(cells, separator)), header


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _separator(lines: Sequence[str]) -> str:
    """The first candidate that cuts most lines alike. Commas come last: they may be decimal."""
    body = lines[-max(len(lines) * 3 // 4, 2) :][-40:]
    for separator in "\t;|,":
        counts = Counter(len(Dialect(separator).fields(line)) for line in body)
        width, times = counts.most_common(1)[0]
        if width > 1 and times * 2 > len(body) and not _one_column(lines, separator):
            return separator
    cells = lines[-1].split()
    return " " if len(cells) > 1 and all(is_number(c.strip('"')) for c in cells) else _NO_SEPARATOR


def _one_column(lines: Sequence[str], separator: str) -> bool:
    """Whether these commas are decimal ones, under a header of one name."""
    words = [line for line in lines if not is_number(line.strip())]
    return separator == "," and bool(words) and "," not in words[-1] and len(words) < len(lines)


def _header(rows: Sequence[list[str]]) -> int:
    """The row of words above the first row of data. Titles and notes lie above that in turn."""
    filled = [sum(map(bool, row)) for row in rows]
    width = max(Counter(filled).most_common(), key=lambda pair: (pair[1], pair[0]))[0]
    full = [at for at, count in enumerate(filled) if count >= width]
    # A row of missing values is data too, and taking it for the header would lose a draw.
    data = [any(is_number(c) or c.lower() in _VALUE_WORDS for c in row if c) for row in rows]
    # An index column has no name, so the header may be one cell short.
    words = [at for at, count in enumerate(filled) if count >= max(width - 1, 1) and not data[at]]
    followed = [at for at in words if data[at + 1 : at + 2] == [True] and data[-1]]
    return followed[0] if followed else full[0]


def _decimal_mark(cells: Sequence[str], separator: str) -> str | None:
    telling = [cell for cell in cells if not _EITHER.fullmatch(cell)]
    votes = Counter(
        mark
        for cell in telling
        for mark, other in (".,", ",.")
        if _SPELLINGS[mark].fullmatch(cell) and not _SPELLINGS[other].fullmatch(cell)
    )
    if votes:
        return votes.most_common(1)[0][0]
    marks = {mark for cell in cells for mark in ".," if mark in cell}
    customary = "," if separator == ";" else "."
    return customary if marks == {customary} or (not marks and customary == ".") else None
