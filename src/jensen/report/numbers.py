"""Numbers with the digits that their Monte Carlo error supports."""

import math

MINUS = "−"


def estimate(value: float, mcse: float, least: int = 0) -> str:
    """Down to the first digit of the MCSE, and with `least` digits however large that is."""
    if not math.isfinite(value) or value == 0:
        return significant(value, 1)
    if not 0 < mcse < math.inf:
        return _signed(f"{value:.6g}")
    place = _exponent(mcse, 1)
    rounded = round(value, -min(place, 300))  # beyond that, rounding up could overflow
    digits = _exponent(rounded, 15) - place + 1 if rounded else 0
    if digits > max(least - 1, 0):
        return significant(rounded, min(digits, 12))
    if least or not -5 < place <= 0:
        return significant(value, max(least, 1))
    return f"{0:.{-place}f}"


def plus_minus(value: float, mcse: float) -> str:
    return estimate(value, mcse) + (f" ± {significant(mcse, 1)}" if 0 < mcse < math.inf else "")


def significant(value: float, digits: int = 2) -> str:
    if value == 0 or not math.isfinite(value):
        return _signed(f"{value + 0.0:g}")
    exponent = _exponent(value, digits)
    if not -5 < exponent < max(6, digits):
        return _signed(f"{value:.{digits - 1}e}")
    places = digits - 1 - exponent
    return _signed(f"{round(value, places):.{max(places, 0)}f}")


def ratio(value: float) -> str:
    """A size or a number of MCSEs, where next to nothing needs no digits."""
    if 0 < value < 0.1:
        return f"{value:.2f}" if value >= 0.005 else "<0.01"
    return significant(value)


def percent(share: float) -> str:
    if share == 0 or not math.isfinite(share):
        return significant(share)
    return "<0.01%" if abs(share) < 1e-4 else significant(100 * share) + "%"


def _exponent(value: float, digits: int) -> int:
    """The power of ten of the first digit, after rounding."""
    return int(f"{value:.{digits - 1}e}".partition("e")[2])


def _signed(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    return mantissa.replace("-", MINUS) + (f"e{int(exponent)}" if exponent else "")
