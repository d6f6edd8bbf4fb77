"""Sheets as an xarray Dataset."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from jensen.arrays import Array
from jensen.report.content import Coded, Sheet


def to_dataset(sheets: Sequence[Sheet]) -> xr.Dataset:
    """One sheet gives a variable for each column. With several, each is led by its sheet's name."""
    if len(sheets) == 1:
        return _dataset(sheets[0], "", xr.Dataset())
    merged = xr.Dataset()
    for sheet in sheets:
        keys = (sheet.fixed.get(key) for key in ("part", "name", "input"))
        merged = _dataset(sheet, "".join(f"{key}_" for key in keys if key), merged)
    merged.attrs = {}
    return merged


def _dataset(sheet: Sheet, prefix: str, into: xr.Dataset) -> xr.Dataset:
    coords = {f"{prefix}row": np.arange(len(sheet))} if sheet.dims is None else {}
    for dim in sheet.dims or ():
        clash = dim.name in into.coords and not np.array_equal(into[dim.name], dim.labels)
        name = prefix + dim.name if clash else dim.name
        coords[f"coord_{name}" if not prefix and name in sheet.columns else name] = dim.labels
    shape = [len(labels) for labels in coords.values()]
    variables = {
        prefix + name: (list(coords), _values(x).reshape(shape))
        for name, x in sheet.columns.items()
    }
    attrs = {key: value for key, value in sheet.fixed.items() if value is not None}
    return into.assign_coords(coords).assign(variables).assign_attrs(attrs)


def _values(column: Array | Coded) -> Array:
    if not isinstance(column, Coded):
        return column
    texts: Array = np.array([" ".join(x) if isinstance(x, list) else x for x in column.values])
    return np.asarray(texts[column.codes])
