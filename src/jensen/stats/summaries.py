"""The mean and the quantiles of draws, each with one replicate a block."""

import math
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from jensen.arrays import Array
from jensen.errors import JensenError
from jensen.stats.blocks import Blocks
from jensen.stats.order import quantiles, sort_near

DRAWS_BEYOND_QUANTILE = 20
HEAVY_SHARE = 0.2
NORMAL_IQR = 1.349


class Digest(NamedTuple):
    """All that a comparison needs to know of an element's draws."""

    estimate: Array
    spread: Array
    heavy_tail: Array
    undefined: Array
    deviations: Array

    def pack(self) -> Array:
        """As one array of shape (…, 4 + blocks), the form in which it crosses the engine."""
        return np.concatenate([*(part[..., None] for part in self[:4]), self.deviations], axis=-1)

    @classmethod
    def unpack(cls, packed: Array) -> "Digest":
        estimate, spread, heavy_tail, undefined = (packed[..., column] for column in range(4))
        return cls(estimate, spread, heavy_tail > 0, undefined > 0, packed[..., 4:])

    @staticmethod
    def width(blocks: Blocks) -> int:
        return 4 + blocks.count


@dataclass(frozen=True)
class Summary(ABC):
    """A way to average. Its methods take draws of shape (…, chains × draws)."""

    blocks: Blocks
    jackknife: ClassVar[bool]

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def draws_needed(self) -> int:
        return 0

    @abstractmethod
    def plain(self, values: Array) -> Array:
        """The summary of any number of values, without replicates."""

    @abstractmethod
    def deviations(self, draws: Array) -> tuple[Array, Array]:
        """The estimate (…), and replicate − estimate (…, blocks)."""

    @abstractmethod
    def digest(self, draws: Array) -> Digest: ...

    def replicates(self, draws: Array) -> Array:
        """The estimate and then its replicates: (…, 1 + blocks)."""
        estimate, deviations = self.deviations(draws)
        return np.concatenate([estimate[..., None], estimate[..., None] + deviations], axis=-1)

    def packed_digest(self, draws: Array) -> Array:
        return self.digest(draws).pack()

    def by_block(self, draws: Array) -> Array:
        """The summary of each block by itself: (…, blocks)."""
        return self.plain(self.blocks.split(draws))

    def error(self, deviations: Array) -> tuple[Array, Array]:
        return self.blocks.error(deviations, jackknife=self.jackknife)


@dataclass(frozen=True)
class Mean(Summary):
    """Its replicates are those of the delete-one-block jackknife."""

    jackknife = True

    @property
    def name(self) -> str:
        return "mean"

    def plain(self, values: Array) -> Array:
        return _mean(values)

    def deviations(self, draws: Array) -> tuple[Array, Array]:
        rough = _mean(draws)
        return self._refine(rough, draws - rough[..., None])

    def digest(self, draws: Array) -> Digest:
        rough = _mean(draws)
        residuals = draws - rough[..., None]
        estimate, deviations = self._refine(rough, residuals)
        distances = np.abs(residuals, out=residuals)
        # Distances are from the rough mean. Taking off its error leaves a constant no spread.
        typical = np.maximum(_mean(distances) - np.abs(estimate - rough) * (1 + 1e-9), 0)
        return Digest(
            estimate,
            math.sqrt(math.pi / 2) * typical,
            _heavy_tail(distances, typical),
            _undefined(draws, estimate),
            deviations,
        )

    def _refine(self, rough: Array, residuals: Array) -> tuple[Array, Array]:
        """A second pass over draws − rough, which makes the mean of a constant exact."""
        sums = self.blocks.sums(residuals)
        correction = sums.sum(axis=-1) / self.blocks.total
        deviations = (correction[..., None] - sums / self.blocks.sizes) / (self.blocks.count - 1)
        return np.where(np.isfinite(correction), rough + correction, rough), deviations


@dataclass(frozen=True)
class Quantile(Summary):
    """Its replicates move along the pooled quantile function by each block's share below it."""

    p: float
    jackknife = False

    @property
    def name(self) -> str:
        return "median" if self.p == 0.5 else f"q{self.p:.12g}"

    @property
    def draws_needed(self) -> int:
        return math.ceil(round(DRAWS_BEYOND_QUANTILE / min(self.p, 1 - self.p), 6))

    def plain(self, values: Array) -> Array:
        return quantiles(np.sort(values, axis=-1), np.array([self.p]))[..., 0]

    def deviations(self, draws: Array) -> tuple[Array, Array]:
        estimate, deviations = self.from_sorted(draws, sort_near(draws, self.p))
        if (missed := np.isnan(deviations).any(axis=-1)).any():  # slow chains leave the band
            rest = draws[missed]
            estimate[missed], deviations[missed] = self.from_sorted(rest, np.sort(rest))
        return estimate, deviations

    def from_sorted(self, draws: Array, ordered: Array) -> tuple[Array, Array]:
        """The estimate and its deviations, where the draws have been sorted already."""
        estimate = quantiles(ordered, np.array([self.p]))
        shares = self._shares_below(draws, ordered, estimate)
        moves = (shares.mean(axis=-1, keepdims=True) - shares) / math.sqrt(self.blocks.count - 1)
        return estimate[..., 0], quantiles(ordered, np.clip(self.p + moves, 0, 1)) - estimate

    def replicates(self, draws: Array) -> Array:
        """Those of whole numbers stay whole, so that an index still is one."""
        replicates = super().replicates(draws)
        whole = np.asarray(replicates[..., 0] == np.floor(replicates[..., 0]))
        if whole.any():
            whole[whole] = (draws[whole] == np.floor(draws[whole])).all(axis=-1)
            replicates[whole] = np.round(replicates[whole])
        return replicates

    def digest(self, draws: Array) -> Digest:
        ordered = np.sort(draws, axis=-1)
        estimate, deviations = self.from_sorted(draws, ordered)
        quartiles = quantiles(ordered, np.array([0.25, 0.75]))
        spread = (quartiles[..., 1] - quartiles[..., 0]) / NORMAL_IQR
        if not spread.all():
            distance = _mean(np.abs(draws - estimate[..., None]))
            spread = np.where(spread == 0, math.sqrt(math.pi / 2) * distance, spread)
        never = np.zeros(estimate.shape, bool)
        return Digest(estimate, spread, never, _undefined(draws, estimate), deviations)

    def _shares_below(self, draws: Array, ordered: Array, estimate: Array) -> Array:
        """Each block's share below the estimate, with ties on the side that comes nearer p."""
        shares: Array = self.blocks.sums(draws < estimate) / self.blocks.sizes
        tied = ordered[..., int(self.p * (self.blocks.total - 1))] == estimate[..., 0]
        if tied.any():
            below = shares[tied]
            up_to = self.blocks.sums(draws[tied] <= estimate[tied]) / self.blocks.sizes
            misses = [np.abs(side.mean(axis=-1, keepdims=True) - self.p) for side in (below, up_to)]
            shares[tied] = np.where(misses[1] < misses[0] - 1e-12, up_to, below)
        return shares


def parse_summary(text: str, blocks: Blocks) -> Summary:
    name = text.strip().lower()
    if name == "mean":
        return Mean(blocks)
    if name == "median":
        return Quantile(blocks, 0.5)
    if re.fullmatch(r"q0?\.\d*[1-9]\d*", name):
        return Quantile(blocks, float(name[1:]))
    raise JensenError(
        f"unknown summary {text!r}", "use mean, median, or a quantile between 0 and 1 like q0.9."
    )


def _mean(values: Array) -> Array:
    """Twice as fast as `mean`, and no sum overflows."""
    return np.asarray(values @ np.full(values.shape[-1], 1 / values.shape[-1]))


def _heavy_tail(distances: Array, typical: Array) -> Array:
    """Whether one draw holds too large a share of the sum of squares."""
    largest = distances.max(axis=-1)
    # The sum of squares is at least n · typical², which clears most rows without squaring them.
    heavy = np.asarray(largest > math.sqrt(HEAVY_SHARE * distances.shape[-1]) * typical)
    if heavy.any():
        scaled = distances[heavy] / largest[heavy][..., None]
        heavy[heavy] = np.vecdot(scaled, scaled) < 1 / HEAVY_SHARE
    return heavy


def _undefined(draws: Array, estimate: Array) -> Array:
    """Whether no draw at all is finite."""
    suspect = np.asarray(~np.isfinite(estimate))
    if suspect.any():
        suspect[suspect] = ~np.isfinite(draws[suspect]).any(axis=-1)
    return suspect
