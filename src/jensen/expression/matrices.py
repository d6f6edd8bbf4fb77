"""`@`, and the functions of matrices. A matrix is the last two dimensions that are not grids."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from jensen.arrays import Array
from jensen.errors import JensenError, listing
from jensen.expression.dimensions import INLINE, contraction_order, merge
from jensen.expression.values import (
    Argument,
    Value,
    apply,
    moved,
    numeric,
    operation,
    take,
)


def matmul(left: Value, right: Value) -> Value:
    if not (left.dims and right.dims):
        raise JensenError("@ needs a vector or a matrix on each side", "for a number, use *.")
    *rows, inner = left.dims
    names = [dim.name for dim in right.dims]
    axis = names.index(inner.name) if inner.name in set(names) - {INLINE} else 0
    columns = [dim for at, dim in enumerate(right.dims) if at != axis]
    if shared := {dim.name for dim in rows} & {dim.name for dim in columns} - {INLINE}:
        raise JensenError(
            f"both sides of @ have the dimension {listing(sorted(shared))}",
            "rename it on one side to keep both, or write sum(a * b, 'dimension') to match them.",
        )
    if (order := contraction_order(inner, right.dims[axis])) is not None:
        right = take(right, axis, order)
    links = [(*range(len(rows)), None), (None, *range(len(rows), len(rows) + len(columns)))]
    return operation(_contract, [left, moved(right, [axis], 0)], links, [*rows, *columns])


def diag(x: Argument) -> Value:
    value = numeric(x)
    if len(value.dims) == 1:
        dim = value.dims[0]
        twin = dim if dim.name == INLINE else replace(dim, name=f"{dim.name}_bis")
        return apply(_diagonal_matrix, [value], [[0]], [dim, twin])
    matrix, axes = _square(value)
    return apply(_diagonal, [matrix], [axes], [matrix.dims[axes[0]]])


def det(x: Argument) -> Value:
    matrix, axes = _square(numeric(x))
    return apply(_determinant, [matrix], [axes])


def factor(kernel: Callable[[Array], Array]) -> Callable[..., Value]:
    """A function from a square matrix to another, which gives NaN where `kernel` fails."""

    def build(x: Argument) -> Value:
        matrix, axes = _square(numeric(x))
        return apply(partial(_per_draw, kernel), [matrix], [axes], [matrix.dims[a] for a in axes])

    return build


def solve(a: Argument, b: Argument) -> Value:
    (matrix, axes), vector = _square(numeric(a)), numeric(b)
    if not vector.dims:
        raise JensenError("solve needs a vector on its right")
    rows, columns = (matrix.dims[axis] for axis in axes)
    names = [dim.name for dim in vector.dims]
    axis = next((names.index(dim.name) for dim in (rows, columns) if dim.name in names), 0)
    if (order := contraction_order(rows, vector.dims[axis])) is not None:
        vector = take(vector, axis, order)
    if columns.name in names[:axis] + names[axis + 1 :] and columns.name != INLINE:
        raise JensenError(f"both sides have the dimension {columns.name}", "rename it on one.")
    dim = merge(vector.dims[axis], rows)[0]
    solution = apply(_solve, [matrix, vector], [axes, [axis]], [dim], pair=False)
    return moved(solution, [len(solution.dims) - 1], axis)


def _square(x: Value) -> tuple[Value, list[int]]:
    """The matrix with its columns in the order of its rows' labels, and its two axes."""
    plain = [axis for axis, dim in enumerate(x.dims) if not dim.grid]
    axes = (plain if len(plain) >= 2 else list(range(len(x.dims))))[-2:]
    if len(axes) < 2 or len(x.dims[axes[0]]) != len(x.dims[axes[1]]):
        raise JensenError(f"a square matrix is needed, and the dimensions are: {listing(x.dims)}")
    rows, columns = (x.dims[axis] for axis in axes)
    if rows.textual and columns.textual and set(rows.labels) == set(columns.labels):
        order = contraction_order(rows, columns)
        return x if order is None else take(x, axes[1], order), axes
    return x, axes


def _contract(left: Array, right: Array) -> Array:
    """(rows, k, columns) and (k, more, columns), where either may have just one column."""
    rows, more = left.shape[:-2], right.shape[1:-1]
    left = left.reshape(math.prod(rows), *left.shape[-2:])
    right = right.reshape(len(right), math.prod(more), right.shape[-1])
    if left.shape[-1] == 1:
        product = left[..., 0] @ right.reshape(len(right), -1)
    elif right.shape[-1] == 1:
        product = right[..., 0].T @ left
    else:
        product = np.einsum("rkc,kmc->rmc", left, right)
    result: Array = product.reshape(*rows, *more, -1)
    return result


def _diagonal(matrix: Array) -> Array:
    return np.diagonal(matrix, axis1=-3, axis2=-2).swapaxes(-1, -2)


def _diagonal_matrix(vector: Array) -> Array:
    return np.where(np.eye(vector.shape[-2], dtype=bool)[..., None], vector[..., None, :], 0)


def _determinant(matrix: Array) -> Array:
    return np.asarray(np.linalg.det(np.moveaxis(matrix, -1, -3)))


def _solve(matrix: Array, vector: Array) -> Array:
    return _per_draw(np.linalg.solve, matrix, vector[..., None, :])[..., 0, :]


def _per_draw(kernel: Callable[..., Array], *matrices: Array) -> Array:
    stacks = [np.moveaxis(matrix, -1, -3) for matrix in matrices]
    batch = np.broadcast_shapes(*(stack.shape[:-2] for stack in stacks))
    flat = [np.broadcast_to(s, batch + s.shape[-2:]).reshape(-1, *s.shape[-2:]) for s in stacks]
    result = _where_possible(kernel, flat)
    return np.moveaxis(result.reshape(batch + result.shape[-2:]), -3, -1)


def _where_possible(kernel: Callable[..., Array], stacks: list[Array]) -> Array:
    """NumPy gives up on a whole stack for one singular matrix, so halve it to find which."""
    try:
        return kernel(*stacks)
    except np.linalg.LinAlgError:
        if (half := len(stacks[0]) // 2) == 0:
            return np.full(stacks[-1].shape, np.nan)
    halves = ([s[:half] for s in stacks], [s[half:] for s in stacks])
    return np.concatenate([_where_possible(kernel, part) for part in halves])
