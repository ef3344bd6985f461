"""Numbers as they stand in sentences."""

import math

from xlreg.phrases import capitalized


def figure(value: float, digits: int = 4) -> str:
    """Writes a number to so many significant digits, or whole: 8.02, 146,631, 1.2E-07."""
    if not math.isfinite(value):
        return "#N/A"
    if value and not 1e-4 <= abs(value) < 1e15:
        return f"{value:.{digits}G}"
    places = max(0, digits - 1 - math.floor(math.log10(abs(value) or 1)))
    text = f"{value + 0.0:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def sentence(clause: str) -> str:
    return f"{capitalized(clause)}."


def percent(share: float) -> str:
    """Writes a share as 89.0%. One that is not quite all or nothing is never rounded to it."""
    if 0.9995 <= share < 1:
        return "over 99.9%"
    return "under 0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def correlation(r: float) -> str:
    """Writes r to three decimals, or as many more as keep it from being rounded to 1."""
    for places in range(3, 9):
        if abs(round(r, places)) < 1:
            return f"{r:.{places}f}"
    return f"{r:.3f}"


def p_equals(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.4f}"


def level(confidence: float) -> str:
    """Writes a confidence level of 0.95 as 95."""
    return f"{100 * confidence:.10g}"
