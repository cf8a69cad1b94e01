"""Format specifications for values that no float can hold."""

from __future__ import annotations

import re
from decimal import Decimal

_SPEC = (
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<flags>[-+ ]?z?#?)(?P<zero>0?)(?P<width>\d*)"
    r"(?P<digits>[,_]?(?:\.\d+)?)(?P<kind>[eEfFgGn%]?)"
)
_STAND_IN = 200
_MOST_DIGITS = 100_000


def format_wide(printed: str, spec: str) -> str:
    """Format a value that prints as `1.5e-900`, as a float with that much range would."""
    found = re.fullmatch(_SPEC, spec, re.DOTALL)
    if found is None or "e" not in printed:
        return format(float(printed), spec)
    mantissa, _, power = printed.partition("e")
    exponent, bare = int(power), found["flags"] + found["digits"] + found["kind"]
    if found["kind"] not in ("f", "F", "%"):
        # Format a float with the same digits, then correct its exponent, which rounding may have moved.
        shown = format(float(f"{mantissa}e-{_STAND_IN}"), bare)
        head, letter, moved = re.split("([eE])", shown)
        shown = f"{head}{letter}{int(moved) + _STAND_IN + exponent:+}"
    elif exponent > _MOST_DIGITS:
        raise OverflowError(f"{printed} is too long to write in full; use the format 'e' or 'g'")
    else:
        places = "" if "." in bare else ".6"
        value = Decimal(f"{mantissa}e{max(exponent, -_MOST_DIGITS)}")
        shown = format(value, bare[:-1].replace("_", ",").replace("#", "") + places + bare[-1])
        shown = shown.replace(",", "_") if "_" in bare else shown
    fill = found["fill"] or found["zero"] or " "
    align, width = found["align"] or ("=" if found["zero"] else ">"), int(found["width"] or 0)
    if align != "=":
        return format(shown, f"{fill}{align}{width}") if width else shown
    sign = shown[0] if shown[0] in "+- " else ""
    return sign + shown[len(sign) :].rjust(width - len(sign), fill)
