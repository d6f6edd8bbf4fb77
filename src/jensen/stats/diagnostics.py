"""What ArviZ computes for us, asked for in a way that both of its generations understand."""

import warnings
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from jensen.arrays import Array
from jensen.stats.blocks import Blocks
from jensen.stats.summaries import Quantile, Summary

CONVERGENCE = ("r_hat", "ess_bulk", "ess_tail")


@cache
def load_arviz() -> ModuleType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import arviz
    module: ModuleType = arviz
    return module


def ess_mcse(summary: Summary, draws: Array) -> Array:
    """ArviZ's MCSE of the summary: (…, draws) → (…, 1)."""
    # ArviZ takes a span under 1e-15 for a constant, and overflows near 1e160.
    span = np.ptp(draws, axis=-1, keepdims=True)
    scaled = (draws - draws[..., :1]) / np.where(span > 0, span, 1)
    method = {"method": "quantile", "prob": summary.p} if isinstance(summary, Quantile) else {}
    return np.where(span == 0, 0, span * _ask("mcse", summary.blocks, scaled, **method))


def convergence(blocks: Blocks, draws: Array) -> Array:
    """The numbers named in `CONVERGENCE`: (…, draws) → (…, 3)."""
    # A power of two keeps every tie and rank, on which all three depend.
    _, exponent = np.frexp(np.ptp(draws, axis=-1, keepdims=True))
    scaled = np.ldexp(draws, -exponent)
    columns = [
        _ask("rhat", blocks, scaled),
        _ask("ess", blocks, scaled, method="bulk"),
        _ask("ess", blocks, scaled, method="tail", prob=(0.05, 0.95)),
    ]
    return np.concatenate(columns, axis=-1)


def _ask(function: str, blocks: Blocks, draws: Array, **options: Any) -> Array:
    """One of ArviZ's numbers for each row, or NaN for a row that is not finite."""
    import xarray as xr

    finite = np.isfinite(draws).all(axis=-1)
    answers = np.full((*finite.shape, 1), np.nan)
    if finite.any() and (function != "rhat" or blocks.chains > 1):
        chains = draws[finite].reshape(-1, blocks.chains, blocks.draws)
        dataset = xr.Dataset({"x": (("element", "chain", "draw"), chains)})
        answers[finite] = getattr(load_arviz(), function)(dataset, **options)["x"].values[:, None]
    return answers
