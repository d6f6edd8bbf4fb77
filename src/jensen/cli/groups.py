"""Lets a Typer command take a dataclass of options as one parameter."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The same command, with each dataclass parameter replaced by its fields."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def spread(**given: Any) -> None:
        gathered = {
            name: groups[name](**{key: given.pop(key) for key in fields[name]}) for name in groups
        }
        command(**given, **gathered)

    flat = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in parameters.items()
        for each in (fields[name].values() if name in groups else [parameter])
    ]
    vars(spread)["__signature__"] = inspect.Signature(flat)
    spread.__annotations__ = {each.name: each.annotation for each in flat}
    return spread
