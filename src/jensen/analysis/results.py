"""What the analyses return: columns of arrays, row-major over each expression's dimensions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from jensen.arrays import Array, Dim, element_name
from jensen.stats.summaries import Summary
from jensen.stats.verdict import Verdict
from jensen.tolerance import Tolerance

R = TypeVar("R", bound="Result", covariant=True)


@dataclass(frozen=True)
class Source:
    """Where the draws came from. `inputs` are all the files that no output may replace."""

    paths: tuple[str, ...]
    group: str
    chains: int
    draws: int
    divergences: int | None
    inputs: tuple[Path, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    name: str
    expression: str
    dims: tuple[Dim, ...]
    columns: Mapping[str, Array]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.dims))

    @property
    def curve_axis(self) -> int | None:
        """The axis to draw a curve along: a grid, else a numeric or date coordinate, if any."""
        along = [
            (dim.grid is not None, len(dim), axis)
            for axis, dim in enumerate(self.dims)
            if len(dim) > 2 and (dim.labels.dtype.kind in "fM" or _is_scale(dim))
            if not np.isnan(dim.labels).any()
        ]
        return max(along)[2] if along else None

    def element(self, row: int, name: str = "") -> str:
        return element_name(name, self.dims, row)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """`allowed` is the config's reason for accepting the gap, and `place` its file and line.

    It is `partial` if the inputs to average were named, and `deployed` if `before` comes from
    given values. A scalar also has `block_summaries`: the summary of f in each block.
    """

    summary: Summary
    averaged: tuple[str, ...]
    tolerance: Tolerance
    partial: bool
    deployed: bool
    allowed: str | None
    place: tuple[Path, int | None] | None
    block_summaries: Array | None

    @property
    def verdict(self) -> Verdict:
        return Verdict(int(self.columns["verdict"].max()))

    @property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.columns["verdict"], minlength=len(Verdict))
        return {str(verdict): int(counts[verdict]) for verdict in Verdict}

    def worst_first(self) -> Array:
        """Rows by verdict, and then by how much of its limit the gap takes."""
        columns = self.columns
        with np.errstate(all="ignore"):
            share = np.where(columns["size"] == 0, 0, np.abs(columns["gap"]) / columns["limit"])
        return np.lexsort((-np.nan_to_num(share, nan=np.inf), -columns["verdict"]))


def _is_scale(dim: Dim) -> bool:
    """Whether integer labels measure something, as years do, rather than count the elements."""
    labels = dim.labels
    return (
        labels.dtype.kind in "iu"
        and not dim.unnamed
        and not (labels[0] in (0, 1) and (np.diff(labels) == 1).all())
    )


@dataclass(frozen=True, eq=False, repr=False)
class Results(Generic[R]):
    source: Source
    results: Sequence[R]


@dataclass(frozen=True, eq=False, repr=False)
class Comparisons(Results[Comparison]):
    """With `gate`, this is a check, and `strict` makes unsure fail it."""

    gate: bool
    strict: bool

    @property
    def verdict(self) -> Verdict:
        return max((r.verdict for r in self.results if not r.allowed), default=Verdict.OK)

    @property
    def passed(self) -> bool:
        return not self.verdict.fails(strict=self.strict)
