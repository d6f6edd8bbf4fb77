"""Contiguous blocks of draws, and the Monte Carlo error that their replicates imply."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from jensen.arrays import Array
from jensen.errors import JensenError, counted

BLOCKS_PER_CHAIN = 20
MIN_DRAWS = 100


@dataclass(frozen=True)
class Blocks:
    """How `chains` chains of `draws` draws each, joined end to end, are cut into blocks."""

    chains: int
    draws: int

    def __post_init__(self) -> None:
        if self.draws < BLOCKS_PER_CHAIN or self.total < MIN_DRAWS:
            raise JensenError(
                f"too few draws: {counted(self.chains, 'chain')} of {counted(self.draws, 'draw')}",
                f"standard errors need at least {BLOCKS_PER_CHAIN} draws a chain "
                f"and {MIN_DRAWS} in all.",
            )

    @property
    def total(self) -> int:
        return self.chains * self.draws

    @property
    def count(self) -> int:
        return self.chains * BLOCKS_PER_CHAIN

    @cached_property
    def starts(self) -> Array:
        return np.arange(self.count) * self.draws // BLOCKS_PER_CHAIN

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.starts, append=self.total).astype(float)

    def sums(self, values: Array) -> Array:
        """(…, draws) → (…, blocks)."""
        if values.dtype == bool:
            narrowest = np.min_scalar_type(self.draws)
            return np.add.reduceat(values.view(np.uint8), self.starts, axis=-1, dtype=narrowest)
        size, uneven = divmod(self.draws, BLOCKS_PER_CHAIN)
        if uneven:
            return np.add.reduceat(values, self.starts, axis=-1)
        # BLAS adds short runs more than twice as fast as `reduceat`.
        sums: Array = values.reshape(-1, size) @ np.ones(size)
        return sums.reshape(*values.shape[:-1], self.count)

    def split(self, values: Array) -> Array:
        """(…, draws) → (…, blocks, draws of the shortest block)."""
        return values[..., self.starts[:, None] + np.arange(self.draws // BLOCKS_PER_CHAIN)]

    def error(self, deviations: Array, *, jackknife: bool) -> tuple[Array, Array]:
        """The MCSE and its degrees of freedom, from replicate − estimate of shape (…, blocks).

        Correlation that is left between neighbouring blocks lowers the degrees of freedom.
        """
        count = self.count
        scale = np.abs(deviations).max(axis=-1)
        scaled = deviations / np.where(scale > 0, scale, 1)[..., None]
        mean = scaled.mean(axis=-1)
        scaled -= mean[..., None]
        squares = np.vecdot(scaled, scaled)
        variance = squares / (count - 1)
        steps = np.diff(scaled, axis=-1)
        steps[..., BLOCKS_PER_CHAIN - 1 :: BLOCKS_PER_CHAIN] = 0  # from one chain to the next
        mean_step = np.vecdot(steps, steps) / (count - self.chains)
        correlation = np.where(variance > 0, np.maximum(0, 1 - mean_step / (2 * variance)), 0)
        df = np.maximum(count * (1 - correlation) / (1 + correlation), max(self.chains - 1, 2))
        total = variance * (count - 1) ** 2 if jackknife else squares + count * mean**2
        return scale * np.sqrt(total / df), df


def student(alpha: float, df: Array) -> Array:
    """The upper `alpha` quantile of Student's t, in a closed form that is close enough."""
    z = NormalDist().inv_cdf(alpha)
    quantile: Array = np.sqrt(df * np.expm1(z**2 * (df - 1.5) / (df - 1) ** 2))
    return quantile
