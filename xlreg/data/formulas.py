"""Rows whose formulas sum up their own column."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from xlreg.addresses import parse_range
from xlreg.data.fields import Field
from xlreg.data.names import folded

# The functions that sum up a column. A file's reader keeps only the formulas that call one.
SUMMARY_FUNCTION = (
    r"\b(?:SUM(?:IFS?)?|SUBTOTAL|AGGREGATE|AVERAGE(?:A|IFS?)?|MEDIAN|MODE|MIN|MAX|COUNTA?"
    r"|STDEV[AP]?|VAR[AP]?|GEOMEAN|CORREL|SLOPE|INTERCEPT|RSQ|QUARTILE|PERCENTILE)(?:\.[A-Z]+)?\("
)
_CALL = re.compile(rf"{SUMMARY_FUNCTION}([^()]*)\)", re.IGNORECASE)


def summing_rows(fields: Sequence[Field], size: int) -> dict[int, int]:
    """For each such row of the table, the number of its cells that have such a formula."""
    counts: Counter[int] = Counter()
    for field in fields:
        if not field.cells.formulas:
            continue
        at = field.cells.origin
        places = [
            place[at.across] - at.along
            for place, formula in field.cells.formulas.items()
            if place[not at.across] == field.line and _sums_own_column(formula, field)
        ]
        of_rows = np.arange(size) if field.places is None else field.places[:size]
        rows = np.flatnonzero(np.isin(of_rows, places))
        # In most of a column, it is how the values are made: a moving average, say.
        if len(rows) <= size / 2:
            counts.update(rows.tolist())
    return counts


def _sums_own_column(formula: str, field: Field) -> bool:
    at, cells = field.cells.origin, 0
    for part in (p.strip() for call in _CALL.findall(formula) for p in call.split(",")):
        span = parse_range(part if ":" in part else f"{part}:{part}")
        if span and re.search("[A-Za-z]", part) and span.sheet in (None, at.sheet):
            along, lines = (span.columns, span.rows) if at.across else (span.rows, span.columns)
            cells += len(along) * (list(lines[:2]) == [field.line])
        # A table's own total row has SUBTOTAL(109,[Sales]).
        elif folded(part).endswith(f"[{folded(field.name)}]") and "@" not in part:
            return True
    return cells > 1
