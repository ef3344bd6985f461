"""The correlations among some columns, with their p-values."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlreg.extended import Floats
from xlreg.sheet import PARAGRAPH_COLUMNS, Column, Format, Table
from xlreg.stats.distributions import t_p_value
from xlreg.stats.projection import unit_length
from xlreg.writing import glossary as g

_ACROSS = PARAGRAPH_COLUMNS - 1
_LARGEST_MATRIX = 4 * _ACROSS
# So few pairs are easier to read as a list than as two matrices.
_LONGEST_LIST, _STRONGEST = 6, 20


def correlations(columns: Sequence[Floats]) -> Floats:
    """The correlation matrix, which is NaN for a column that does not vary."""
    units = np.array([unit_length(column, True) for column in columns])
    varies = np.where(units.any(axis=1), 1.0, np.nan)
    return np.asarray(np.clip(units @ units.T, -1, 1) * varies * varies[:, None])


def correlation_p_values(r: Floats, count: int) -> Floats:
    """The two-sided p-value of each r, by the t test with n - 2 degrees of freedom."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return t_p_value(r * np.sqrt((count - 2) / ((1 - r) * (1 + r))), count - 2)


def correlation_tables(names: Sequence[str], r: Floats, count: int = 0) -> Iterator[Table]:
    """The correlations as a matrix or a list of pairs, with p-values if given the rows' `count`."""
    first, second = np.triu_indices(len(names), 1)
    if len(names) > _LARGEST_MATRIX:
        strongest = np.argsort(-np.abs(r[first, second]), kind="stable")[:_STRONGEST]
        title = f"CORRELATIONS: THE {_STRONGEST} STRONGEST"
        yield _pairs(title, names, first[strongest], second[strongest], r, count)
    elif count and len(first) <= _LONGEST_LIST:
        yield _pairs("CORRELATIONS", names, first, second, r, count)
    else:
        yield from _matrix("CORRELATIONS", names, r, "statistic")
        if count:
            p_values = correlation_p_values(r[1:, :-1], count)
            yield from _matrix("P-VALUES OF THE CORRELATIONS", names, p_values, "p")


def _matrix(title: str, names: Sequence[str], values: Floats, format: Format) -> Iterator[Table]:
    """The lower triangle, as the ToolPak's Correlation tool has it, in parts that fit the page.

    Values for one name fewer are a triangle without its diagonal.
    """
    size = len(values)
    across, down = names[:size], names[-size:]
    for start in range(0, size, _ACROSS):
        columns = [
            Column(name, [None] * (at - start) + values[at:, at].tolist(), format)
            for at, name in enumerate(across[start : start + _ACROSS], start)
        ]
        heading = f"{title}, continued" if start else title
        yield Table(heading, [Column(None, down[start:], "label"), *columns])


def _pairs(
    title: str, names: Sequence[str], first: np.ndarray, second: np.ndarray, r: Floats, count: int
) -> Table:
    columns = [
        Column("Column", [names[at] for at in first], "label"),
        Column("With", [names[at] for at in second], "label"),
        Column(g.R.label, r[first, second].tolist(), "statistic", meaning=g.R.meaning),
    ]
    if count:
        columns.append(g.P_VALUE.column(correlation_p_values(r[first, second], count).tolist()))
    return Table(title, columns)
