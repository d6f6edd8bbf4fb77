"""`--at`: the point values that are really deployed, from JSON, netCDF or a summary table."""

import itertools
import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from jensen.arrays import Array, Variable, label_texts
from jensen.errors import JensenError, listing
from jensen.files.catalog import fixed_variable, variable_names
from jensen.files.formats import identify, open_store
from jensen.files.store import Store
from jensen.files.table import Table


class Points:
    """Values by name: whole variables, or single elements such as `theta[Choate]`."""

    def __init__(self, source: Any, summary: str, resources: ExitStack) -> None:
        self.name = os.fspath(source) if isinstance(source, str | os.PathLike) else "`at`"
        self._entries = _load(source, summary, resources)

    def of(self, variable: Variable) -> Array:
        """In the variable's shape, with NaN for the elements that are not given."""
        values = np.full(variable.shape, np.nan)
        keys = itertools.product(*(label_texts(dim.labels) for dim in variable.dims))
        places = {_plain(", ".join(key)): at for at, key in enumerate(keys)}
        for index, value in self._elements(variable):
            if isinstance(value, bool) or not isinstance(value, int | float | None):
                raise JensenError(
                    f"{self.name} gives {variable.name} as {value!r:.40}, not a number"
                )
            if (at := places.get(_plain(index))) is None:
                raise JensenError(
                    f"{self.name} does not fit the shape of {variable.name}: no element [{index}]",
                    f"its elements are: {listing(f'[{key}]' for key in places)}.",
                )
            if not np.isnan(values.flat[at]):
                raise JensenError(f"{self.name} gives {variable.name}[{index}] twice")
            values.flat[at] = math.nan if value is None else value
        return values

    def _elements(self, variable: Variable) -> Iterator[tuple[str, Any]]:
        for name, value in self._entries:
            if name == variable.name:
                yield from self._unfold(variable, value() if callable(value) else value)
            elif name.startswith(f"{variable.name}[") and name.endswith("]"):
                yield name[len(variable.name) + 1 : -1], value

    def _unfold(self, variable: Variable, value: Any) -> Iterator[tuple[str, Any]]:
        """Each number in nested lists and objects, or in a stored variable, with its labels."""
        if isinstance(value, Variable):
            value = self._nested(variable, value)
        level: list[tuple[tuple[str, ...], Any]] = [((), value)]
        for dim in variable.dims:
            labels, deeper = label_texts(dim.labels), []
            for key, item in level:
                if isinstance(item, list) and len(item) == len(dim):
                    item = dict(zip(labels, item, strict=True))
                if not isinstance(item, Mapping):
                    raise self._misshapen(variable)
                deeper += [((*key, str(label)), inner) for label, inner in item.items()]
            level = deeper
        if any(isinstance(item, list | Mapping) for _, item in level):
            raise self._misshapen(variable)
        return ((", ".join(key), item) for key, item in level)

    def _nested(self, variable: Variable, given: Variable) -> Any:
        ours, theirs = ([dim.name for dim in each.dims] for each in (variable, given))
        by_name = sorted(ours) == sorted(theirs)
        if not by_name and (len(ours) != len(theirs) or set(ours) & set(theirs)):
            raise self._misshapen(variable)
        order = [theirs.index(name) for name in ours] if by_name else range(len(ours))
        dims = [given.dims[axis] for axis in order]

        def nest(values: Any, depth: int) -> Any:
            if depth == len(dims):
                return values
            inner, dim = [nest(item, depth + 1) for item in values], dims[depth]
            counted = dim.loose or (dim.unnamed and not dim.textual)
            return inner if counted else dict(zip(label_texts(dim.labels), inner, strict=True))

        assert isinstance(given.data, np.ndarray)
        return nest(given.data.transpose(order).tolist(), 0)

    def _misshapen(self, variable: Variable) -> JensenError:
        return JensenError(
            f"{self.name} does not fit the shape of {variable.name}",
            f"give one number for each element. Its dimensions are: {listing(variable.dims)}.",
        )


def _load(source: Any, summary: str, resources: ExitStack) -> list[tuple[str, Any]]:
    if isinstance(source, str | os.PathLike):
        path, name, kind = identify(source, resources)
        if kind != "text":
            return _from_store(open_store(path, resources))
        with path.open("rb") as file:
            is_json = file.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))
        return _from_json(path, name) if is_json else _from_table(Table(path, name), summary)
    if hasattr(source, "data_vars") or not isinstance(source, Mapping):
        return _from_store(open_store(source, resources))
    return [
        (
            str(key),
            _from_store(open_store(x.rename(key), resources), key)[0][1]
            if hasattr(x, "dims")
            else _listed(x),
        )
        for key, x in source.items()
    ]


def _listed(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _from_store(store: Store, only: str | None = None) -> list[tuple[str, Any]]:
    group = store.group("posterior" if "posterior" in store.paths else store.paths[0])
    names = [only] if only else variable_names(group)
    return [(name, lambda name=name: fixed_variable(group, name)) for name in names]


def _from_json(path: Path, name: str) -> list[tuple[str, Any]]:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise JensenError(f"{name} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise JensenError(f"{name} must be a JSON object of names and values")
    return list(document.items())


def _from_table(table: Table, summary: str) -> list[tuple[str, Any]]:
    """A row for each element, named in the first column; or a column for each, and one row."""
    titles = [title.lower() for title in table.names]
    wanted = [summary, *(["50%"] if summary == "median" else []), "value", "estimate"]
    column = next((titles.index(title) for title in wanted if title in titles[1:]), None)
    if column is not None:
        names = table.texts(titles.index("variable") if "variable" in titles else 0)
        values = table.numbers(slice(0, len(table)), [column])[:, 0]
    elif len(table) == 1 and "mean" not in titles:
        named = [at for at, title in enumerate(titles) if title]
        names, values = [table.names[at] for at in named], table.numbers(slice(0, 1), named)[0]
    else:
        raise JensenError(
            f"{table.name} has no column named {summary} or value",
            f"its columns are: {listing(table.names[1:])}.",
        )
    return list(zip(names, values.tolist(), strict=True))


def _plain(index: str) -> str:
    """Labels without what differs between the programs that print them."""
    parts = (re.sub(r"([T ]00:00:00)?(\.0+)?$", "", part.strip()) for part in index.split(","))
    return ", ".join(parts)
