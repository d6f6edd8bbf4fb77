"""Tells you whether averaged posterior draws may be plugged into a formula."""

from typing import TYPE_CHECKING, Any

from jensen.errors import JensenError

if TYPE_CHECKING:
    from jensen.api import (
        CheckFailed,
        Report,
        check,
        compare,
        demo,
        explain,
        functions,
        inspect,
        priors,
        push,
        summary,
    )

__version__ = "0.1.0"
__all__ = [
    "CheckFailed",
    "JensenError",
    "Report",
    "check",
    "compare",
    "demo",
    "explain",
    "functions",
    "inspect",
    "priors",
    "push",
    "summary",
]


def __getattr__(name: str) -> Any:
    """Load the API on first use, so that `jensen --help` does not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'jensen' has no attribute {name!r}")
    from jensen import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
