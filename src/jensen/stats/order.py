"""Quantiles from sorted draws, and a cheaper sort for when only one quantile is wanted."""

import numpy as np

from jensen.arrays import Array

_SAMPLE = 256  # NumPy sorts this many values with no partitioning
_REACH = 20  # places in the sorted sample, so about 8% of the draws


def quantiles(ordered: Array, p: Array) -> Array:
    """NumPy's linear quantiles of sorted rows (…, n), at p of shape (k) or (…, k).

    A row with a NaN gives NaN. An infinite value matters only where it is a neighbour.
    """
    size = ordered.shape[-1]
    position = p * (size - 1)
    below = position.astype(np.intp)
    weight = position - below
    rows = np.arange(0, ordered.size, size).reshape(*ordered.shape[:-1], 1)
    flat = ordered.reshape(-1)
    low, high = flat[rows + below], flat[rows + below + (weight > 0)]
    result: Array = low + weight * (high - low)
    if not np.isfinite(result).all():
        result = np.where(low == high, low, np.where(np.isfinite(result), result, low + high))
    result[np.isnan(ordered[..., -1])] = np.nan
    return result


def sort_near(draws: Array, p: float) -> Array:
    """Sorted rows (…, n) with only a band round the quantile p and the last place filled in.

    The other places are NaN. A sample gives the band's ends and a count gives its place, so a
    misleading sample moves the band but never makes a value wrong.
    """
    size = draws.shape[-1]
    rows, step = draws.reshape(-1, size), -(-size // _SAMPLE)
    sample = np.sort(rows[:, ::step])
    guess = int(p * sample.shape[1])
    centre = guess + (int(p * size) - _count(rows < sample[:, guess, None])) // step
    ends = np.stack([centre - _REACH, centre + _REACH], axis=1)
    bounds = np.take_along_axis(sample, ends % sample.shape[1], axis=1)
    bounds[ends < 0], bounds[ends >= sample.shape[1]] = -np.inf, np.inf

    below = rows < bounds[:, :1]
    inside = (rows <= bounds[:, 1:]) & ~below
    counts = _count(inside)
    places = np.arange(counts.max())
    filled = places < counts[:, None]
    band = np.full(filled.shape, np.inf)
    band[filled] = np.extract(inside, rows)
    band.sort()

    ordered = np.full(rows.shape, np.nan)
    starts = np.arange(0, rows.size, size) + _count(below)
    ordered.ravel()[(starts[:, None] + places)[filled]] = band[filled]
    ordered[:, -1] = rows.max(axis=1)
    return ordered.reshape(draws.shape)


def _count(flags: Array) -> Array:
    """In each row. Narrow integers add several times as fast as `count_nonzero`."""
    counts: Array = flags.view(np.uint8).sum(axis=1, dtype=np.min_scalar_type(flags.shape[1]))
    return counts.astype(np.intp)
