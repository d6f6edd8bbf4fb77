"""From before, after and their replicates to a verdict on each element."""

from collections.abc import Callable, Mapping
from enum import IntEnum

import numpy as np

from jensen.arrays import Array
from jensen.stats.blocks import student
from jensen.stats.summaries import Digest, Summary
from jensen.tolerance import Tolerance

EPSILON = float(np.finfo(float).eps)
SATURATED = 1e-5
JUMP_SIZE = 1 / 3


class Verdict(IntEnum):
    OK = 0
    UNSURE = 1
    FAIL = 2

    def __str__(self) -> str:
        return self.name.lower()

    def fails(self, *, strict: bool) -> bool:
        """Whether a check fails on this verdict."""
        return self >= (Verdict.UNSURE if strict else Verdict.FAIL)


class Reason(IntEnum):
    NONE = 0
    UNDEFINED = 1
    NON_FINITE = 2
    TOO_LARGE = 3
    HEAVY_TAIL = 4
    UNMIXED = 5
    FEW_DRAWS = 6
    NOISY = 7

    def __str__(self) -> str:
        return self.name.lower()


def measure_gap(summary: Summary, after: Digest, before: Array, moves: Array) -> dict[str, Array]:
    """Reduce replicates to one number an element. `moves` is before's replicates − before."""
    gap = before - after.estimate
    gap_deviations = moves - after.deviations
    mcse, df = summary.error(after.deviations)
    gap_mcse, gap_df = summary.error(gap_deviations)
    floor = _round_off(after.estimate, after.spread)
    exact = np.abs(gap) <= floor
    exact[exact] = np.abs(gap[exact, None] + gap_deviations[exact]).max(axis=-1) <= floor[exact]
    return {
        "before": before,
        "after": after.estimate,
        "spread": after.spread,
        "mcse": mcse,
        "gap_mcse": gap_mcse,
        "gap_df": gap_df,
        "exact": exact,
        "heavy_tail": after.heavy_tail,
        "unmixed": df < summary.blocks.count / 4,
        "undefined": after.undefined & ~np.isfinite(before),
    }


def judge(
    measured: Mapping[str, Array],
    summary: Summary,
    tolerance: Tolerance,
    largest_input: Callable[[], float],
) -> dict[str, Array]:
    """The columns of a report, from those of `measure_gap` for all of one expression's elements.

    `largest_input` gives the largest averaged input. It is asked only if a verdict turns on it.
    """
    before, after, spread, mcse, gap_mcse, exact = (
        measured[key] for key in ("before", "after", "spread", "mcse", "gap_mcse", "exact")
    )
    gap = before - after
    distance = np.abs(gap)
    size = _ratio(distance, spread, exact)
    upper = distance + student(0.05, measured["gap_df"]) * gap_mcse
    limit = _limit(tolerance, after, spread)
    within = upper <= limit
    if tolerance.mcses is not None:
        within |= distance <= tolerance.mcses * mcse
        limit = np.fmax(limit, tolerance.mcses * mcse)

    real = distance > student(0.01 / gap.size, measured["gap_df"]) * gap_mcse
    # Near a jump the jackknife is far too wide, so there a gap need only exceed round-off.
    jump = (size > JUMP_SIZE) & (distance > limit) & ~real
    if jump.any():
        real |= jump & (distance > 8 * EPSILON * largest_input())
    saturated = (upper <= SATURATED * np.minimum(1, np.abs(after))) & tolerance.is_default
    few_draws = summary.blocks.total < summary.draws_needed
    doubted = np.where(within, Verdict.UNSURE, Verdict.FAIL).astype(np.int8)
    rules = [
        (measured["undefined"], Verdict.UNSURE, Reason.UNDEFINED),
        (~(np.isfinite(before) & np.isfinite(after)), Verdict.FAIL, Reason.NON_FINITE),
        (exact | saturated, Verdict.OK, Reason.NONE),
        ((distance > limit) & real, Verdict.FAIL, Reason.TOO_LARGE),
        (measured["heavy_tail"], doubted, Reason.HEAVY_TAIL),
        (measured["unmixed"], doubted, Reason.UNMIXED),
        (np.full(gap.shape, few_draws), Verdict.UNSURE, Reason.FEW_DRAWS),
        (within, Verdict.OK, Reason.NONE),
    ]
    conditions, verdicts, reasons = zip(*rules, strict=True)
    return {
        **{key: measured[key] for key in measured if key not in ("gap_df", "undefined")},
        "gap": gap,
        "relative": _ratio(distance, np.abs(after), exact),
        "size": size,
        "mcse_ratio": _ratio(distance, mcse, exact),
        "limit": limit,
        "verdict": np.select(conditions, verdicts, Verdict.UNSURE).astype(np.int8),
        "reason": np.select(conditions, reasons, Reason.NOISY).astype(np.int8),
    }


def reasons(deciding: int, heavy_tail: bool, unmixed: bool) -> list[Reason]:
    """The reason that decided an element's verdict, then the doubts that hold as well."""
    if deciding == Reason.NONE:
        return []
    doubts = [Reason.HEAVY_TAIL] * heavy_tail + [Reason.UNMIXED] * unmixed
    return list(dict.fromkeys([Reason(deciding), *doubts]))


def _round_off(after: Array, spread: Array) -> Array:
    floor: Array = 8 * EPSILON * np.abs(after) + EPSILON**0.5 * _finite(spread)
    return floor


def _limit(tolerance: Tolerance, after: Array, spread: Array) -> Array:
    """The largest tolerance other than `mcses`, in the gap's units."""
    limit = np.maximum(_round_off(after, spread), tolerance.allowed_size * _finite(spread))
    return np.maximum(
        limit, np.maximum((tolerance.relative or 0) * abs(after), tolerance.absolute or 0)
    )


def _finite(spread: Array) -> Array:
    """A quantile's spread is infinite if enough draws are, and that must not excuse any gap."""
    return np.where(np.isfinite(spread), spread, 0)


def _ratio(distance: Array, unit: Array, exact: Array) -> Array:
    return np.where(exact | (distance == 0), 0, distance / unit)
