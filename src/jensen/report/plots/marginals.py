"""The figure of `summary`: marginal densities, and the pairs when there are few."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jensen.analysis.summary import Summaries
from jensen.arrays import Array
from jensen.report.plots import style
from jensen.stats.describe import hdi
from jensen.stats.recipe import kde

_MOST_IN_PAIRS = 6


@style.styled()
def draw(found: Summaries) -> Figure:
    names, count = list(found.draws), len(found.draws)
    paired = count <= _MOST_IN_PAIRS
    across = count if paired else 4
    down = count if paired else math.ceil(count / across)
    figure = style.new_figure(max(2.3 * across, 5), max(1.9 * down, 3.2))
    grid = figure.add_gridspec(down, across)
    for at, (name, draws) in enumerate(found.draws.items()):
        axes = figure.add_subplot(grid[at, at] if paired else grid[divmod(at, across)])
        _density(axes, style.finite(draws), found.hdi)
        axes.set_title(style.plain(name, 26))
        for row in range(at + 1, count) if paired else ():
            pair = figure.add_subplot(grid[row, at], sharex=axes)
            pair.plot(
                draws,
                found.draws[names[row]],
                ".",
                color=style.BLUE,
                alpha=0.25,
                markersize=2,
                rasterized=True,
            )
            pair.set_ylabel(style.plain(names[row], 22) if at == 0 else "")
            pair.set_xlabel(style.plain(name, 26) if row == count - 1 else "")
    total = sum(math.prod(result.shape) for result in found.results)
    shown = f"; the first {count} of {total:,} elements" if total > count else ""
    figure.suptitle(f"Densities with the mean and the {100 * found.hdi:g}% HDI{shown}", size=10)
    return figure


def _density(axes: Axes, draws: Array, mass: float) -> None:
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    if not draws.size:
        return
    values, counts = np.unique(draws, return_counts=True)
    low, high = hdi(np.sort(draws), mass)
    if len(values) <= 30:
        axes.vlines(values, 0, counts, color=style.BLUE, linewidth=3)
    else:
        # A few far draws must not squeeze the bulk into a line.
        reach = 3 * (high - low) or np.ptp(draws)
        bulk = (draws[(draws >= low - reach) & (draws <= high + reach)] - low) / reach
        grid = np.linspace(bulk.min(), bulk.max(), 200)
        x, y = low + reach * grid, kde(bulk, grid)
        axes.plot(x, y, color=style.BLUE)
        axes.fill_between(
            x, y, where=(x >= low) & (x <= high), color=style.SKY, alpha=0.5, linewidth=0
        )
    axes.axvline(float(draws.mean()), color=style.RED, linestyle="--", linewidth=1)
    axes.set_ylim(bottom=0)
